"""The zips that the instructor uploads: the handout, and the feedback pages."""

from collections import defaultdict
from pathlib import Path

from autograder.course.return_address import return_addresses
from autograder.files import read_tree, write_zip
from autograder.layout import Assignment

_SYSTEMS = ("canvas", "moodle")


def pack_handout(assignment: Assignment) -> Path:
    files = read_tree(assignment.release, assignment.release.parent)
    return write_zip(assignment.outbox(".zip"), files.items())


def pack_feedback(assignment: Assignment, pages: dict[str, Path]) -> tuple[list[Path], list[str]]:
    """One zip for each LMS that work came from. Returns them, and warnings."""
    parcels: dict[str, dict[str, Path]] = defaultdict(dict)
    warnings, zips = [], []
    addresses = return_addresses(assignment)
    for student, page in sorted(pages.items()):
        system, prefix, is_own = addresses[student]
        if system and prefix and is_own:
            parcels[system][f"{prefix}{assignment.name}-feedback.html"] = page
        elif system == "moodle" and is_own:
            warnings.append(f"{student} is a team, so its page is not in the zip.")
        elif system and is_own:
            warnings.append(f"{student} uploaded no file, so Canvas cannot take their page by zip.")
    for system in _SYSTEMS:
        path = assignment.outbox(f"-feedback-{system}.zip")
        if system in parcels:
            files = ((name, page.read_bytes()) for name, page in parcels[system].items())
            zips.append(write_zip(path, files))
        else:
            path.unlink(missing_ok=True)
    return zips, warnings
