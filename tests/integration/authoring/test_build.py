"""What `build` notices, and what it leaves alone."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from autograder.authoring import last_build
from autograder.authoring.build import build
from autograder.authoring.last_build import LastBuild

from support import notebooks, quiz

pytestmark = pytest.mark.slow


@pytest.fixture
def root(pristine_quiz, tmp_path):
    root = shutil.copytree(pristine_quiz, tmp_path / "course")
    assert LastBuild(quiz.find(root)).is_current
    return root


@pytest.mark.parametrize(
    "path",
    [
        "autograder.toml",
        "nbgrader_config.py",
        "release/quiz/quiz.ipynb",
        "release/quiz/new.txt",
        "solutions/quiz/warmup.py",
        "source/quiz/data.csv",
        "tests/hidden/conftest.py",
        "tests/hidden/quiz/cases.json",
    ],
)
def test_a_changed_file_is_noticed(root, path):
    with (root / path).open("a") as file:
        file.write("\n")
    assert not LastBuild(quiz.find(root)).is_current


@pytest.mark.parametrize(
    "change", ["UPDATE grade_cells SET max_score = 9", "UPDATE source_cell SET locked = 0"]
)
def test_a_changed_gradebook_is_noticed(root, change):
    with closing(sqlite3.connect(root / "gradebook.db")) as database, database:
        database.execute(change)
    assert not LastBuild(quiz.find(root)).is_current


def test_a_changed_kit_is_noticed(root, monkeypatch):
    monkeypatch.setattr(last_build, "kit_files", lambda: {"new.py": b""})
    assert not LastBuild(quiz.find(root)).is_current


def test_a_file_that_is_saved_during_a_build_is_not_taken_as_built(root):
    last = LastBuild(quiz.find(root))
    quiz.set_test_points(root, 5)
    last.save([])
    assert not LastBuild(quiz.find(root)).is_current


def test_own_wording_and_a_suite_for_the_first_release_are_kept(root):
    path, handout = root / "source/quiz/quiz.ipynb", root / "release/quiz/quiz.ipynb"
    notebook = json.loads(path.read_bytes())
    notebooks.cell(notebook, "rubric")["source"].insert(0, "My own words.\n\n")
    path.write_bytes(notebooks.as_bytes(notebook))
    quiz.edit(handout, "Why centre", "Why on earth centre")
    with (root / "solutions/quiz/warmup.py").open("a") as file:
        file.write("\n\ndef size(values):\n    return np.shape(solve_warmup(values))\n")
    with (root / "tests/hidden/quiz/test_warmup.py").open("a") as file:
        file.write(
            "\n@points(warmup=4)\ndef test_old(work):\n    assert type(work.size([1])) is list"
        )

    (warning,) = build(quiz.find(root)).warnings
    assert "My own words." in handout.read_text() and "worth 7 points" in handout.read_text()
    assert "Why on earth" in (root / warning.split()[-1].rstrip(".")).read_text()
    assert LastBuild(quiz.find(root)).is_current
