"""A remembered verdict goes only to an answer that gives every one of the same replies."""

import time

import pytest

from autograder.cells import Role
from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.exercise import Exercise
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.harness.decorators import RubricLine
from autograder.harness.rubric import CaseRun, Rubric
from autograder.layout import Course
from autograder.sandbox import protocol
from autograder.sandbox.pool import SandboxPool

COUNTER = """
class Counter:
    count = 0

    def step(self):
        Counter.count += 1
        return {}
"""
RIGHT = COUNTER.format("Counter.count")


@pytest.fixture(scope="module")
def sandboxes(pristine_course):
    pool = SandboxPool(Course(pristine_course).assignment("neurons"), [])
    yield pool
    pool.close()


@pytest.fixture
def grade(sandboxes):
    """Gives what an answer's test complained of, and whether the test ran at all."""
    runs = []

    def test(work):
        runs.append(True)
        counter = work.Counter()
        steps = [counter.step() for _ in range(3)]
        assert steps in ([1, 2, 3], [1, 2, 0]), f"got {steps}"

    rubric = Rubric("e")
    rubric.add(CaseRun(RubricLine("steps", "", {"e": 1}, "steps", None), test, test, {}, {}))
    exercise = Exercise(rubric, Catalogue(Solutions({"e": RIGHT}), "e", [], {}), "", [])

    def grade(source):
        runs.clear()
        cells = [protocol.ProgramCell("cell 1", source, Role.OWN)]
        program = protocol.Program(cells, {"e": ["Counter"]}, [], {}, {})
        with sandboxes.session(program, time.process_time()) as session:
            findings = exercise.diagnose(session, 0)[0].findings
        return [str(found.error).split("\n")[0] for found in findings], bool(runs)

    return grade


def test_other_code_with_the_same_replies_is_not_compared_again(grade):
    assert grade(RIGHT) == ([], True)
    assert grade(COUNTER.format("0 + Counter.count")) == ([], False)


def test_an_answer_that_differs_only_in_its_last_reply_fails_each_time(grade):
    grade(RIGHT)
    for _ in range(2):
        complaints, was_tested = grade(COUNTER.format("min(Counter.count, 2)"))
        assert complaints and was_tested


def test_no_call_runs_twice_when_the_replies_part(grade):
    grade(RIGHT)
    assert grade(COUNTER.format("Counter.count % 3")) == ([], True)
    assert grade(RIGHT) == ([], False)


def test_a_crash_among_remembered_replies_is_reported(grade):
    grade(RIGHT)
    complaints, _ = grade(COUNTER.format("1 if Counter.count == 1 else __import__('os')._exit(0)"))
    assert complaints == ["crashed or ended the Python process"]
