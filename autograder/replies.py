"""What grading tells the driver, besides results. None of it is stored."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from autograder.cells import check_id
from autograder.results import LineScore, Result, Status


class Detail(Enum):
    """How much to find out about faults. The score is the same at every level."""

    SCORE = auto()
    LINES = auto()
    """Also the lines of named mistakes."""
    FEEDBACK = auto()
    """Also shrunk cases and plots."""


class NewCases(Struct):
    content: bytes
    """For cases.json."""
    drawn_for: list[str]
    """The tests that had no stored cases. Empty if cases were only dropped."""


class Outline(Struct):
    """An assignment as its suite and settings define it."""

    points: dict[str, float]
    written_points: dict[str, float]
    lines: dict[str, list[LineScore]]
    essentials: dict[str, list[str]]
    """The titles of each exercise's essential tests."""
    accepted: dict[str, tuple[str, list[str]]]
    """Each accepted variation's description and exercises, by its id."""
    new_cases: NewCases | None
    """None if cases.json is current."""

    @property
    def graded_cells(self) -> dict[str, float]:
        checks = {check_id(name): worth for name, worth in self.points.items()}
        return checks | self.written_points


class Graded(Struct):
    result: Result
    notebooks: dict[str, bytes] = {}
    """For `autograded/`, by name."""

    @property
    def notebook(self) -> bytes | None:
        return next(iter(self.notebooks.values()), None)


def grader_error(cause: Exception) -> Result:
    return Result(Status.GRADER_ERROR, None, None, notes=[str(cause)])


class VariationFinding(Struct):
    """How one convention or known mistake fares, over all of its spellings."""

    exercise: str
    id: str
    is_right: bool
    spellings: int
    least_cost: float
    most_cost: float
    named: list[str]
    trips_self_checks: bool


class MutantFinding(Struct):
    exercise: str
    line: int
    change: str
    caught: bool
    equivalent_because: str | None


class Mutant(NamedTuple):
    line: int
    change: str
    """"old line -> new line"."""
    source: str


class AuditJob(Struct):
    """One variation or mutant of the exercise or, with neither, every mix of its conventions."""

    exercise: str
    variation: int | None = None
    mutant: Mutant | None = None
