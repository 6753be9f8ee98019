"""Gradebooks that released versions wrote open whole. Never regenerate a file in tests/stored."""

import contextlib
import sqlite3

from autograder.course.marks import read_marks
from autograder.layout import Course

from support import ROOT


def test_format_1(run, course):
    (course / "gradebook.db").unlink()
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.executescript((ROOT / "tests/stored/gradebook-format-1.sql").read_text("utf-8"))
    right, late, broken = read_marks(Course(course).assignment("neurons"))
    assert (right.standing, right.raw_score) == ("unmarked", 30)
    assert (late.standing, late.raw_score, late.days_late, late.score) == ("final", 37, 1, 33.3)
    assert late.result.exercises["perceptron"].faults[0].mistakes[0].id == "tie-negative"
    assert late.comments == {"written-xor": "A synthetic comment."}
    assert broken.standing == "unreadable"
    run("report", "neurons")
    run("export")
    assert run.exported()["synthetic-2"]["score"] == "33.3"
