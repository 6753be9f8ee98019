"""Writes scores into the gradebook, many students to a transaction."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import uuid4

import msgspec
import sqlalchemy as sa

from autograder import results
from autograder.cells import answer_id, is_check
from autograder.gradebook.book import RESULTS, Book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.outdated_marks import OUTDATED, note_outdated
from autograder.gradebook.replaced_work import (
    REPLACED_WORK,
    ReplacedWork,
    answer_digest,
    automatic_score,
)
from autograder.results import Result, Status


@dataclass
class GradedWork:
    """A graded submission on its way into the gradebook."""

    student: str
    fingerprint: str
    timestamp: datetime | None
    result: Result


class Recorder:
    """Manual marks and comments are never touched."""

    def __init__(self, book: Book) -> None:
        self._book = book
        RESULTS.create(book.engine, checkfirst=True)
        self._notebook, self._cells = book.notebook(), book.cells()
        self._students, self._stored = set(book.students()), book.stored()
        self._replaced, self._outdated = REPLACED_WORK.read(book), OUTDATED.read(book)
        self._graded_cells = {cell.id: cell for cell in self._cells if cell.max_score is not None}
        self._pages = {name: (row.id, row.page_id) for name, row in book.submissions().items()}
        names = ("student", "submitted_assignment", "submitted_notebook", "grade", "comment")
        self._tables = {name: book.table(name) for name in names}

    def record(self, entries: list[GradedWork]) -> None:
        """All of the entries, or none of them."""
        if not entries:
            return
        with self._book.engine.begin() as connection:
            students = [entry.student for entry in entries]
            mine = RESULTS.c.assignment == self._book.assignment
            connection.execute(RESULTS.delete().where(mine, RESULTS.c.student.in_(students)))
            connection.execute(RESULTS.insert(), [self._result_row(entry) for entry in entries])
            self._add_missing_rows(connection, entries)
            graded = [entry for entry in entries if entry.result.status != Status.GRADER_ERROR]
            self._keep_replaced(connection, graded)
            self._write_scores(connection, graded)

    def _keep_replaced(self, connection: sa.Connection, entries: list[GradedWork]) -> None:
        table, kept = self._tables["grade"], {}
        for entry in entries:
            student, previous = entry.student, self._previous(entry)
            if previous and previous.upload != entry.result.upload:
                query = sa.select(table).where(table.c.notebook_id == self._pages[student][1])
                marks = dict(map(self._mark, connection.execute(query)))
                replaced = kept[student] = self._replaced.get(student, ReplacedWork())
                replaced.keep_result(previous, self._stored[student].fingerprint)
                replaced.keep_marks(previous, marks)
        REPLACED_WORK.write(self._book, connection, kept)

    def _mark(self, grade: Any) -> tuple[str, CellMark]:
        cell = self._graded_cells[grade.cell_id]
        return cell.name, CellMark.of(grade, cell.max_score)

    def _result_row(self, entry: GradedWork) -> dict[str, object]:
        failed = entry.result.status == Status.GRADER_ERROR
        result = self._previous(entry) if failed else entry.result
        return {
            "assignment": self._book.assignment,
            "student": entry.student,
            "format": results.FORMAT,
            "fingerprint": None if failed else entry.fingerprint,
            "result": result and msgspec.json.encode(result).decode(),
            "error": " ".join(entry.result.notes) if failed else None,
        }

    def _previous(self, entry: GradedWork) -> Result | None:
        stored = self._stored.get(entry.student)
        return stored.last_result if stored else None

    def _add_missing_rows(self, connection: sa.Connection, entries: list[GradedWork]) -> None:
        new: dict[str, list[dict[str, object]]] = {name: [] for name in self._tables}
        for student in (entry.student for entry in entries):
            if student not in self._students:
                self._students.add(student)
                new["student"].append({"id": student})
            if student in self._pages:
                continue
            submission, page = self._pages[student] = uuid4().hex, uuid4().hex
            new["submitted_assignment"].append(
                {
                    "id": submission,
                    "assignment_id": self._notebook.assignment_id,
                    "student_id": student,
                }
            )
            new["submitted_notebook"].append(
                {
                    "id": page,
                    "assignment_id": submission,
                    "notebook_id": self._notebook.id,
                    "flagged": False,
                }
            )
            for cell in self._cells:
                row = {"notebook_id": page, "cell_id": cell.id}
                if cell.type != "SolutionCell":
                    new["grade"].append(row | {"id": uuid4().hex, "needs_manual_grade": True})
                if cell.type != "GradeCell":
                    new["comment"].append(row | {"id": uuid4().hex})
        for name, rows in new.items():
            if rows:
                connection.execute(self._tables[name].insert(), rows)

    def _write_scores(self, connection: sa.Connection, entries: list[GradedWork]) -> None:
        by_page = {self._pages[entry.student][1]: entry for entry in entries}
        times = [{"key": self._pages[e.student][0], "timestamp": e.timestamp} for e in entries]
        changes = {"submitted_assignment": times}
        for name, change in (("grade", self._grade_change), ("comment", self._comment_change)):
            table = self._tables[name]
            query = sa.select(table).where(table.c.notebook_id.in_(by_page))
            rows = connection.execute(query.where(table.c.cell_id.in_(self._names)))
            changes[name] = [
                change(row, by_page[row.notebook_id]) | {"key": row.id} for row in rows
            ]
        for name, values in changes.items():
            self._book.update(connection, name, values)
        noted = {
            e.student: self._outdated[e.student] for e in entries if e.student in self._outdated
        }
        OUTDATED.write(self._book, connection, noted)

    @cached_property
    def _names(self) -> dict[str, str]:
        """The answer that each cell belongs to, by the cell's row id."""
        cells = (cell for cell in self._cells if cell.type != "TaskCell")
        return {cell.id: answer_id(cell.name) for cell in cells}

    def _grade_change(self, grade: Any, entry: GradedWork) -> dict[str, Any]:
        (cell, mark), result, previous = self._mark(grade), entry.result, self._previous(entry)
        score = automatic_score(result, cell)
        if not mark.by_hand:
            return {"auto_score": score, "needs_manual_grade": score is None}
        outdated = previous is None or (
            previous.upload != result.upload
            and answer_digest(previous, cell) != answer_digest(result, cell)
        )
        if is_check(cell):
            outdated |= score != mark.automatic and (
                score != mark.manual or bool(mark.extra_credit)
            )
        if outdated:
            note_outdated(self._outdated.setdefault(entry.student, {}), cell, mark)
        return {"auto_score": score, "needs_manual_grade": outdated or mark.flagged}

    def _comment_change(self, comment: Any, entry: GradedWork) -> dict[str, Any]:
        blank = entry.result.answers.get(self._names[comment.cell_id]) == ""
        return {"auto_comment": "No response." if blank else None}
