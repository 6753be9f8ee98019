"""A course whose settings skip parts or change the labels, from `build` to final grades."""

import json
import re
import shutil

import pytest

from autograder.authoring.build import build
from autograder.course.finality import read_grades
from autograder.errors import CourseError
from autograder.gradebook.book import open_book
from autograder.gradebook.marked_cells import add_comment
from autograder.gradebook.register_cells import register
from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.marking.questions import read_questions
from autograder.workers.start import Options, start_workers

from support import corpus, notebooks, quiz
from support.commands import Commands
from support.grading import Grader

pytestmark = pytest.mark.slow


def textbook_in_zero_and_one():
    """Separate classes, with the bias apart and the factor 2, as Raschka's 2022 edition has it."""
    sample = next(s for s in corpus.samples("set_d") if s.name == "set_d/textbook-randomstate")
    cells = {}
    for name, threshold in (("perceptron", 0.0), ("adaline", 0.5)):
        cells[name], count = re.subn(">= 0.0, 1, -1", f">= {threshold}, 1, 0", sample.cells[name])
        assert count == 1
    return cells


def test_neurons_follows_skip_labels_and_renames_together(course):
    settings = '[assignments.neurons]\nlabels = [0, 1]\nskip = ["sgd"]\n'
    (course / "autograder.toml").write_text(settings)
    path = course / "solutions/neurons/perceptron.py"
    path.write_text(re.sub(r"\berror\b", "wrong", path.read_text()))
    neurons = Course(course).assignment("neurons")
    (warning,) = build(neurons).warnings
    assert warning.startswith("written-sgd is left out too")

    handout = neurons.handout_bytes().decode()
    assert "AdalineSGD" not in handout
    assert "+1" not in handout
    assert "The code is worth 20 points." in handout
    source = (neurons.source / "neurons.ipynb").read_text()
    assert "class AdalineSGD" in source
    assert "each -1 or +1" in source

    def answered(**cells):
        notebook = json.loads(handout)
        for name, text in (textbook_in_zero_and_one() | cells).items():
            notebooks.cell(notebook, name)["source"] = text
        return notebook

    old_threshold = textbook_in_zero_and_one()["adaline"].replace(">= 0.5", ">= 0")
    one_sided = notebooks.edited("perceptron", "error != 0", "error < 0").replace("1, -1)", "1, 0)")
    with start_workers(neurons, Options(), 1) as pool:
        right = Grader(pool)(answered())
        wrong = Grader(pool)(answered(adaline=old_threshold, perceptron=one_sided))
    assert (right.score, right.max_score) == (20, 20)
    named = [exercise.mistakes for exercise in wrong.exercises.values()]
    assert named == [["one-sided"], ["threshold-zero"]]

    earlier = notebooks.answered(written=None, **{"written-sgd": "A synthetic answer."})
    for cell in earlier["cells"]:
        cell["source"] = neurons.wording.text("neurons.ipynb", "".join(cell["source"]))
    upload = Upload({"neurons.ipynb": notebooks.as_bytes(earlier)})
    answers = read_answers(upload, Handout(neurons))
    assert answers.written["written-scaling"] == ""
    assert not [
        passage for passage in answers.passages if "SGD" in passage.text or passage.question
    ]

    (neurons.release / "neurons.ipynb").write_bytes(notebooks.as_bytes(answered()))
    checked = Commands(neurons.release)("-q", program="pytest")
    assert "2 passed" in checked.stdout


def test_a_skipped_question_needs_no_mark_and_keeps_the_marks_that_it_has(pristine_quiz, tmp_path):
    root = shutil.copytree(pristine_quiz, tmp_path / "course")
    run, whole = Commands(root), quiz.find(root).handout_bytes()
    for student in ("marked", "resubmits", "unmarked"):
        quiz.submit(root, student, "right", f"The answer of {student}.")
    run("grade", "quiz")
    for student in ("marked", "resubmits"):
        quiz.mark(root, student, "written-why", 1.5)
    with open_book(quiz.find(root)) as book:
        add_comment(book, "marked", "written-why", "Nearly.")
        row = read_questions(quiz.find(root), book)["written-why"].cell.id

    (root / "autograder.toml").write_text('[assignments.quiz]\nskip = ["written-why"]\n')
    with (
        pytest.raises(CourseError, match="Run `autograder build quiz`"),
        start_workers(quiz.find(root), Options(), 1) as pool,
    ):
        _ = pool.outline
    build(quiz.find(root))
    quiz.submit(root, "resubmits", "median", None)
    run("grade", "quiz")
    assert [(g.max_score, g.doubts) for g in read_grades(quiz.find(root))] == [(3, [])] * 3
    with open_book(quiz.find(root)) as book:
        assert read_questions(quiz.find(root), book) == {}

    register(quiz.find(root), whole, {})
    with open_book(quiz.find(root)) as book:
        marks = {student: rows["written-why"] for student, rows in book.grades().items()}
        assert book.comments()["marked"] == {"written-why": "Nearly."}
        assert read_questions(quiz.find(root), book)["written-why"].cell.id == row
    assert {s: (mark.manual_score, mark.needs_manual_grade) for s, mark in marks.items()} == {
        "marked": (1.5, False),
        "resubmits": (1.5, True),
        "unmarked": (None, True),
    }
