"""Has pytest collect a hidden suite once, so that its tests can be called for every student.

No other module relies on pytest's internals: here, a fixture's `cached_result` and `funcargs`.
"""

import contextlib
import inspect
import io
import os
from typing import Any

import pytest

from autograder.errors import CourseError, Problems
from autograder.harness.cases import CaseStore
from autograder.harness.hypothesis_adapter import body_of, is_property
from autograder.harness.places import located, place_of_test
from autograder.harness.public import public_cases
from autograder.harness.rubric import CaseRun, Rubric
from autograder.layout import Assignment


class _Collector:
    """A pytest plugin that takes each test's arguments in place of running it."""

    def __init__(self, assignment: Assignment) -> None:
        self.tests: list[tuple[Any, str, dict[str, Any], str]] = []
        self.problems: list[str] = []
        self._assignment = assignment

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error, place = call.excinfo.value, self._assignment.course.shown(node.path)
        if isinstance(node, pytest.Function):
            place = place_of_test(node.obj)
        if isinstance(error, pytest.FixtureLookupError):
            cause = f"There is no fixture or parameter {error.argname!r}."
        elif isinstance(error, CourseError | pytest.fail.Exception):
            cause = str(error)
        else:
            is_wrapped = isinstance(error, pytest.Collector.CollectError)
            place, cause = located(
                (is_wrapped and error.__cause__) or error, self._assignment, place
            )
        self.problems.append(f"{place}: {cause}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> object:
        if "work" in fixturedef.argnames:
            raise CourseError("Fixtures are set up once for the class, so they cannot use `work`.")
        if fixturedef.argname != "work":
            return None
        fixturedef.cached_result = (request.param, request.param, None)
        return request.param

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        if not hasattr(item.function, "rubric_line"):
            raise CourseError(f"{item.name} needs @points, @part_of, @essential or @ordinary_use.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        names = inspect.signature(pyfuncitem.obj).parameters
        arguments = {name: pyfuncitem.funcargs[name] for name in names}
        self.tests.append((pyfuncitem.obj, str(arguments.pop("work")), arguments, pyfuncitem.name))
        return True


def load_rubrics(
    assignment: Assignment, store: CaseStore, problems: list[str] | None = None
) -> dict[str, Rubric]:
    """Given a list for the `problems`, it returns what did load rather than raise."""
    collector, rubrics = _collect(assignment), dict[str, Rubric]()
    for test, exercise, fixed, test_id in collector.tests:
        try:
            cases = store.cases(test, fixed) if is_property(test) else [{}]
            rubric = rubrics.setdefault(exercise, Rubric(exercise))
            for drawn, is_public in zip(cases, public_cases(test, test_id, cases), strict=True):
                rubric.add(CaseRun(test.rubric_line, test, body_of(test), fixed, drawn, is_public))
        except CourseError as error:
            collector.problems.append(f"{place_of_test(test)}: {error}")
        except Exception as error:
            collector.problems.append(": ".join(located(error, assignment, place_of_test(test))))
    if problems is not None:
        problems += collector.problems
    elif collector.problems:
        raise Problems(assignment.name, collector.problems)
    return rubrics


def _collect(assignment: Assignment) -> _Collector:
    course, collector, report = assignment.course, _Collector(assignment), io.StringIO()
    options = ["-q", "-s", "--tb=short", "--no-header", "--import-mode=importlib"]
    options += ["--continue-on-collection-errors"]
    options += ["-c", os.devnull, f"--rootdir={course.root}", f"--confcutdir={course.suites}"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--color=no"]
    options += ["--assert=plain"]  # A rewritten assert would quote the hidden test to students.
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with contextlib.redirect_stdout(report), contextlib.redirect_stderr(report):
        status = pytest.main([*options, str(assignment.suite)], plugins=[collector])
    if status != pytest.ExitCode.OK and not collector.problems:
        raise CourseError(f"The suite of {assignment.name} cannot be loaded:\n{report.getvalue()}")
    return collector
