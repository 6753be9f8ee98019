"""Has pytest collect a hidden suite once, so that its tests can be called for every student.

No other module relies on pytest's internals: here, a fixture's `cached_result` and `funcargs`.
"""

import contextlib
import inspect
import io
import os
from typing import Any

import pytest

from autograder.errors import CourseError
from autograder.harness.cases import CaseStore
from autograder.harness.hypothesis_adapter import body_of, is_property
from autograder.harness.rubric import CaseRun, Rubric
from autograder.layout import Assignment


class _Collector:
    """A pytest plugin that takes each test's arguments in place of running it."""

    def __init__(self) -> None:
        self.tests: list[tuple[Any, str, dict[str, Any]]] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> object:
        if "work" in fixturedef.argnames:
            raise ValueError("Fixtures are set up once for the class, so they cannot use `work`.")
        if fixturedef.argname != "work":
            return None
        fixturedef.cached_result = (request.param, request.param, None)
        return request.param

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        if not hasattr(item.function, "rubric_line"):
            raise ValueError(f"{item.name} needs @points, @part_of, @essential or @ordinary_use.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        names = inspect.signature(pyfuncitem.obj).parameters
        arguments = {name: pyfuncitem.funcargs[name] for name in names}
        self.tests.append((pyfuncitem.obj, str(arguments.pop("work")), arguments))
        return True


def load_rubrics(assignment: Assignment, store: CaseStore) -> dict[str, Rubric]:
    rubrics: dict[str, Rubric] = {}
    for test, exercise, fixed in _collect(assignment):
        rubric = rubrics.setdefault(exercise, Rubric(exercise))
        for drawn in store.cases(test, fixed) if is_property(test) else [{}]:
            rubric.add(CaseRun(test.rubric_line, test, body_of(test), fixed, drawn))
    return rubrics


def _collect(assignment: Assignment) -> list[tuple[Any, str, dict[str, Any]]]:
    course, collector, report = assignment.course, _Collector(), io.StringIO()
    options = ["-q", "-x", "-s", "--tb=short", "--no-header", "--import-mode=importlib"]
    options += ["-c", os.devnull, f"--rootdir={course.root}", f"--confcutdir={course.suites}"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--color=no"]
    options += ["--assert=plain"]  # A rewritten assert would quote the hidden test to students.
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with contextlib.redirect_stdout(report), contextlib.redirect_stderr(report):
        status = pytest.main([*options, str(assignment.suite)], plugins=[collector])
    if status != pytest.ExitCode.OK:
        raise CourseError(f"The suite of {assignment.name} cannot be loaded:\n{report.getvalue()}")
    return collector.tests
