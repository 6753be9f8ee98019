"""`autograder new`, and the first release's guide followed step by step."""

import json
import subprocess

import pytest

from autograder.authoring.new_assignment import add_exercise, create_assignment
from autograder.errors import CourseError
from autograder.files import read_tree
from autograder.layout import Assignment, Course

from support import ROOT, notebooks, quiz
from support.guide import follow, tried

IN_PLAIN_PYTHON = """
import math

class Logistic:
    def __init__(self, eta=0.1, n_epochs=100):
        self.eta, self.n_epochs = eta, n_epochs

    def probability(self, X):
        zs = [self.b_ + sum(w * x for w, x in zip(self.w_, row)) for row in X]
        return [1 / (1 + math.exp(-z)) for z in zs]

    def predict(self, X):
        return [int(p > 0.5) for p in self.probability(X)]

    def fit(self, X, y):
        self.w_, self.b_ = [0] * len(X[0]), 0
        for _ in range(self.n_epochs):
            for row, label, p in zip(X, y, self.probability(X)):
                step = self.eta * (label - p) / len(y)
                self.w_ = [w + step * x for w, x in zip(self.w_, row)]
                self.b_ += step
        return self
"""


@pytest.mark.slow
def test_the_first_releases_guide_gives_the_same_scores(run, course):
    command = ["git", "show", "1849bce:docs/authoring.md"]
    printed = follow(subprocess.check_output(command, cwd=ROOT, encoding="utf-8"), run)
    assert "3 of 3 known mistakes caught, 3 named" in printed
    assert " 0 unexplained" in printed
    handout = (course / "release/classifiers/classifiers.ipynb").read_text()
    assert "## Logistic regression" in handout
    assert "The code is worth 8 points" in handout
    assert "np.exp" not in handout

    changes = {
        "right": ("", ""),
        "mirrored": ("exp(-z)", "exp(z)"),
        "summed": (" / len(y)", ""),
        "no_return": ("return self\n", "return\n"),
        "scribbles": ("return self\n", "X[:] = 0; return self\n"),
        "none": ("return [int(", "[int("),
        "column": ("int(p > 0.5)", "[int(p > 0.5)]"),
    }
    sources = {name: IN_PLAIN_PYTHON.replace(*change) for name, change in changes.items()}
    assert {
        name: (result["score"], result["exercises"]["logistic"]["mistakes"])
        for name, result in tried(run, "classifiers", sources).items()
    } == {
        "right": (8, []),
        "mirrored": (6, ["mirrored-sigmoid"]),
        "summed": (4, ["summed-gradient"]),
        "no_return": (7, []),
        "scribbles": (7, []),
        "none": (7, []),
        "column": (7, []),
    }


@pytest.mark.slow
def test_the_scaffold_works_at_once_and_takes_another_exercise(run, course):
    run("new", "week-2")
    assert " 0 unexplained" in run("audit", "week-2").stdout

    before = read_tree(course / "release")
    run("new", "week-2", "--exercise", "second")
    assert read_tree(course / "release") == before
    quiz.name_the_median(course / "solutions/week-2/second_mistakes.py")
    run("build", "week-2")
    handout = json.loads((course / "release/week-2/week-2.ipynb").read_bytes())
    run.submit("synthetic-01", handout, "week-2.ipynb", "week-2")
    for name, centre in (("warmup", "v.mean()"), ("second", "np.median(v)")):
        notebooks.cell(handout, name)["source"] = f"def solve_{name}(v): return v - {centre}"
    run.submit("synthetic-02", handout, "week-2.ipynb", "week-2")
    results = run.json("grade", "week-2")
    assert [(each["score"], each["max_score"]) for each in results.values()] == [(0, 6), (4, 6)]
    assert results["synthetic-02"]["exercises"]["second"]["mistakes"] == ["median"]


@pytest.mark.slow
def test_a_bundled_assignment_takes_an_exercise(run, course):
    run("new", "neurons", "--exercise", "extra")
    run("build", "neurons")
    assert "The code is worth 33 points" in (course / "release/neurons/neurons.ipynb").read_text()


@pytest.mark.parametrize(
    ("name", "exercise", "cause"),
    [
        ("neurons", None, "source/neurons exists"),
        ("Neurons", None, "source/neurons exists"),
        ("draft", None, "solutions/draft exists"),
        *[
            (bad, None, "cannot name an assignment")
            for bad in ("", "../up", "a b", "a+b", "x" * 51)
        ],
        *[("lab", bad, "cannot name an exercise") for bad in ("", "two-words", "1st", "../up")],
        *[("lab", word, "reserved word") for word in ("lambda", "stage")],
        ("lab", "setup", "has a cell 'setup'"),
    ],
)
def test_bad_or_taken_names_change_nothing(course, name, exercise, cause):
    (course / "solutions/draft").mkdir()
    before = read_tree(course.parent)
    with pytest.raises(CourseError, match=cause):
        create_assignment(Assignment(Course(course), name), exercise)
    assert read_tree(course.parent) == before


@pytest.mark.parametrize("exercise", ["adaline", "conventions", "intro"])
def test_an_added_exercise_replaces_no_file_or_cell(course, exercise):
    before = read_tree(course)
    with pytest.raises(CourseError, match="Choose another name"):
        add_exercise(Course(course).assignment("neurons"), exercise)
    assert read_tree(course) == before
