"""What grading produces. These are stored in the gradebook, so a change needs a new FORMAT."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

FORMAT = 2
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


class LineScore(Struct):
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
