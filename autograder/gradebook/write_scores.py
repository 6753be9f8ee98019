"""Writes scores into the gradebook, many students to a transaction."""

from collections import defaultdict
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
    is_as_marked: bool = False
    """The kit has no result for it yet, but it is the work that any marks were given to."""


class Recorder:
    """Manual marks and comments are never touched."""

    def __init__(self, book: Book) -> None:
        self._book = book
        RESULTS.create(book.engine, checkfirst=True)
        self._notebooks, self._cells = book.notebooks(), book.cells()
        self._students, self._stored = set(book.students()), book.stored()
        self._replaced, self._outdated = REPLACED_WORK.read(book), OUTDATED.read(book)
        self._graded_cells = {cell.id: cell for cell in self._cells if cell.max_score is not None}
        self._submissions: dict[str, str] = {}
        self._pages: dict[str, dict[str, str]] = defaultdict(dict)
        """The id of each submitted notebook, by student and notebook."""
        for row in book.pages():
            self._submissions[row.student_id] = row.id
            self._pages[row.student_id][row.notebook_id] = row.page_id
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
                query = sa.select(table).where(
                    table.c.notebook_id.in_(self._pages[student].values())
                )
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
            if student not in self._submissions:
                key = self._submissions[student] = uuid4().hex
                owner = {"assignment_id": self._notebooks[0].assignment_id, "student_id": student}
                new["submitted_assignment"].append(owner | {"id": key})
            for notebook in self._notebooks:
                if notebook.id not in self._pages[student]:
                    self._add_page(student, notebook, new)
        for name, rows in new.items():
            if rows:
                connection.execute(self._tables[name].insert(), rows)

    def _add_page(
        self, student: str, notebook: Any, new: dict[str, list[dict[str, object]]]
    ) -> None:
        page = self._pages[student][notebook.id] = uuid4().hex
        owner = {"assignment_id": self._submissions[student], "notebook_id": notebook.id}
        new["submitted_notebook"].append(owner | {"id": page, "flagged": False})
        for cell in (cell for cell in self._cells if cell.notebook == notebook.name):
            row = {"notebook_id": page, "cell_id": cell.id}
            if cell.type != "SolutionCell":
                new["grade"].append(row | {"id": uuid4().hex, "needs_manual_grade": True})
            if cell.type != "GradeCell":
                new["comment"].append(row | {"id": uuid4().hex})

    def _write_scores(self, connection: sa.Connection, entries: list[GradedWork]) -> None:
        by_page = {page: e for e in entries for page in self._pages[e.student].values()}
        times = [{"key": self._submissions[e.student], "timestamp": e.timestamp} for e in entries]
        # The first notebook bears the whole penalty. nbgrader gives each its own.
        later = (self._pages[e.student][each.id] for e in entries for each in self._notebooks[1:])
        changes: dict[str, list[dict[str, Any]]] = {
            "submitted_assignment": times,
            "submitted_notebook": [
                {"key": page, "late_submission_penalty": None} for page in later
            ],
        }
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
        cells = (cell for cell in self._cells if self._book.is_ordinary or cell.type != "TaskCell")
        return {cell.id: answer_id(cell.name) for cell in cells}

    def _grade_change(self, grade: Any, entry: GradedWork) -> dict[str, Any]:
        (cell, mark), result, previous = self._mark(grade), entry.result, self._previous(entry)
        score = automatic_score(result, cell)
        if not mark.by_hand:
            return {"auto_score": score, "needs_manual_grade": score is None}
        if previous is None:
            outdated = not entry.is_as_marked
        else:
            is_other = previous.upload != result.upload
            outdated = is_other and answer_digest(previous, cell) != answer_digest(result, cell)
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
