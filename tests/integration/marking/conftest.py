import json
import shutil

import pytest

from autograder.course.grade_class import grade_class
from autograder.files import write_tree
from autograder.workers.start import Options

from support import notebooks, quiz
from support.marking import EQUAL, GUIDE, PNG, RICH

# A different picture for each place, so that their order shows.
ATTACHED = {"first.png": {"image/png": PNG}, "second.gif": {"image/gif": "R0lG"}}


@pytest.fixture(scope="session")
def graded_quiz(pristine_quiz, tmp_path_factory):
    root = shutil.copytree(pristine_quiz, tmp_path_factory.mktemp("marking") / "course")
    (root / "solutions/quiz/marking.md").write_text(GUIDE)
    for number in (1, 2, 3):
        quiz.submit(root, f"equal-{number}", "right", EQUAL.replace(" ", " " * number))
    quiz.submit(root, "near", "right", "It removes the mean of the values, I think.")
    quiz.submit(root, "held", quiz.NEEDS_A_PACKAGE, "No idea.")
    quiz.submit(root, "blank", "right", None)
    notebook = json.loads(quiz.work(root, "right", RICH)["quiz.ipynb"])
    notebooks.cell(notebook, "written-why")["attachments"] = ATTACHED
    write_tree(root / "submitted/rich/quiz", {"quiz.ipynb": notebooks.as_bytes(notebook)})
    grade_class(quiz.find(root), Options(jobs=1))
    return root


@pytest.fixture
def root(graded_quiz, tmp_path):
    """A graded class on `quiz`, with nothing marked."""
    return shutil.copytree(graded_quiz, tmp_path / "course")
