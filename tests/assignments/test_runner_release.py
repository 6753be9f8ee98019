"""The self-check runner is in release/ alone, and everything that needs it finds it."""

import subprocess
import sys

import pytest

from autograder.files import read_tree, write_tree
from autograder.layout import RUNNER_FILES, Course, runner_files

from support.commands import SCRIPTS


def nbgrader(run, course, *arguments):
    command = [SCRIPTS / "nbgrader", *arguments]
    subprocess.run(command, cwd=course, env=run.environment, check=True)


def test_grading_takes_the_runner_that_was_released(course):
    neurons = Course(course).assignment("neurons")
    (neurons.release / "selfcheck.py").write_bytes(b"# As released")
    assert neurons.grading_files()["source/neurons/selfcheck.py"] == b"# As released"
    (neurons.source / "selfcheck.py").write_bytes(b"# As an older kit left it")
    assert neurons.grading_files()["source/neurons/selfcheck.py"] == b"# As an older kit left it"


def test_the_installed_runner_finds_the_rules_beside_the_checks(course):
    code = "import selfcheck; print(selfcheck.read_rules()['notebook'], *selfcheck.exercises())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=course / "source/neurons")
    assert printed.split() == [b"neurons.ipynb", b"perceptron", b"adaline", b"sgd"]


@pytest.mark.slow
def test_build_and_nbgrader_release_the_same(course, run):
    neurons = Course(course).assignment("neurons")
    write_tree(neurons.source, runner_files())
    run("build")
    assert read_tree(neurons.source).keys().isdisjoint(RUNNER_FILES)
    built = read_tree(neurons.release)
    assert runner_files().items() <= built.items()
    nbgrader(run, course, "generate_assignment", "neurons", "--force")
    assert read_tree(neurons.release) == built
