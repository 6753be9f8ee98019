"""The zips that the instructor uploads: the handout, and the feedback pages."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from autograder.course.return_address import return_addresses
from autograder.files import read_tree, write_atomically
from autograder.layout import Assignment

_SYSTEMS = ("canvas", "moodle")


def outbox(assignment: Assignment, ending: str) -> Path:
    return assignment.course.root / "outbox" / f"{assignment.name}{ending}"


def pack_handout(assignment: Assignment) -> Path:
    files = read_tree(assignment.release, assignment.release.parent)
    return _write_zip(outbox(assignment, ".zip"), files.items())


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
        path = outbox(assignment, f"-feedback-{system}.zip")
        if system in parcels:
            files = ((name, page.read_bytes()) for name, page in parcels[system].items())
            zips.append(_write_zip(path, files))
        else:
            path.unlink(missing_ok=True)
    return zips, warnings


def _write_zip(path: Path, files: Iterable[tuple[str, bytes]]) -> Path:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)  # Without a time, the same files give the same zip.
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, content.getvalue())
    return path
