"""What the cells of a handout are called, and the roles that a submission's cells play."""

from enum import StrEnum

SETUP_ID, RUBRIC_ID = "setup", "rubric"
_CHECK_SUFFIX = "-check"


def check_id(exercise: str) -> str:
    """The id of the graded cell that holds an exercise's points."""
    return exercise + _CHECK_SUFFIX


def is_check(cell_id: str) -> bool:
    return cell_id.endswith(_CHECK_SUFFIX)


def answer_id(cell_id: str) -> str:
    """The answer that a graded cell is for: an exercise, or a written answer's own cell."""
    return cell_id.removesuffix(_CHECK_SUFFIX)


def ordinary_name(notebook: str | None, grade_id: str, is_test: bool) -> str:
    """What the kit calls a cell of an ordinary assignment, whose ids follow no rule.

    Each test cell is an exercise. `notebook` is None if the assignment has only one.
    """
    name = grade_id if notebook is None else f"{notebook}/{grade_id}"
    return check_id(name) if is_test else f"{name}-answer" if is_check(name) else name


class Role(StrEnum):
    SETUP = "setup"
    OWN = "own"
    SCRIPT = "script"
    """A whole file, which goes on after any failure."""
    STUB = "stub"
    """An answer cell that was left untouched."""
    LOCKED = "locked"
    """A read-only cell that was edited. It may only add new names."""
