"""The gradebook as nbgrader's CSV, properly quoted, with a `status` column."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from autograder.course.gradebook import open_book
from autograder.course.marks import Marks, settle
from autograder.course.students import LOGINS
from autograder.files import write_atomically
from autograder.layout import Assignment

Row = dict[str, object]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status"]
COLUMNS += ["days_late", "login", "lms_user_id", "notices"]


def exported_score(marks: Marks, unfinished: bool, missing_zero: bool) -> float | None:
    """None unless the grade is final, or the instructor has said how to count it."""
    if marks.status == "final" or (unfinished and marks.has_score):
        return marks.score
    return 0.0 if missing_zero and marks.status == "missing" else None


def assignment_rows(
    assignment: Assignment, unfinished: bool, missing_zero: bool = False
) -> list[Row]:
    with open_book(assignment) as book:
        logins = LOGINS.read(book)
    return [
        {
            "assignment": assignment.name,
            "duedate": marks.due,
            "timestamp": marks.timestamp,
            "student_id": marks.student,
            "last_name": marks.last_name,
            "first_name": marks.first_name,
            "email": marks.email,
            "raw_score": marks.raw_score if marks.has_score else None,
            "late_submission_penalty": marks.penalty if marks.has_score else None,
            "score": exported_score(marks, unfinished, missing_zero),
            "max_score": marks.max_score,
            "status": marks.status,
            "days_late": marks.days_late if marks.timestamp else None,
            "login": logins.get(marks.student),
            "lms_user_id": marks.lms_user_id,
            "notices": " ".join(marks.notices),
        }
        for marks in settle(assignment)
    ]


def as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. A number or a dash is none."""
    is_formula = isinstance(value, str) and re.match(r"\s*[=+@-](?![\d.,]*$)", value)
    return f"'{value}" if is_formula else value


def write_table(path: Path, table: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in table)
    write_atomically(path, text.getvalue().encode())


def write_csv(path: Path, rows: list[Row]) -> None:
    write_table(path, [COLUMNS, *([row.get(name) for name in COLUMNS] for row in rows)])
