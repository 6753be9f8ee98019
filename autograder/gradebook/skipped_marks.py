"""Keeps the marks and comments of cells that the setting `skip` takes out, until they are back."""

from collections.abc import Collection

import msgspec

from autograder.cells import answer_id
from autograder.gradebook.book import Book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.outdated_marks import OUTDATED, note_outdated
from autograder.gradebook.records import RecordKind


class Kept(msgspec.Struct):
    upload: str | None
    """The work that was marked."""
    mark: CellMark | None
    comment: str | None


KEPT_MARKS = RecordKind("skipped-marks", dict[str, Kept])
"""By cell."""
KEPT_IDS = RecordKind("skipped-cells", str)
"""The id of each graded cell's row, under which the marking page has the items that gave a mark."""


def set_aside(book: Book, dropped: Collection[str]) -> set[str]:
    """Call it before the cells of these answers are removed. Returns the names of those cells."""
    cells = [cell for cell in book.cells() if answer_id(cell.name) in dropped]
    if not cells:
        return set()
    kept, uploads = KEPT_MARKS.read(book), _uploads(book)
    points, grades, comments = book.points(), book.grades(), book.comments()
    for student, rows in grades.items():
        for name in {cell.name for cell in cells}:
            mark = CellMark.of(rows[name], points[name]) if name in rows else None
            comment = comments[student].get(name)
            if comment or (mark and mark.by_hand):
                kept.setdefault(student, {})[name] = Kept(uploads.get(student), mark, comment)
    with book.engine.begin() as connection:
        KEPT_MARKS.write(book, connection, kept)
        KEPT_IDS.write(book, connection, {c.name: c.id for c in cells if c.type == "GradeCell"})
    return {cell.name for cell in cells}


def bring_back(book: Book) -> None:
    """Call it once the cells are registered. A mark is flagged if the work or the points differ."""
    kept, names = KEPT_MARKS.read(book), {cell.name for cell in book.cells()}
    if not any(names.intersection(cells) for cells in kept.values()):
        return
    points, uploads, outdated = book.points(), _uploads(book), OUTDATED.read(book)
    grade_rows, comment_rows = book.grades(), book.comment_rows()
    grades, comments = [], []
    for student, cells in kept.items():
        for name in names.intersection(cells):
            old = cells.pop(name)
            if old.comment and (row := comment_rows.get(student, {}).get(name)):
                comments.append({"key": row.id, "manual_comment": old.comment})
            if (mark := old.mark) and (row := grade_rows.get(student, {}).get(name)):
                moved = (old.upload, mark.max_score) != (uploads.get(student), points[name])
                if moved := moved and mark.by_hand:
                    note_outdated(outdated.setdefault(student, {}), name, mark)
                scores = {"auto_score": mark.automatic, "manual_score": mark.manual}
                rest = {"extra_credit": mark.extra_credit or None, "key": row.id}
                grades.append(scores | rest | {"needs_manual_grade": mark.flagged or moved})
    with book.engine.begin() as connection:
        book.update(connection, "grade", grades)
        book.update(connection, "comment", comments)
        OUTDATED.write(book, connection, outdated)
        KEPT_MARKS.write(book, connection, {name: cells or None for name, cells in kept.items()})


def _uploads(book: Book) -> dict[str, str]:
    stored = book.stored().items()
    return {student: each.last_result.upload for student, each in stored if each.last_result}
