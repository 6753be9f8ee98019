"""Where a feedback page goes. The address lies in the submission's folder, so a copy has it too."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from autograder.course.arrival import read_receipt
from autograder.course.submissions import replaced_folders
from autograder.intake.upload import SECRET, read_upload
from autograder.layout import Assignment

NOTHING_RETURNED = (
    "No page was sent. Generate the feedback first. The exchange returns it only for work that "
    "came through it; for an LMS, `autograder feedback` writes a zip to upload."
)


class Address(NamedTuple):
    system: str | None
    """The LMS, or None for the exchange."""
    key: str
    """How the LMS's file names start, or the exchange's secret. Empty if there is none."""
    is_own: bool = True


def return_addresses(assignment: Assignment) -> dict[str, Address]:
    """An address is a student's own if it was collected for them, or else if nobody shares it.

    A member of a team who handed in nothing has an empty one.
    """
    latest, users = {}, defaultdict(set)
    for student in assignment.students_with_work():
        for folder in (*replaced_folders(assignment, student), assignment.submitted(student)):
            latest[student] = address, owner = _read(folder)
            if owner in ("", student):
                users[address.key].add(student)
    known = {
        student: address._replace(
            is_own=owner == student if owner else not address.key or users[address.key] == {student}
        )
        for student, (address, owner) in latest.items()
    }
    return defaultdict(lambda: Address(None, ""), known)


def returned_by_exchange(assignment: Assignment) -> list[str]:
    """Those who have a page, and can fetch it once it is released."""
    return [
        student
        for student, (system, key, is_own) in return_addresses(assignment).items()
        if key and is_own and not system and assignment.feedback_page(student).is_file()
    ]


def _read(folder: Path) -> tuple[Address, str]:
    receipt = read_receipt(folder)
    if receipt.system:
        return Address(receipt.system, receipt.return_prefix), receipt.student
    secret = read_upload(folder / SECRET).files.get(SECRET, b"")
    return Address(None, secret.decode() if secret.isascii() else ""), receipt.student
