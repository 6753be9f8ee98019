"""Conventions and known mistakes, each a small edit to the text of a reference solution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

Edit = dict[str, str]
"""Replaces every occurrence of each key. Added lines take the indentation of the line they join."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Variation:
    id: str
    says: str
    edits: Sequence[Edit]
    """Its spellings. Each one serves every exercise whose solution holds all of its keys."""
    costs: Sequence[str]
    """The rubric lines that it loses, if the course does not accept it."""
    only: Sequence[str] = ()
    """The exercises that it is limited to."""
    shows_in: Sequence[str] = ()
    """The stages in which to look for it. By default, the stage of its first cost."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Convention(Variation):
    """Another right way to answer. A course may switch it off."""

    follows: Edit | None = None
    """For a free choice, such as the starting weights: makes the reference read the student's
    choice from the dict `observed`. `edits` are then only examples, for the audit."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mistake(Variation):
    """Named when the reference, edited in one of these ways, behaves just as the student's code."""

    hint: str
    named_by_test: bool = False
    """Named only by a test's `work.blame`. `edits` are then only examples, for the audit."""
    on_timeout: bool = False
    """Named when the student's code runs out of time."""
    spoils: Callable[..., bool] | None = None
    """Given a test's arguments, whether this mistake may fail them in any way at all. Named when
    most such cases fail and all others pass."""
    fatal: str = ""
    """Why an answer with this mistake fails at its job. A course cannot accept such a mistake."""


def before(anchor: str, code: str) -> Edit:
    """Insert `code` before the line that starts with `anchor`. Insertions combine freely."""
    return {anchor: f"{code}\n{anchor}"}


def after(anchor: str, code: str) -> Edit:
    """Insert `code` after the line that ends with `anchor`."""
    return {anchor: f"{anchor}\n{code}"}


def apply_edit(source: str, edit: Edit) -> str | None:
    """None if the source lacks one of the edit's keys."""
    for old, new in edit.items():
        if old not in source:
            return None
        lines = source.split("\n")
        source = "\n".join([_replace(line, old, new) if old in line else line for line in lines])
    return source


def _replace(line: str, old: str, new: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    return line.replace(old, new.replace("\n", f"\n{indent}"))
