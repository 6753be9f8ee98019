"""The gradebook as nbgrader's CSV, properly quoted, with a `status` column."""

import csv
import io
from pathlib import Path

from autograder.course.marks import read_marks
from autograder.files import write_atomically
from autograder.layout import Assignment

Row = dict[str, object]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status"]


def assignment_rows(assignment: Assignment, unfinished: bool) -> list[Row]:
    """`score` is empty unless the grade is final, or only unmarked and `unfinished` is set."""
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
            "score": marks.score
            if marks.standing == "final" or (unfinished and marks.has_score)
            else None,
            "max_score": marks.max_score,
            "status": marks.standing,
        }
        for marks in read_marks(assignment)
    ]


def as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    starts_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if starts_formula else value


def write_csv(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    writer.writerows({name: as_text(value) for name, value in row.items()} for row in rows)
    write_atomically(path, text.getvalue().encode())
