"""Gradebooks that released versions wrote open whole. Never regenerate the stored ones."""

import contextlib
import sqlite3

from autograder.course.finality import read_grades
from autograder.layout import Course

from support import ROOT


def test_format_1(run, course):
    (course / "gradebook.db").unlink()
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.executescript(
            (ROOT / "tests/data/gradebooks/gradebook-format-1.sql").read_text("utf-8")
        )
    right, late, broken = read_grades(Course(course).assignment("neurons"))
    assert (right.result.score, right.raw_score, late.raw_score) == (30, 30, 37)
    assert late.result.exercises["perceptron"].faults[0].mistakes[0].id == "tie-negative"
    assert late.comments == {"written-xor": "A synthetic comment."}
    assert broken.result.status == "unreadable"
    assert "Penalty: 10%" in run("deadline", "neurons").stdout
    run("report", "neurons")
    run("export")
    assert run.exported()["synthetic-2"]["status"] == "held"  # Its work is not in this course.
