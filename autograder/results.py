"""What grading produces. These are stored in the gradebook, so a change needs a new FORMAT."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

FORMAT = 2
CASE_CAPTION = "The case"
NOT_ATTEMPTED = "not-attempted"


class Status(StrEnum):
    """A result has one of the first five. A grade has any but the first."""

    GRADED = "graded"
    HELD = "held"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    GRADER_ERROR = "grader-error"
    NOT_GRADED = "not-graded"
    UNMARKED = "unmarked"
    LATE_UNDECIDED = "late-undecided"
    FINAL = "final"


class Table(Struct):
    caption: str
    header: list[str]
    rows: list[list[str]]


class Series(Struct):
    label: str
    x: list[float]
    y: list[float]
    kind: Literal["points", "yours", "expected"]


class Plot(Struct):
    """The axes fit the series of kind `points` if there are any, and all series otherwise."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]


class NamedMistake(Struct):
    id: str
    says: str
    hint: str


class Slip(Struct):
    """Where a fault lies: a change to this line mends it, or this line raised."""

    cell: int | None
    """Its place among the notebook's cells, from 1. None in a script."""
    line: int
    code: str
    advice: str = ""
    """What kind of thing to check. Empty if the line only raised."""
    change: str = ""
    """For instructors only: "old -> new"."""
    group: str = ""
    """Equal for the same change in two students' code."""

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.cell is None else f"cell {self.cell}, line {self.line}"


class MendedCell(Struct):
    """For instructors only."""

    cell: int | None
    source: str


class Fault(Struct):
    """Why some rubric lines were lost, with the smallest case that shows it."""

    lines: list[str]
    message: str
    mistakes: list[NamedMistake] = []
    where: str = ""
    code: str = ""
    tables: list[Table] = []
    plots: list[Plot] = []
    keeps_other_mistakes: bool = False
    """The expected numbers allow for mistakes that were charged elsewhere."""
    stopped: bool = False
    behaviour: str = ""
    """Equal for two faults that fail the same cases in the same way."""
    slips: list[Slip] = []
    renames: list[str] = []
    """Sentences on names that differ from those which the handout fixes."""
    is_unexplained: bool = False
    """It has no name, no repair and no other cause that the grader could tell."""

    @property
    def has_case(self) -> bool:
        return any(table.caption == CASE_CAPTION for table in self.tables)

    @property
    def is_mended_where_it_raised(self) -> bool:
        return any(slip.advice and slip.code == self.code for slip in self.slips)


class LineScore(Struct):
    """A failed essential test is listed too, worth nothing and with a negative score."""

    id: str
    title: str
    score: float
    max_score: float


class Hold(Struct):
    """Why an exercise's score may not be the work's due, in sentences for the instructor."""

    reason: str
    remedy: str
    retry: bool = False
    """The cause lies in the machine, so the next `grade` tries again though nothing changed."""


class ExerciseResult(Struct):
    score: float
    max_score: float
    mistakes: list[str]
    lines: list[LineScore]
    faults: list[Fault]
    hold: Hold | None = None
    """With a hold, `score` is only what could be shown so far, and the result has no total."""
    repair: list[MendedCell] = []


class Result(Struct):
    status: Status
    score: float | None
    max_score: float | None
    exercises: dict[str, ExerciseResult] = {}
    notes: list[str] = []
    answers: dict[str, str] = {}
    """A digest of each answer that was found, by its cell's id; "" for a blank written answer."""
    upload: str = ""
    """A digest of the files that were sent."""
    basis: str = ""
    """A digest of the suite, solutions, handout and settings that it was computed from."""

    @property
    def was_read(self) -> bool:
        """An assignment that is marked wholly by hand has no exercises even so."""
        return self.status in (Status.GRADED, Status.HELD)
