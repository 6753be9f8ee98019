"""Results and manual marks of work that a resubmission replaced.

They are kept whatever the deadline is, because it may change.
"""

from typing import Any

import msgspec

from autograder.course.shelf import Shelf
from autograder.grading.results import Result
from autograder.intake.handout import CHECK_SUFFIX


class Earlier(msgspec.Struct):
    results: dict[str, Result] = {}
    """By `Result.upload`."""
    fingerprints: dict[str, str | None] = {}
    """What each result was computed from, by `Result.upload`."""
    marks: dict[str, dict[str, float]] = {}
    """By cell, and then by the answer that was marked: the same answer has the same mark."""

    def keep_result(self, result: Result, fingerprint: str | None) -> None:
        self.results[result.upload], self.fingerprints[result.upload] = result, fingerprint

    def keep_marks(self, result: Result, marks: dict[str, float]) -> None:
        for cell, mark in marks.items():
            self.marks.setdefault(cell, {})[answer_digest(result, cell)] = mark

    def score(self, result: Result, cell: str) -> float | None:
        marks = self.marks.get(cell, {})
        return marks.get(answer_digest(result, cell), automatic_score(result, cell))


EARLIER = Shelf("earlier-work", Earlier)


def answer_digest(result: Result, cell: str) -> str:
    """An answer that was not found could be anywhere, so any change to the files counts."""
    return result.answers.get(cell.removesuffix(CHECK_SUFFIX), result.upload)


def automatic_score(result: Result, cell: str) -> float | None:
    name = cell.removesuffix(CHECK_SUFFIX)
    if name in result.exercises:
        return result.exercises[name].score
    return 0.0 if result.answers.get(name) == "" else None


def grade_score(grade: Any) -> float | None:
    """For a row of nbgrader's `grade`: the manual mark if there is one, plus extra credit."""
    base = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if base is None else float(base + (grade.extra_credit or 0.0))


def hand_marks(grades: dict[str, Any]) -> dict[str, float]:
    """The scores that a person gave to the answers as they are now, by cell."""
    return {
        cell: score
        for cell, grade in grades.items()
        if (grade.manual_score is not None or grade.extra_credit) and not grade.needs_manual_grade
        if (score := grade_score(grade)) is not None
    }
