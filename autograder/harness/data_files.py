"""Lets solutions and tests open a released file by the path that students use."""

import contextlib
import os
import tempfile
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path

import pytest

from autograder.files import write_tree
from autograder.layout import Assignment, Course

_workers_copies: set[Assignment] = set()


def assignment_of(test_file: Path) -> Assignment | None:
    suite = next((folder for folder in test_file.parents if folder.match("tests/hidden/*")), None)
    return Assignment(Course(suite.parents[2]), suite.name) if suite else None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, object, object]:
    with beside_data(assignment_of(collector.path)):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, object, object]:
    with beside_data(assignment_of(item.path)):
        return (yield)


def enter_workers_copy(assignment: Assignment) -> None:
    """A worker's course is its own, so the files can go to its top. Paths from there still work."""
    os.environ["MPLBACKEND"] = "Agg"  # A solution's plot must not open a window and wait.
    write_tree(assignment.course.root, _data(assignment))
    _workers_copies.add(assignment)


@contextlib.contextmanager
def beside_data(assignment: Assignment | None) -> Iterator[None]:
    """The same for plain pytest, in a temporary folder, so that the course stays as it is."""
    if assignment is None or assignment in _workers_copies:
        yield
        return
    os.environ.setdefault("MPLBACKEND", "Agg")
    with contextlib.chdir(_copy(assignment).name):
        yield


@cache
def _copy(assignment: Assignment) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="autograder-data-")
    write_tree(Path(folder.name), _data(assignment))
    for path in assignment.course.root.glob("[!.]*"):
        with contextlib.suppress(OSError):  # The name is taken, or the system has no links.
            Path(folder.name, path.name).symlink_to(path)
    return folder


def _data(assignment: Assignment) -> dict[str, bytes]:
    return {n: data for n, data in assignment.support_files().items() if not n.endswith(".py")}
