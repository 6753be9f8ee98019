"""One student's grade: the formula for its score, and the rule for when that score may leave.

A grade is final when it has no doubt. `finality.py` finds the doubts.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from autograder.gradebook.cell_mark import CellMark
from autograder.results import Result, Status

# A grade with several doubts gets the first of their statuses.
_PRECEDENCE = (
    Status.GRADER_ERROR,
    Status.NOT_GRADED,
    Status.HELD,
    Status.UNREADABLE,
    Status.MISSING,
    Status.UNMARKED,
    Status.LATE_UNDECIDED,
    Status.FINAL,
)
PERSONAL = ("first_name", "last_name", "email", "lms_user_id")
_TRUE_SO_FAR = (Status.UNMARKED, Status.LATE_UNDECIDED, Status.FINAL)


class Question(Enum):
    """What `autograder settle` can be asked to decide."""

    UNCOLLECTED_WORK = auto()
    REMOVED_WORK = auto()
    HELD_EXERCISE = auto()
    OUTDATED_MARK = auto()
    EARLY_TIMESTAMP = auto()


@dataclass(frozen=True)
class Doubt:
    """Why a grade is not final, and what would make it so, in sentences for the instructor."""

    status: Status
    reason: str
    remedy: str
    question: Question | None = None
    subject: str = ""
    """The cell, folder or student that the question is about."""

    @property
    def is_notice(self) -> bool:
        """Whether it says more than its status does."""
        return self.status not in (Status.MISSING, Status.UNMARKED)

    def __str__(self) -> str:
        return f"{self.reason} {self.remedy}"


@dataclass
class FinalGrade:
    student: str
    max_score: float
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None
    result: Result | None = None
    cells: dict[str, CellMark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the instructor should know, though it holds nothing back."""
    due: datetime | None = None
    """With the student's extension."""
    timestamp: datetime | None = None
    days_late: int = 0
    penalty: float = 0.0
    on_time_work: Path | None = None
    """The folder of on-time work that late work replaced."""
    on_time_score: float | None = None
    """What that work earned. `score` is never less."""
    team: str = ""
    members: list[FinalGrade] = field(default_factory=list)
    """For a team's work: the persons who get this grade. Only who they are is filled in."""

    def for_each_student(self) -> list[FinalGrade]:
        """The grade under the name of each person who gets it."""
        fields = ("student", *PERSONAL)
        copies = (replace(self, **{n: getattr(m, n) for n in fields}) for m in self.members)
        return list(copies) or [self]

    def for_each_page(self) -> list[FinalGrade]:
        """The same, and under the submission's own id if that is a team's account."""
        return [self, *(g for g in self.for_each_student() if g.student != self.student)]

    @property
    def status(self) -> Status:
        statuses = (doubt.status for doubt in self.doubts)
        return min(statuses, key=_PRECEDENCE.index, default=Status.FINAL)

    @property
    def has_score(self) -> bool:
        """Whether `score` is true so far, and may be shown as such."""
        return self.status in _TRUE_SO_FAR

    @property
    def raw_score(self) -> float:
        return round(sum(cell.score or 0.0 for cell in self.cells.values()), 6)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty, self.on_time_score or 0.0), 6)

    def exported_score(self, unfinished: bool = False, missing_zero: bool = False) -> float | None:
        """None unless the grade is final, or the instructor has said how to count it."""
        if self.status is Status.FINAL or (unfinished and self.has_score):
            return self.score
        return 0.0 if missing_zero and self.status is Status.MISSING else None

    def awaits(self, status: Status) -> bool:
        return any(doubt.status == status for doubt in self.doubts)

    @property
    def notices(self) -> list[str]:
        return [str(doubt) for doubt in self.doubts if doubt.is_notice] + self.remarks


def by_student(grades: list[FinalGrade]) -> list[FinalGrade]:
    """One for each person, with a team's grade repeated for its members."""
    shared = (each for grade in grades for each in grade.for_each_student())
    return sorted(shared, key=lambda grade: grade.student)
