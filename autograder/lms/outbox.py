"""The zips that the instructor uploads: the handout, and the feedback pages."""

from collections import defaultdict
from pathlib import Path

from autograder.course.final_grade import FinalGrade
from autograder.course.handout.tidy_folder import tidy_folder
from autograder.course.return_address import Address, return_addresses
from autograder.course.teams.membership import MEMBERSHIPS
from autograder.files import write_zip
from autograder.gradebook.book import open_book
from autograder.layout import Assignment
from autograder.lms.canvas_feedback import as_uploaded
from autograder.text import named

_SYSTEMS = ("canvas", "moodle")


def pack_handout(assignment: Assignment) -> Path:
    files = ((f"{assignment.name}/{n}", data) for n, data in tidy_folder(assignment).items())
    return write_zip(assignment.outbox(".zip"), files)


def pack_feedback(
    assignment: Assignment, everyone: list[FinalGrade], pages: dict[str, Path]
) -> tuple[list[Path], list[str]]:
    """One zip for each LMS that work came from. Returns them, and warnings."""
    parcels: dict[str, dict[str, bytes]] = defaultdict(dict)
    warnings, zips = [], []
    addresses = return_addresses(assignment)
    with open_book(assignment) as book:
        groups = {s: m.return_prefix for s, m in MEMBERSHIPS.read(book).items() if m.return_prefix}
    for student, page in sorted(pages.items()):
        system, prefix, is_own = addresses[student]
        prefix = groups.get(student, prefix)
        if system and prefix and is_own:
            suffix, content = ".html", page.read_bytes()
            if system == "canvas":
                suffix, content = as_uploaded(content, assignment.submitted(student))
            parcels[system][f"{prefix}{assignment.name}-feedback{suffix}"] = content
        elif system == "moodle" and is_own:
            warnings.append(f"{student} has no known members, so its page is not in the zip.")
        elif system and is_own:
            warnings.append(f"{student} uploaded no file, so Canvas cannot take their page by zip.")
    for system in _SYSTEMS:
        path = assignment.outbox(f"-feedback-{system}.zip")
        if system in parcels:
            zips.append(write_zip(path, parcels[system].items()))
        else:
            path.unlink(missing_ok=True)
    return zips, warnings + _out_of_reach(everyone, pages, addresses)


def _out_of_reach(
    everyone: list[FinalGrade], pages: dict[str, Path], addresses: dict[str, Address]
) -> list[str]:
    """Members of teams to whom neither the exchange nor a zip may bring the page."""
    members: dict[str | None, list[str]] = defaultdict(list)
    for grade in (grade for grade in everyone if grade.student in pages):
        without = [m.student for m in grade.members if not addresses[m.student].key]
        members[addresses[grade.student].system] += without
    causes = {
        None: "nbgrader's exchange returns a page only to those who submitted",
        "canvas": "Canvas passes a page on to teammates only in a group assignment",
    }
    return [
        f"{cause}. The pages of {named(members[system])} are in feedback/, for you to send."
        for system, cause in causes.items()
        if members[system]
    ]
