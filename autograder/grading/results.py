"""What grading produces. These are stored in the gradebook, so a change needs a new FORMAT."""

from typing import Literal

from msgspec import Struct

FORMAT = 1
NOT_ATTEMPTED = "not-attempted"

Status = Literal["graded", "unreadable", "missing", "grader-error"]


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


class ExerciseResult(Struct):
    score: float
    max_score: float
    mistakes: list[str]
    lines: list[LineScore]
    faults: list[Fault]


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
