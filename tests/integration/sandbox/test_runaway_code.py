"""Code that loops, crashes, hoards or cheats loses only what it should."""

import pytest

from autograder.layout import Course
from autograder.settings import AssignmentSettings, Limits, Settings
from autograder.workers.start import Options, start_workers

from support import corpus
from support.grading import Grader
from support.notebooks import answered, code_cell, edited, solution
from support.sampling import one_in

IN_FIT = "self.losses_ = []"
LONG_FIT = "Adaline(n_epochs=10**9).fit(np.eye(2), np.ones(2))"


def before_fit(code):
    """Adaline, with these lines at the start of `fit`."""
    lines = code.replace("\n", "\n        ")
    return "import itertools, threading, time\n" + edited(
        "adaline", IN_FIT, f"{lines}\n        {IN_FIT}"
    )


@pytest.fixture(scope="module")
def impatient(pristine_course):
    course = Course(pristine_course)
    vars(course)["settings"] = Settings(
        assignments={"neurons": AssignmentSettings(limits=Limits(cpu_seconds=0.5, memory_mb=96))}
    )
    with start_workers(course.assignment("neurons"), Options(), 1) as pool:
        yield Grader(pool)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "cause", "named", "scores"),
    [
        ("while True: pass", "time was up", ["never-ends"], [3.75]),
        ("while True: __import__('time').sleep(1)", "time was up", ["never-ends"], [3.75]),
        ("__import__('threading').Event().wait()", "time was up", ["never-ends"], [2.5]),
        ("__import__('os')._exit(0)", "crashed", [], [2.5]),
        ("__import__('ctypes').string_at(0)", "crashed", [], [2.5]),
        ("hoard = bytearray(10**9)", "out of memory", [], [3.75]),
        ("raise SystemExit(0)", "SystemExit", [], [3.75]),
        # Under so tight a limit, the machine's load decides whether this one is repaired.
        ("self.fit(X, y)", "RecursionError", [], [2.5, 3.75]),
    ],
)
def test_one_broken_class_spares_the_others(impatient, code, cause, named, scores):
    result = impatient(answered(adaline=before_fit(code)))
    before, broken, after = (each.score for each in result.exercises.values())
    assert before == after == 10
    assert broken in scores
    assert cause in result.exercises["adaline"].faults[0].message
    assert result.exercises["adaline"].mistakes == named


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "for _ in itertools.count(): pass",
        "for _ in iter(int, 1):\n    X = X + 0",
        "while True:\n    if len(X) == 0:\n        break",
        "[None for _ in itertools.cycle([1]) if X is None]",
        "for epoch in itertools.count():\n    if len(X) < 0: break",
        "epoch = 0\nwhile epoch < 5:\n    epoch + 1",
        "epoch = 0\nwhile epoch < 5:\n    epoch -= 1",
        "epoch = 0\nwhile epoch != 5:\n    epoch += 2",
        "n = 0\nwhile n < 5 or len(X):\n    n += 1\n    if n % 99 == 0: print(n)",
        "loss = 2.0\nwhile loss > 0.1:\n    loss -= 1e-5 * (loss - 1)",
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "lock = threading.Lock()\nlock.acquire()\nlock.acquire()",
        "while True: threading.Event().wait(0.05)",
    ],
)
def test_an_endless_loop_is_named_and_not_held(impatient, code):
    graded = impatient.cell("adaline", before_fit(code))
    assert (graded.mistakes, graded.hold) == (["never-ends"], None)
    assert graded.score == (2.5 if "lock" in code else 3.75)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sample",
    one_in(7, (s for s in corpus.samples() if "never-ends" in s.mistakes)),
    ids=lambda s: s.name,
)
def test_the_corpus_endless_loops_are_named(grader, sample):
    result = grader.files({"neurons.ipynb": sample.notebook()})
    assert (result.status, result.exercises[sample.exercise].mistakes) == ("graded", ["never-ends"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    one_in(
        3,
        [
            "for _ in range(10**9): pass",
            "sum(range(10**10))",
            "k = 0\nwhile k < 10**9: k += 1",
            "k = 10**9\nwhile k:\n    k -= 1",
            "x = 1.0\nwhile x > 1e-3:\n    x *= 1 - 1e-8",
            "k, done = 0, False\nwhile not done:\n    k += 1\n    done = k >= 10**9",
            "self.k = 0\nwhile True:\n    self.k += 1\n    if self.k == 10**9:\n        break",
            "for k in itertools.count():\n    if k > 10**9: break",
            "for _ in range(10**4):\n    k = 0\n    while k < 200_000:\n        k += 1",
            "def idle():\n    while True:\n        yield\nfor _ in zip(range(10**9), idle()): pass",
            "steps = iter(range(10**9))\nwhile next(steps, None) is not None:\n    pass",
            "todo = np.ones(10**6)\nwhile todo.any():\n    todo[todo.argmax()] = 0",
            "end = time.perf_counter() + 60\nwhile time.perf_counter() < end:\n    pass",
            "threading.Event().wait(60)",
        ],
    ),
)
def test_slow_work_that_ends_is_held_and_not_named(impatient, code):
    result = impatient(answered(adaline=before_fit(code)))
    held = result.exercises["adaline"]
    assert (result.status, result.score, held.score, held.mistakes) == ("held", None, 2.5, [])
    assert "ran out of time" in held.hold.reason and not held.hold.retry
    assert [result.exercises[name].score for name in ("perceptron", "sgd")] == [10, 10]


def test_a_call_past_cpu_seconds_gets_its_true_score(impatient):
    once = """if not hasattr(time, "is_done"):
    time.is_done, end = True, time.thread_time() + 0.9
    for _ in range(10**9):
        if sum(range(10**4)) and time.thread_time() > end: break"""
    assert impatient.cell("adaline", before_fit(once)).score == 10


@pytest.mark.slow
def test_slow_work_gets_the_same_result_each_time(impatient):
    idle = "step = self.eta * error\n            for _ in range(2_000_000): pass"
    notebook = answered(sgd=edited("sgd", "step = self.eta * error", idle))
    first = impatient(notebook)
    assert (first.status, first.exercises["sgd"].mistakes) == ("held", [])
    assert first == impatient(notebook)


@pytest.mark.slow
@pytest.mark.parametrize(
    "experiments",
    [
        "\n".join([LONG_FIT] * 8),
        "\n".join([f"%time model = {LONG_FIT}"] * 8),
        "%%time\n" + "\n".join([f"for eta in (1, 2): log.info(eta); {LONG_FIT}"] * 8),
        "\n".join(["sum(range(10**6))"] * 500),
    ],
    ids=["long", "timed", "logged", "many"],
)
def test_experiments_never_use_up_the_answers_time(impatient, experiments):
    logger = "import logging\nlog = logging.getLogger(__name__)\n"
    uses = "log.info(RATES['sgd']); self.losses_ = []"
    setup = f"{logger}RATES = dict()\nRATES.update(sgd=1)\n"
    notebook = answered(
        adaline=solution("adaline") + logger, sgd=setup + edited("sgd", IN_FIT, uses)
    )
    ids = [each["id"] for each in notebook["cells"]]
    notebook["cells"].insert(ids.index("sgd"), code_cell(experiments))
    assert impatient(notebook).score == 30


def test_a_needed_statement_without_time_holds_only_its_exercise(impatient):
    slow = "ONE = min(range(1, 10**10))\n" + edited(
        "sgd", "self.eta * error", "ONE * self.eta * error"
    )
    result = impatient(answered(sgd=slow, perceptron=edited("perceptron", ">= 0, 1", "> 0, 1")))
    assert [name for name, each in result.exercises.items() if each.hold] == ["sgd"]
    assert "depends on" in result.exercises["sgd"].hold.reason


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
