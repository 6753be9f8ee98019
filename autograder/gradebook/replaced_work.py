"""Results and manual marks of work that a resubmission replaced.

They are kept whatever the deadline is, because it may change.
"""

import msgspec

from autograder.cells import answer_id, is_check
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.records import RecordKind
from autograder.results import Result


class ReplacedWork(msgspec.Struct):
    results: dict[str, Result] = {}
    """By `Result.upload`."""
    fingerprints: dict[str, str | None] = {}
    """What each result was computed from, by `Result.upload`."""
    marks: dict[str, dict[str, float]] = {}
    """By cell, and then by the answer that was marked: the same answer has the same mark."""
    outdated: set[tuple[str, str]] = set()
    """The cells and answers whose points or automatic score changed after they were marked."""

    def keep_result(self, result: Result, fingerprint: str | None) -> None:
        if known := self.results.get(result.upload):
            for cell in self.marks:
                if is_check(cell) and _has_moved(known, result, cell):
                    self.outdate_marks(cell, answer_digest(result, cell))
        self.results[result.upload], self.fingerprints[result.upload] = result, fingerprint

    def keep_mark(self, result: Result, cell: str, mark: float) -> None:
        self.marks.setdefault(cell, {})[answer_digest(result, cell)] = mark
        self.outdated.discard((cell, answer_digest(result, cell)))

    def keep_marks(self, result: Result, cells: dict[str, CellMark]) -> None:
        """The scores that a person gave to the answers of `result`."""
        for name, cell in cells.items():
            if cell.by_hand and cell.score is not None and not cell.flagged:
                self.keep_mark(result, name, cell.score)
            elif not cell.needs_person and self._agrees_with(result, name):
                # The cell has its automatic score, so any mark has been taken back.
                self.marks.get(name, {}).pop(answer_digest(result, name), None)
                self.outdated.discard((name, answer_digest(result, name)))

    def _agrees_with(self, result: Result, cell: str) -> bool:
        answer = answer_digest(result, cell)
        alike = (old for old in self.results.values() if answer_digest(old, cell) == answer)
        return not any(_has_moved(old, result, cell) for old in alike)

    def outdate_marks(self, cell: str, only: str | None = None) -> None:
        answers = self.marks.get(cell, {})
        self.outdated |= {(cell, answer) for answer in answers if only in (None, answer)}

    def score(self, result: Result, cell: str) -> float | None:
        answer = answer_digest(result, cell)
        if (cell, answer) in self.outdated:
            return None
        return self.marks.get(cell, {}).get(answer, automatic_score(result, cell))


REPLACED_WORK = RecordKind("earlier-work", ReplacedWork)


def answer_digest(result: Result, cell: str) -> str:
    """An answer that was not found could be anywhere, so any change to the files counts."""
    return result.answers.get(answer_id(cell), result.upload)


def automatic_score(result: Result, cell: str) -> float | None:
    name = answer_id(cell)
    if exercise := result.exercises.get(name):
        return None if exercise.hold else exercise.score
    return 0.0 if result.answers.get(name) == "" else None


def _has_moved(old: Result, new: Result, cell: str) -> bool:
    return automatic_score(old, cell) != automatic_score(new, cell)
