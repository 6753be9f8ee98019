"""Marks given by hand whose ground has moved since: the points, the code or the automatic score.

They keep their value, and get nbgrader's "needs manual grade", so saving one again in the
formgrader settles it. The cause is recorded beside them.
"""

import msgspec

from autograder.gradebook.book import Book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.records import RecordKind
from autograder.gradebook.replaced_work import REPLACED_WORK


class Outdated(msgspec.Struct):
    """What a cell was when it was marked."""

    max_score: float
    automatic: float | None


OUTDATED = RecordKind("outdated-marks", dict[str, Outdated])
"""By cell. An entry counts only while its cell is flagged."""


def note_outdated(known: dict[str, Outdated], name: str, mark: CellMark) -> None:
    """Call it with the cell as it is before the change."""
    if not (mark.flagged and name in known):
        known[name] = Outdated(mark.max_score, mark.automatic)


def flag_for_new_points(book: Book, points: dict[str, float]) -> None:
    """Call it before the graded cells get these `points`."""
    old = book.points()
    changed = [name for name in old if points.get(name, old[name]) != old[name]]
    if not changed:
        return
    outdated, replaced, flags = OUTDATED.read(book), REPLACED_WORK.read(book), []
    for student, rows in book.grades().items():
        for name in changed:
            if name in rows and (mark := CellMark.of(rows[name], old[name])).by_hand:
                note_outdated(outdated.setdefault(student, {}), name, mark)
                flags.append({"key": rows[name].id, "needs_manual_grade": True})
    for history in replaced.values():
        for name in changed:
            history.outdate_marks(name)
    with book.engine.begin() as connection:
        book.update(connection, "grade", flags)
        OUTDATED.write(book, connection, outdated)
        REPLACED_WORK.write(book, connection, replaced)
