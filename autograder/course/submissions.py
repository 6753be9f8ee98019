"""Puts work into `submitted/`. Work that it replaces moves to `replaced/`."""

import contextlib
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser, tz

from autograder.layout import Assignment


def is_student_id(text: str) -> bool:
    """Whether it can be a folder's name, and nbgrader's id for a student."""
    return (
        0 < len(text) <= 128
        and text[0] != "."
        and text.isprintable()
        and not set(text) & set("/\\*+")
    )


def replace_submission(assignment: Assignment, student: str, write: Callable[[Path], None]) -> None:
    """`write` makes the new folder. If it fails, the old work stays, with a record of why."""
    folder = assignment.submitted(student)
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    note_uncollected(assignment, student, "")  # In advance, so that it outlives a kill.
    try:
        write(draft)
        if folder.exists():
            kept = assignment.replaced(student)
            kept.mkdir(parents=True, exist_ok=True)
            last = max((int(old.name) for old in replaced_folders(assignment, student)), default=0)
            folder.rename(kept / str(last + 1))
        draft.rename(folder)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        note_uncollected(assignment, student, f"It could not be stored: {error.strerror or error}.")
        raise
    forget_uncollected(assignment, student)


def note_uncollected(assignment: Assignment, student: str, cause: str) -> None:
    """Records that work arrived which `submitted/` lacks. A full disk still takes an empty file."""
    record = _uncollected_record(assignment, student)
    record.parent.mkdir(parents=True, exist_ok=True)
    record.touch()
    with contextlib.suppress(OSError):
        record.write_text(cause, encoding="utf-8", errors="replace")


def forget_uncollected(assignment: Assignment, student: str) -> None:
    _uncollected_record(assignment, student).unlink(missing_ok=True)


def uncollected(assignment: Assignment) -> dict[str, str]:
    """Why each student's newest work was not collected."""
    pattern = _uncollected_record(assignment, "*").relative_to(assignment.course.root)
    return {
        record.parent.name: record.read_text(encoding="utf-8", errors="replace")
        or "The disk was full, or `collect` was cut short."
        for record in assignment.course.root.glob(pattern.as_posix())
    }


def _uncollected_record(assignment: Assignment, student: str) -> Path:
    return assignment.submitted(student).with_name(f".{assignment.name}.uncollected")


def replaced_folders(assignment: Assignment, student: str) -> list[Path]:
    """Oldest first."""
    numbered = (path for path in assignment.replaced(student).glob("*") if path.name.isdecimal())
    return sorted(numbered, key=lambda path: int(path.name))


def parse_timestamp(content: bytes) -> datetime | None:
    """In UTC without a zone, as nbgrader stores times."""
    try:
        text = content[:100].decode("utf-8-sig").strip()
        when = parser.parse(text, tzinfos=lambda name, offset: offset or tz.gettz(name or "UTC"))
    except (ValueError, OverflowError):
        return None
    return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
