"""The files of a feedback page, as nbgrader's `release_feedback` wants them."""

import secrets
from pathlib import Path

import msgspec

from autograder.course.final_grade import FinalGrade
from autograder.course.return_address import Address
from autograder.files import digest, write_atomically
from autograder.intake.upload import SECRET, TIMESTAMP, read_upload
from autograder.layout import Assignment
from autograder.results import Status

_WRITTEN_FROM = ".grade"
"""Holds a digest of the grade that the page shows."""


def gets_page(grade: FinalGrade) -> bool:
    """Unreadable work gets one too, which gives the cause."""
    return bool(grade.result) and (grade.has_score or grade.status is Status.UNREADABLE)


def has_current_page(assignment: Assignment, grade: FinalGrade) -> bool:
    record = assignment.feedback(grade.student) / _WRITTEN_FROM
    exists = record.is_file() and assignment.feedback_page(grade.student).is_file()
    return exists and record.read_bytes() == _digest(grade)


def remove_pages(assignment: Assignment, student: str) -> bool:
    """Returns whether there were any."""
    pages = list(assignment.feedback(student).glob("*.html"))
    for page in pages:
        page.unlink()
    return bool(pages)


def save_page(assignment: Assignment, grade: FinalGrade, page: bytes, address: Address) -> Path:
    folder, submitted = assignment.feedback(grade.student), assignment.submitted(grade.student)
    remove_pages(assignment, grade.student)
    # `release_feedback` needs both of these. A made-up secret leads to nobody.
    secret = address.key if address.is_own and not address.system else ""
    write_atomically(folder / SECRET, (secret or secrets.token_hex(16)).encode())
    stamp = read_upload(submitted / TIMESTAMP).files.get(TIMESTAMP, b"")
    write_atomically(folder / TIMESTAMP, stamp if stamp.isascii() else b"")
    write_atomically(folder / _WRITTEN_FROM, _digest(grade))
    # `fetch_feedback` asks for the page by the name that the student gave their notebook.
    usual = [submitted / name for name in assignment.notebook_names]
    sent = usual if all(path.exists() for path in usual) else submitted.glob("*.ipynb")
    for stem in {assignment.name, *(path.stem for path in sent)}:
        write_atomically(folder / f"{stem}.html", page)
    return assignment.feedback_page(grade.student)


def _digest(grade: FinalGrade) -> bytes:
    shown = (grade.status, grade.score, grade.days_late, grade.cells, grade.comments, grade.result)
    return digest(msgspec.json.encode(shown, order="sorted")).encode()
