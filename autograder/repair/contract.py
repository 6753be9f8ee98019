"""What the search needs from its caller, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

Sources = Mapping[int, str]
"""The cells that make up an answer, in the order in which they run."""
Place = tuple[int, int]
"""A cell, and a line in it, counted from 1."""


@dataclass(frozen=True)
class Neighbours:
    """The assignment's other exercises, whose answers are not this one's under another name."""

    names: Collection[str] = ()
    unanswered: str = ""
    """The stubs of those that a stray class or function could be meant for."""


@dataclass(frozen=True)
class Raised:
    kind: str
    """The exception's class, or "Endless" for code that had to be stopped."""
    message: str = ""
    place: Place | None = None
    """The last line of the student's own that it passed through."""


@dataclass(frozen=True)
class Failure:
    case: int
    raised: Raised | None = None


ALONE = Neighbours()


class Oracle(Protocol):
    """Runs the hidden tests on candidates, and counts the budget."""

    @property
    def stages(self) -> Sequence[Sequence[int]]:
        """The suite's cases by stage, in order, with the smallest first in each."""

    def failures(
        self, sources: Sources, cases: Sequence[int], limit: int | None = None
    ) -> list[Failure]:
        """In the order given. Stops after `limit` failures."""

    def covered(self, sources: Sources, case: int) -> set[Place]:
        """The lines that the case runs, or none if that is not worth finding out."""

    def confirm(self, sources: Sources) -> set[int]:
        """The indices of the stages that pass in a full, fresh grading.

        This alone is still asked, a few times, once the budget is used up.
        """

    def exhausted(self) -> bool: ...


@dataclass(frozen=True)
class Slip:
    cell: int
    line: int
    """In the original text."""
    advice: str
    """For the student: an `Advice`, or what to rename. It never holds the fix."""
    change: str
    """For the instructor: "old -> new"."""
    group: str
    """Equal for the same change in two students' code, whatever their names and layout."""
    supplied: int
    """How many names, numbers and operators the change adds."""
    without: Sources
    """The mended cells, with only this slip left in."""


@dataclass(frozen=True)
class Repair:
    sources: Sources
    slips: list[Slip]
    complete: bool
    """Whether every stage passes."""


class Advice(StrEnum):
    OPERATOR = "Check the operators and signs on this line."
    COMPARISON = "Check the condition on this line, and what it does in the borderline cases."
    CONSTANT = "Check the fixed values on this line."
    NAME = "Check that each name on this line is the one that you mean."
    UNDEFINED = "Check that each name on this line is spelt right, and has a value by then."
    FUNCTION = "Check that each function called on this line does what you need."
    ARGUMENTS = "Check the arguments of the calls on this line, and those left at their defaults."
    ORDER = "Check the order of the values on this line."
    BRACKETS = "Check the brackets on this line, and what is worked out first."
    SHAPE = "Check the shapes, axes and indices on this line."
    COPY = "Check the type of the data on this line, and whether something else shares it."
    FORMULA = "Check what this line works out against the task, term by term."
    ASSIGNMENT = "Check what this line does with its result, and with the value from before."
    LOOP = "Check what this loop runs over, and when it stops."
    FLOW = "Check where the code goes on after this line."
    RETURN = "Check what the function returns, in every case."
    PLACE = "Check this line's indentation and place: when, and how often, should it run?"
    EXTRA = "Check whether this line does something that the task does not ask for."
    MISSING = "Check whether a step is missing near this line."
    CASE = "Check that this line can cope with every input that the task allows."
