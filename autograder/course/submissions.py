"""Puts work into `submitted/`. Work that it replaces moves to `replaced/`."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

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
    pattern = f"*/{_uncollected_record(assignment, '*').name}"
    return {
        record.parent.name: record.read_text(encoding="utf-8", errors="replace")
        or "The disk was full, or `collect` was cut short."
        for record in assignment.course.folder("submitted").glob(pattern)
    }


def not_stored(students: list[str]) -> str:
    return (
        f"The work of {len(students)} student(s) could not be stored, so their grades are held. "
        "Remove the cause, which is given above, and collect again."
    )


def _uncollected_record(assignment: Assignment, student: str) -> Path:
    return assignment.submitted(student).with_name(f".{assignment.name}.uncollected")


def replaced_folders(assignment: Assignment, student: str) -> list[Path]:
    """Oldest first."""
    numbered = (path for path in assignment.replaced(student).glob("*") if path.name.isdecimal())
    return sorted(numbered, key=lambda path: int(path.name))
