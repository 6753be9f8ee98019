"""Conventions and known mistakes, each a small edit to a reference solution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.diagnosis.edits import Edit
from autograder.harness.rubric import Rubric


@dataclass(frozen=True, eq=False, kw_only=True)
class Variation:
    id: str
    says: str
    edits: Sequence[Edit]
    """Its spellings. Each one serves every exercise whose solution has all that it looks for."""
    costs: Sequence[str]
    """The rubric lines that it loses, if the course does not accept it."""
    only: Sequence[str] = ()
    """The exercises that it is limited to."""
    shows_in: Sequence[str] = ()
    """The stages in which to look for it. By default, the stage of its first cost."""

    def shows(self, stage: str, rubric: Rubric) -> bool:
        if self.shows_in:
            return stage in self.shows_in
        lines = [rubric.lines[cost] for cost in self.costs if cost in rubric.lines]
        return bool(lines) and lines[0].stage == stage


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
