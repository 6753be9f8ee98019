"""`labels` rewords what is graded and released, or says why it cannot."""

import pytest

from autograder.errors import CourseError
from autograder.layout import Course

from support import quiz


def with_labels(course, labels="[0, 1]"):
    (course / "autograder.toml").write_text(f"[assignments.neurons]\nlabels = {labels}\n")
    return Course(course).assignment("neurons")


def test_a_solution_is_reworded_whatever_its_layout(course):
    spread = ">= 0,  # the threshold\n            1,\n            -1,\n        )"
    quiz.edit(course / "solutions/neurons/adaline.py", r">= 0, 1, -1\)", spread)
    files = with_labels(course).grading_files()
    assert b">= 0.5, 1, 0,\n" in files["solutions/neurons/adaline.py"]
    assert b">= 0, 1, 0)" in files["solutions/neurons/perceptron.py"]


def test_the_usual_labels_change_nothing(course):
    usual = Course(course).assignment("neurons").grading_files()
    assert with_labels(course, "[-1, 1]").grading_files() == usual


@pytest.mark.parametrize(
    ("labels", "said"), [("[1, 2]", r"can be \[-1, 1\] or \[0, 1\]"), ("[0]", "length 2")]
)
def test_other_labels_are_refused(course, labels, said):
    with pytest.raises(CourseError, match=said):
        with_labels(course, labels).grading_files()


def test_text_that_can_no_longer_be_reworded_is_named(course):
    quiz.edit(course / "solutions/neurons/sgd.py", ">= 0, 1, -1", "< 0, -1, 1")
    with pytest.raises(CourseError, match=r"sgd\.py: >= 0, 1, -1"):
        with_labels(course).grading_files()
    path = course / "source/neurons/neurons.ipynb"
    quiz.edit(path, r"each -1 or \+1", "each one of two")
    with pytest.raises(CourseError, match=r"neurons\.ipynb: each -1 or \+1"):
        with_labels(course).adapted({path.name: path.read_bytes()})
