"""One graded cell of one submission, as nbgrader's gradebook has it."""

from dataclasses import dataclass
from typing import Any


@dataclass
class CellMark:
    max_score: float
    automatic: float | None = None
    manual: float | None = None
    extra_credit: float = 0.0
    flagged: bool = False
    """nbgrader's "needs manual grade"."""

    @classmethod
    def of(cls, row: Any, max_score: float) -> CellMark:
        """From a row of nbgrader's `grade`."""
        extra, flagged = row.extra_credit or 0.0, bool(row.needs_manual_grade)
        return cls(max_score, row.auto_score, row.manual_score, extra, flagged)

    @property
    def score(self) -> float | None:
        """None if there is no mark of any kind."""
        base = self.automatic if self.manual is None else self.manual
        return None if base is None else float(base + self.extra_credit)

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.extra_credit)

    @property
    def needs_person(self) -> bool:
        return self.flagged or self.score is None
