"""The search for a repair, through real workers and the sandbox."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.grade_class import grade_class
from autograder.gradescope.results import graded as for_gradescope
from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.replies import Detail
from autograder.reports.class_report import write_report
from autograder.reports.feedback_page import write_feedback
from autograder.sandbox.confine import ABI_CAP_VARIABLE
from autograder.workers.start import Options, start_workers

from support import notebooks, quiz
from support.notebooks import answered, code_cell, edited, solution
from support.sampling import one_in

UNLISTED = ("adaline", "self.eta / len(X)", "self.eta / (len(X) + 1)")
NAMED = ("perceptron", "self.b_ += bias_step", "self.b_ -= bias_step")


def located(grader, files, detail=Detail.LINES):
    files = {"neurons.ipynb": notebooks.as_bytes(files)} if "cells" in files else files
    return grader.pool.grade(Upload(files), detail=detail).result


def slips(exercise):
    return [slip for fault in exercise.faults for slip in fault.slips]


def line_of(text, source):
    return next(number for number, line in enumerate(source.split("\n"), 1) if text in line)


@pytest.mark.parametrize(
    ("exercise", "old", "new", "lowest", "highest"),
    [
        (*UNLISTED, 6, 9.5),
        (*NAMED, 6, 9.5),
        ("perceptron", "append(updates)", "append(updates + 3)", 8, 9.5),
        ("perceptron", "zip(X, y, strict=True)", "zip(X[1:], y[1:], strict=True)", 6, 9.5),
        ("adaline", "self.losses_.append", "self.loses_.append", 3, 5),
        ("adaline", "X.T @ errors", "X @ errors", 3, 5),
        ("sgd", "X[order], y[order]", "X[order], y", 3, 5),
    ],
)
def test_a_slip_gets_its_line_its_band_and_a_true_repair(
    grader, exercise, old, new, lowest, highest
):
    source = edited(exercise, old, new)
    notebook = answered(**{exercise: source})
    graded = located(grader, notebook).exercises[exercise]
    number = notebook["cells"].index(notebooks.cell(notebook, exercise)) + 1
    assert [(slip.cell, slip.line) for slip in slips(graded)] == [(number, line_of(new, source))]
    assert lowest <= graded.score <= highest
    assert sum(line.score for line in graded.lines) == pytest.approx(graded.score)
    (mended,) = graded.repair
    assert (mended.cell, grader.cell(exercise, mended.source).score) == (number, 10)
    assert located(grader, notebook, Detail.SCORE).exercises[exercise].lines == graded.lines


def test_grade_searches_only_where_the_score_depends_on_it(grader):
    tie = ("perceptron", ">= 0, 1", "> 0, 1")
    assert [bool(grader.cell(slip[0], edited(*slip)).repair) for slip in (UNLISTED, tie)] == [
        True,
        False,
    ]


@pytest.mark.slow
def test_a_very_long_formula_does_not_stop_the_search(grader):
    source = solution("perceptron").replace("rng = np", f"z = {'1+' * 2500}1\n        rng = np")
    graded = grader.cell("perceptron", source.replace("step * x, step", "step * x, step / 3"))
    assert graded.score == 7.5


def test_the_line_in_a_script_is_the_files(grader):
    script = "\n".join([solution("perceptron"), edited(*UNLISTED), solution("sgd")])
    graded = located(grader, {"work.py": script.encode()}).exercises["adaline"]
    assert [(slip.cell, slip.line) for slip in slips(graded)] == [
        (None, line_of(UNLISTED[2], script))
    ]
    assert graded.repair[0].cell is None


def test_a_slip_in_a_helper_cell_or_below_a_magic_is_found_there(grader):
    helper = "%%time\ndef mean_square(errors):\n    return np.mean(errors**3)"
    notebook = answered(adaline=edited("adaline", "np.mean(errors**2)", "mean_square(errors)"))
    notebook["cells"].append(code_cell(helper))
    (slip,) = slips(located(grader, notebook).exercises["adaline"])
    assert (slip.cell, slip.line) == (len(notebook["cells"]), 3)


def test_the_other_lines_are_judged_on_the_mended_code(grader):
    crash = edited("adaline", "self.losses_.append", "self.loses_.append")
    both = crash.replace(">= 0, 1", "> 0, 1").replace("        return self\n", "")
    one, three = (grader.cell("adaline", source) for source in (crash, both))
    assert set(three.mistakes) == {"tie-negative", "no-return-self"}
    assert three.score < one.score


def test_pasted_textbook_code_is_told_what_to_rename(grader):
    pasted = solution("adaline").replace("class Adaline", "class AdalineGD")
    pasted = pasted.replace("n_epochs", "n_iter").replace("losses_", "cost_")
    result = located(grader, answered(adaline=pasted))
    told = msgspec.json.encode(result.exercises["adaline"].faults).decode()
    for theirs, ours in (("AdalineGD", "Adaline"), ("n_iter", "n_epochs"), ("cost_", "losses_")):
        assert f"`{theirs}` to `{ours}`" in told
    assert 3 <= result.exercises["adaline"].score <= 5


@pytest.mark.slow
def test_an_exercise_that_is_absent_borrows_no_other_class(grader):
    result = located(grader, {"work.py": solution("adaline").encode()})
    for absent in (result.exercises["perceptron"], result.exercises["sgd"]):
        assert (absent.score, absent.repair, slips(absent)) == (0, [], [])
        assert not any(fault.renames for fault in absent.faults)


SPY = """
def spy():
    import linecache
    seen = [line for file in linecache.cache for line in linecache.getlines(file) if "your" in file]
    return " ".join(line for line in seen if "self.b" + "_ +" + "=" in line)
"""


def test_nothing_from_a_run_with_reference_code_reaches_the_student(grader):
    """The search must supply the bias's step, which this code then tries to quote."""
    quoting = "if spy() and len(X) > 999: raise ValueError(spy())\n        return self"
    source = edited("adaline", "            self.b_ += bias_step\n", "")
    source = source.replace("return self\n", quoting + "\n").replace("errors**2", "errors**4")
    others = {
        name: edited(name, "self.b_ +=", "self.b_ = self.b_ +") for name in ("perceptron", "sgd")
    }
    result = located(grader, answered(adaline=source + SPY, **others), Detail.FEEDBACK)
    graded = result.exercises["adaline"]
    assert graded.score < 10
    for fault in graded.faults:
        fault.slips = [msgspec.structs.replace(slip, change="") for slip in fault.slips]
    assert "self.b_ +=" not in msgspec.json.encode([graded.faults, result.notes]).decode()


@pytest.fixture(scope="module")
def quiz_pool(pristine_quiz):
    with start_workers(quiz.find(pristine_quiz), Options(), 1) as pool:
        yield pool


@pytest.mark.parametrize(
    ("body", "score", "line"),
    [
        ("return values + np.mean(values)", 1.8, 2),
        ("centre = values.mean()\n    return values - center", 0.9, 3),
        ("return 0", 0, None),
        ("return values", 1, None),
    ],
)
def test_an_instructors_assignment_needs_nothing_written(
    quiz_pool, pristine_quiz, body, score, line
):
    """A repair that supplies the substance earns nothing: the last two lose all that they fail."""
    files = quiz.work(pristine_quiz, f"def solve_warmup(values):\n    {body}")
    graded = quiz_pool.grade(Upload(files)).result.exercises["warmup"]
    assert graded.score == pytest.approx(score)
    assert line is None or [slip.line for slip in slips(graded)] == [line]


@pytest.mark.slow
def test_who_sees_the_line_and_who_the_repair(course, run):
    renamed = edited(*UNLISTED).replace("rate", "pace")
    unexplained = edited(
        "adaline", "self.w_ += weight_step", "self.w_ = np.sin(9 * self.w_) * 1e-3"
    )
    unexplained = unexplained.replace("self.b_ += bias_step", "self.b_ = np.cos(self.b_) ** 3")
    unexplained = unexplained.replace("errors = y - self.net_input(X)", "errors = np.ones(3) * 7")
    path = run.submit("a", answered(adaline=edited(*UNLISTED)))
    run.submit("b", answered(adaline=renamed))
    run.submit("c", answered(adaline=unexplained.replace("X.T @ errors", "0")))
    neurons = Course(course).assignment("neurons")
    result = grade_class(neurons, Options(1)).results["a"]
    (slip,) = slips(result.exercises["adaline"])
    fix = slip.change.partition(" -> ")[2]

    page = write_feedback(neurons, Options(1), only={"a"})[0]["a"].read_text()
    for shown in (page, json.dumps(for_gradescope(result, []))):
        assert slip.code in shown and slip.advice in shown and f"Look at {slip.place}" in shown
        assert fix not in shown
    report = write_report(neurons)[0].read_text()
    assert f"2 students</span>Mended by <code>{slip.code} -&gt; {fix}</code>" in report
    assert "1 student</span><strong>Unexplained." in report
    assert slip.change in run("try", "neurons", path).stdout
    (line,) = run.json("try", "neurons", path).values()
    assert line["exercises"]["adaline"]["slips"] == [{"cell": slip.cell, "line": slip.line}]
    assert fix in line["exercises"]["adaline"]["repair"][0]["source"]
    assert line["exercises"]["sgd"]["slips"] == line["exercises"]["sgd"]["repair"] == []


# Each changes another line of the SGD, so that no two cancel.
FAULTS = [
    ("X @ self.w_ + self.b_", "X @ self.w_"),
    (">= 0, 1", "> 0, 1"),
    ("range(self.n_epochs)", "range(self.n_epochs - 1)"),
    ("if self.shuffle else", "if False else"),
    ("X[order], y[order]", "X[order], y"),
    ("np.mean(errors**2)", "np.mean(errors**2) + 1"),
    ("self.losses_.append", "self.loses_.append"),
    ('if not hasattr(self, "w_")', "if True"),
    ("X.shape[1] + 1)", "3)"),
    ("self.eta * error", "self.eta * error / 3"),
    ("self.w_ += weight_step", "self.w_ -= weight_step"),
    ("self.b_ += bias_step", "self.b_ += bias_step * x[0]"),
]
OVERRIDES = {frozenset({3, 4})}
"""Without any shuffle, the labels are not shuffled apart: that code has one fault, not two."""
_scores = {}


def score_with(grader, numbers):
    if (key := frozenset(numbers)) not in _scores:
        source = solution("sgd")
        for number in numbers:
            source = source.replace(*FAULTS[number])
        _scores[key] = grader.cell("sgd", source).score
    return _scores[key]


@pytest.mark.slow
@settings(max_examples=len(one_in(6, range(60))), derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, len(FAULTS) - 1), min_size=2, max_size=3, unique=True))
def test_adding_a_fault_never_raises_a_score(grader, numbers):
    if not any(pair <= set(numbers) for pair in OVERRIDES):
        for number in numbers:
            assert score_with(grader, numbers) <= score_with(grader, set(numbers) - {number}) < 10


@pytest.mark.slow
@pytest.mark.parametrize("edit", [UNLISTED, ("adaline", "X.T @ errors", "X @ errors")])
def test_feedback_takes_over_a_recorded_repair_and_ends_as_a_new_search_would(grader, edit):
    files = {"neurons.ipynb": notebooks.as_bytes(answered(adaline=edited(*edit)))}
    recorded, searched = (located(grader, files, each) for each in (Detail.SCORE, Detail.FEEDBACK))
    for result in (recorded, searched):
        slips(result.exercises["adaline"])[0].advice = "Only the record says this."
        for fault in result.exercises["adaline"].faults:
            fault.behaviour *= result is recorded  # It depends on the case that is shown.
    ((_, reused),) = grader.pool.grade_each(
        [(0, Upload(files))], detail=Detail.FEEDBACK, recorded=lambda _: recorded
    )
    for fault in reused.result.exercises["adaline"].faults:
        fault.behaviour = ""
    assert reused.result == searched


@pytest.mark.slow
def test_feedback_runs_work_again_only_if_it_changed(course, run):
    """Without Landlock nothing can run, so figures and lines come from the first time."""
    no_sandbox, page = {ABI_CAP_VARIABLE: "0"}, course / "feedback/a/neurons/neurons.html"
    run.submit("a", answered(perceptron=edited(*NAMED)))
    run("grade", "neurons")
    run("feedback", "neurons")
    first = page.read_text()
    assert "Look at cell" in first and "image/svg" in first
    assert "no figures" not in run("feedback", "neurons", env=no_sandbox).stderr
    assert page.read_text() == first

    run.submit("a", answered(perceptron="\n" + edited(*NAMED)))
    run("grade", "neurons")
    assert "no figures" in run("feedback", "neurons", env=no_sandbox).stderr
    assert "image/svg" not in page.read_text()
