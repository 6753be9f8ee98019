"""The gradebook as nbgrader's CSV, properly quoted, with a `status` column."""

from pathlib import Path

from autograder.course.final_grade import FinalGrade, by_student
from autograder.files import write_table
from autograder.gradebook.book import open_book
from autograder.gradebook.students import LOGINS
from autograder.layout import Assignment
from autograder.text import as_text

Row = dict[str, object]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status"]
COLUMNS += ["days_late", "login", "lms_user_id", "notices", "team"]


def grade_rows(
    assignment: Assignment,
    everyone: list[FinalGrade],
    unfinished: bool = False,
    missing_zero: bool = False,
) -> list[Row]:
    with open_book(assignment) as book:
        logins = LOGINS.read(book)
    return [
        {
            "assignment": assignment.name,
            "duedate": grade.due,
            "timestamp": grade.timestamp,
            "student_id": grade.student,
            "last_name": grade.last_name,
            "first_name": grade.first_name,
            "email": grade.email,
            "raw_score": grade.raw_score if grade.has_score else None,
            "late_submission_penalty": grade.penalty if grade.has_score else None,
            "score": grade.exported_score(unfinished, missing_zero),
            "max_score": grade.max_score,
            "status": grade.status,
            "days_late": grade.days_late if grade.timestamp else None,
            "login": logins.get(grade.student),
            "lms_user_id": grade.lms_user_id,
            "notices": " ".join(grade.notices),
            "team": grade.team,
        }
        for grade in by_student(everyone)
    ]


def write_csv(path: Path, rows: list[Row]) -> None:
    write_table(path, [COLUMNS, *([as_text(row.get(name)) for name in COLUMNS] for row in rows)])
