"""An assignment's fingerprint."""

from autograder.layout import Course
from autograder.workers.snapshot import Snapshot


def edit(course, file, old, new):
    path = course / "solutions/neurons" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_last_build_is_no_part_of_the_fingerprint(course):
    edit(course, "sgd.py", "import numpy", "# A remark.\nimport numpy")
    assignment = Course(course).assignment("neurons")
    edited = Snapshot.of(assignment)
    (course / "source/neurons/neurons.ipynb").unlink()
    assert edited.files != Snapshot.of(assignment).files
    assert edited.fingerprint() == Snapshot.of(assignment).fingerprint()
