"""`grade` redoes exactly what changed, and keeps what people entered."""

import json
import shutil
import sqlite3

import pytest

from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course

from support import notebooks, slow
from support.commands import Commands
from support.notebooks import answered, edited

SUITE = "tests/hidden/neurons"
NEW_TEST = '''
from autograder.suite import points

@points(sgd=2)
def test_default_rate(work):
    """A new model trains"""
    assert work.AdalineSGD(n_epochs=1).fit(np.eye(2), np.array([1, -1])) is not None
'''


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def pristine_graded(pristine_course, tmp_path_factory):
    run = Commands(shutil.copytree(pristine_course, tmp_path_factory.mktemp("graded") / "course"))
    run.submit("right", answered())
    run.submit("wrong", notebooks.wrong())
    assert "Ran 2 new" in run("grade", "neurons").stdout
    return run.course


@pytest.fixture
def course(pristine_graded, tmp_path):
    return shutil.copytree(pristine_graded, tmp_path / "course")


def test_only_changed_work_is_redone(run):
    assert "Ran 0 new" in run("grade", "neurons").stdout
    assert run.json("grade", "neurons")["wrong"]["score"] == 29.5
    run.submit("wrong", answered())
    output = run("grade", "neurons").stdout
    assert "Ran 1 new" in output
    assert "Score moved: wrong: 29.5 -> 30" in output
    assert "Ran 2 new" in run("grade", "neurons", "--force", "--jobs", 2).stdout


@pytest.mark.slow
def test_tests_can_be_reweighted_and_added_afterwards(run, course):
    cases = (course / SUITE / "cases.json").read_bytes()
    replace(course / SUITE / "test_1_predict.py", "perceptron=0.5,", "perceptron=2,")
    (course / SUITE / "test_6_new.py").write_text("import numpy as np" + NEW_TEST)
    output = run("grade", "neurons").stdout
    assert "right: 30 -> 33.5" in output
    assert "wrong: 29.5 -> 31.5" in output
    assert (course / SUITE / "cases.json").read_bytes() == cases
    with open_gradebook(Course(course)) as gradebook:
        submission = gradebook.find_submission("neurons", "wrong")
        assert (submission.score, submission.max_score) == (31.5, 43.5)


@pytest.mark.slow
def test_marks_survive_and_are_flagged_only_where_the_answer_changed(run, course):
    kept, rewritten = notebooks.written_ids(answered())[:2]
    cells = (kept, rewritten, "perceptron-check", "sgd-check")
    with open_gradebook(Course(course)) as gradebook:
        for name in cells:
            grade = gradebook.find_grade(name, "neurons", "neurons", "wrong")
            grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.find_comment(kept, "neurons", "neurons", "wrong").manual_comment = "Good."
        gradebook.db.commit()
    run.submit("wrong", answered(**{rewritten: "A better synthetic answer."}))
    run.nbgrader("autograde", "neurons", "--force")
    with open_gradebook(Course(course)) as gradebook:
        grades = [gradebook.find_grade(name, "neurons", "neurons", "wrong") for name in cells]
        assert [grade.manual_score for grade in grades] == [1] * 4
        assert [grade.needs_manual_grade for grade in grades] == [False, True, True, False]
        assert gradebook.find_comment(kept, "neurons", "neurons", "wrong").comment == "Good."

    source = course / "source/neurons/neurons.ipynb"
    replace(source, f'"grade_id": "{kept}"', '"grade_id": "written-renamed"')
    assert "holds marks" in run("build", status=1).stderr


@pytest.mark.slow
def test_a_question_can_be_added_afterwards(run, course):
    source = course / "source/neurons/neurons.ipynb"
    notebook = json.loads(source.read_bytes())
    extra = json.loads(
        json.dumps(notebooks.cell(notebook, "written-xor")).replace("written-xor", "written-new")
    )
    notebook["cells"].append(extra)
    source.write_text(json.dumps(notebook))
    run.nbgrader("generate_assignment", "neurons", "--force")
    run("grade", "neurons")
    with open_gradebook(Course(course)) as gradebook:
        submission = gradebook.find_submission("neurons", "right")
        assert (submission.score, submission.max_score) == (30, 42)
        assert gradebook.find_grade("written-new", "neurons", "neurons", "right").needs_manual_grade


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (f"{SUITE}/test_2_fit.py", "def compare_history(", "def compare_history((", "SyntaxError"),
        (
            "solutions/neurons/adaline.py",
            "        return self\n",
            "        X *= 2\n        return self\n",
            "reference solution of adaline fails",
        ),
        slow(
            "solutions/neurons/adaline.py", "        return self\n", "", "do not fit its solutions"
        ),
    ],
)
@pytest.mark.slow
def test_a_broken_suite_is_nobodys_zero(run, course, file, old, new, cause):
    original = (course / file).read_text()
    replace(course / file, old, new)
    for line in run.json("grade", "neurons", status=1).values():
        assert (line["status"], line["score"]) == ("grader-error", None)
        assert cause in line["notes"][0]
    run("export", "--unfinished")
    assert run.exported()["right"]["score"] == ""
    with open_gradebook(Course(course)) as gradebook:
        assert gradebook.find_submission("neurons", "right").score == 30
    (course / file).write_text(original)
    assert run.json("grade", "neurons")["right"]["score"] == 30


def test_a_suite_that_fails_on_one_student_spares_the_rest(run, course):
    replace(course / SUITE / "test_1_predict.py", '    b, w = case["b_"], case["w_"]', "    1 / 0")
    lines = run.json("grade", "neurons", status=1)
    assert [line["status"] for line in lines.values()] == ["graded", "grader-error"]
    assert "test_1_predict.py, line" in lines["wrong"]["notes"][0]


@pytest.mark.slow
def test_settings_switch_conventions_and_promote_mistakes(run, course):
    half_step = edited("perceptron", "self.eta * error", "self.eta * label")
    run.submit("half", answered(perceptron=half_step))
    assert run.json("grade", "neurons")["half"]["score"] == 30
    settings = "\ufeff[assignments.neurons.accept]\r\nhalf-step = false\r\ntie-negative = true\r\n"
    (course / "autograder.toml").write_text(settings)
    lines = run.json("grade", "neurons")
    assert (lines["half"]["score"], lines["wrong"]["score"]) == (27.5, 30)
    assert lines["half"]["exercises"]["perceptron"]["mistakes"] == ["half-step"]

    run("build", "--check", status=1)
    run("build")
    released = course / "release/neurons"
    rubric = "".join(
        notebooks.cell(json.loads((released / "neurons.ipynb").read_bytes()), "rubric")["source"]
    )
    assert "A step of η·y" not in rubric
    assert "Not charged: Your threshold gives -1" in rubric
    for notebook, status in ((answered(perceptron=half_step), 1), (notebooks.wrong(), 0)):
        (released / "neurons.ipynb").write_bytes(notebooks.as_bytes(notebook))
        run(program="pytest", cwd=released, status=status)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[assignments.neurons.accept]\nhalf_step = false", "no such convention"),
        ("[assignments.nerons.accept]\nhalf-step = false", "no assignment 'nerons'"),
        ("[assignments.neurons.accept]\nhalf-step = no", "line 2"),
        ("[assignments.neurons.limit]\ncpu_seconds = 1", "unknown field `limit`"),
        ("format = 2", "Upgrade"),
    ],
)
def test_bad_settings_name_their_cause(run, course, settings, cause):
    (course / "autograder.toml").write_text(settings)
    done = run("try", "neurons", "release/neurons/neurons.ipynb", status=1)
    assert cause in done.stdout + done.stderr


def test_results_of_a_later_format_are_refused_not_misread(run, course):
    with sqlite3.connect(course / "gradebook.db") as database:
        database.execute("UPDATE autograder_result SET format = 99")
    assert "has format 99" in run("grade", "neurons", status=1).stderr


def test_build_keeps_an_edit_to_a_generated_cell(run, course):
    source = course / "source/neurons/neurons.ipynb"
    replace(source, "updates += 1", "updates = updates + 1")
    assert "was edited in the notebook" in run("build", status=1).stderr
    assert "updates = updates + 1" in source.read_text()
