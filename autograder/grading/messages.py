"""What a worker sends back to the driver, besides results."""

from msgspec import Struct

from autograder.errors import CourseError
from autograder.grading.results import LineScore, Result, Status
from autograder.intake.handout import CHECK_SUFFIX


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
    accepted: dict[str, tuple[str, list[str]]]
    """Each accepted variation's description and exercises, by its id."""
    new_cases: NewCases | None
    """None if cases.json is current."""

    @property
    def graded_cells(self) -> dict[str, float]:
        checks = {name + CHECK_SUFFIX: worth for name, worth in self.points.items()}
        return checks | self.written_points


class Graded(Struct):
    result: Result
    notebook: bytes | None = None


def as_graded(reply: Graded | CourseError) -> Graded:
    if isinstance(reply, CourseError):
        return Graded(Result(Status.GRADER_ERROR, None, None, notes=[str(reply)]))
    return reply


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
