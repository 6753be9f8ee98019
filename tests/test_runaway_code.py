"""Code that loops, crashes, hoards or cheats loses only what it should."""

import pytest

from autograder.course.crew import Options, start_workers
from autograder.layout import Course
from autograder.settings import AssignmentSettings, Limits, Settings

from support.grading import Grader
from support.notebooks import answered, code_cell, edited

IN_FIT = "self.losses_ = []"


@pytest.fixture(scope="module")
def impatient(pristine_course):
    course = Course(pristine_course)
    vars(course)["settings"] = Settings(
        assignments={"neurons": AssignmentSettings(limits=Limits(cpu_seconds=0.5, memory_mb=96))}
    )
    with start_workers(course.assignment("neurons"), Options(), 1) as crew:
        yield Grader(crew.workers)


@pytest.mark.parametrize(
    ("code", "cause", "named"),
    [
        ("while True: pass", "time was up", ["never-ends"]),
        ("while True: __import__('time').sleep(1)", "time was up", ["never-ends"]),
        ("__import__('threading').Event().wait()", "time was up", ["never-ends"]),
        ("__import__('os')._exit(0)", "crashed", []),
        ("__import__('ctypes').string_at(0)", "crashed", []),
        ("hoard = [bytearray(10**7) for _ in range(1000)]", "out of memory", []),
        ("raise SystemExit(0)", "SystemExit", []),
        ("self.fit(X, y)", "RecursionError", []),
    ],
)
def test_one_broken_class_spares_the_others(impatient, code, cause, named):
    result = impatient(answered(adaline=edited("adaline", IN_FIT, code)))
    assert [each.score for each in result.exercises.values()] == [10, 2.5, 10]
    assert cause in result.exercises["adaline"].faults[0].message
    assert result.exercises["adaline"].mistakes == named


def test_endless_scratch_cells_are_dropped(impatient):
    notebook = answered()
    stubborn = "while True:\n    try:\n        while True: pass\n    except: pass"
    notebook["cells"][3:3] = [code_cell(stubborn), *[code_cell("while True: pass")] * 30]
    result = impatient(notebook)
    assert result.score == 30
    assert "time was up" in result.notes[0]


def test_a_reply_past_the_limit_is_refused(grader):
    graded = grader.cell("adaline", edited("adaline", IN_FIT, "self.losses_ = [0.5] * 2_000_000"))
    assert "more than 16 MB" in graded.faults[0].message


def test_filling_the_disk_is_stopped(grader):
    notebook = answered()
    fill = "while True:\n    with open('big', 'wb') as file:\n        file.write(bytes(10**7))"
    notebook["cells"].append(code_cell(fill))
    result = grader(notebook)
    assert result.score == 30
    assert "wrote more than 512 MB" in result.notes[0]


def test_a_slow_right_answer_passes(grader):
    slow = "sum(range(20_000)); __import__('time').sleep(0.5); error = label - self.predict(x)"
    assert (
        grader.cell(
            "perceptron", edited("perceptron", "error = label - self.predict(x)", slow)
        ).score
        == 10
    )


ALWAYS_EQUAL = """
class Agreeable(np.ndarray):
    __eq__ = lambda self, other: True
np.allclose = np.array_equal = np.isclose = lambda *_, **__: True
"""


def test_tricks_earn_the_wrong_answers_score(grader):
    wrong = edited("adaline", "self.b_ += bias_step", "pass")
    tricky = wrong.replace(
        "return self\n", "self.w_ = self.w_.view(Agreeable)\n        return self\n"
    )
    result = grader.cell("adaline", tricky + ALWAYS_EQUAL + "raise SystemExit(0)")
    assert (result.score, result.mistakes) == (grader.cell("adaline", wrong).score, ["no-bias"])


@pytest.mark.parametrize(
    "junk", [b"\0\0\0\1\xc1", b"\0\0\0\3\x91\xc4\0", b"\xff" * 9, b"\0\0\0\1\x90"]
)
def test_forged_replies_are_the_students_fault(impatient, junk):
    forge = f"""
def forge():
    for descriptor in range(3, 20):
        try: __import__("os").write(descriptor, {junk!r})
        except OSError: pass
"""
    result = impatient(answered(sgd=edited("sgd", "seen = []", "seen = []; forge()") + forge))
    assert (result.status, result.exercises["perceptron"].score) == ("graded", 10)
    assert result.exercises["sgd"].score < 10
