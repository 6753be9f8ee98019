"""Fixtures for the kit's own tests. They use real courses, processes, nbgrader and a browser."""

import os
import shutil
import subprocess

import pytest

from autograder.authoring.init_course import create_course
from autograder.container.engine import ENGINE_VARIABLE
from autograder.gradebook.register_cells import register
from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import quiz
from support.commands import Commands
from support.grading import Grader

# A test that takes Landlock away gets a container only if it asks for one.
os.environ[ENGINE_VARIABLE] = "none"


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    """Never change it: tests get a copy."""
    course = create_course(tmp_path_factory.mktemp("pristine") / "course")
    for other in set(course.assignment_names()) - {"neurons"}:
        for folder in ("source", "release", "solutions", "tests/hidden"):
            shutil.rmtree(course.root / folder / other)
    (course.root / "autograder.toml").write_text("format = 1\n")
    neurons = course.assignment("neurons")
    register(neurons, neurons.handout_bytes(), {})
    return course.root


@pytest.fixture
def course(pristine_course, tmp_path):
    """The folder of a new course that has only `neurons`, built."""
    return shutil.copytree(pristine_course, tmp_path / "course")


@pytest.fixture(scope="session")
def pristine_quiz(tmp_path_factory):
    return quiz.create(tmp_path_factory.mktemp("pristine") / "course")


@pytest.fixture
def run(course):
    """`run("grade", "neurons")` runs the real command in the course."""
    return Commands(course)


@pytest.fixture(scope="session")
def grader(pristine_course):
    with start_workers(Course(pristine_course).assignment("neurons"), Options(), 1) as pool:
        yield Grader(pool)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found)
        yield chromium
        chromium.close()


@pytest.fixture
def mount(tmp_path):
    """`mount(*arguments)` mounts something on a new folder until the test ends. It needs root."""
    folder = tmp_path / "mounted"
    folder.mkdir()

    def mount_here(*arguments):
        subprocess.run(["mount", *arguments, folder], check=True)
        return folder

    yield mount_here
    subprocess.run(["umount", "--lazy", folder], check=False)


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid() != 0:
        pytest.skip("It needs root")


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
