"""Puts work into `submitted/`. Work that it replaces moves to `replaced/`."""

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
    """`write` makes the new folder. If it fails, the old work stays where it was."""
    folder = assignment.submitted(student)
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    write(draft)
    if folder.exists():
        kept = assignment.replaced(student)
        kept.mkdir(parents=True, exist_ok=True)
        last = max((int(old.name) for old in replaced_folders(assignment, student)), default=0)
        folder.rename(kept / str(last + 1))
    draft.rename(folder)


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
