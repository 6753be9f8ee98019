"""Reads nbgrader's gradebook in bulk, without the 1.4 s that importing nbgrader takes.

The kit's results live in one more table of the same database. So a score and the record of what it
was computed from are committed together, and a killed run cannot leave one without the other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from autograder import results
from autograder.errors import CourseError, require_format
from autograder.gradebook.lock import course_lock
from autograder.layout import Assignment
from autograder.results import Result, Status

RESULTS = sa.Table(
    "autograder_result",
    sa.MetaData(),
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("student", sa.String(128), primary_key=True),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("fingerprint", sa.String(32)),
    sa.Column("result", sa.Text),
    # The latest attempt's grader-error. The last good result stays beside it.
    sa.Column("error", sa.Text),
)


@dataclass
class Stored:
    fingerprint: str | None
    last_result: Result | None
    error: str | None

    @property
    def result(self) -> Result:
        if self.error is None and self.last_result:
            return self.last_result
        return Result(Status.GRADER_ERROR, None, None, notes=[self.error or ""])


@contextmanager
def open_book(assignment: Assignment) -> Iterator["Book"]:
    engine = sa.create_engine(assignment.course.database_url)
    try:
        yield Book(engine, assignment.name)
    except sa.exc.DatabaseError as error:
        raise CourseError(
            f"The gradebook cannot be used: {error.orig}. Nothing recorded earlier is lost."
        ) from error
    finally:
        engine.dispose()


@contextmanager
def change_book(assignment: Assignment) -> Iterator["Book"]:
    """The gradebook under the course's lock, created and given the assignment if need be."""
    with course_lock(assignment.course), open_book(assignment) as book:
        if not book.notebook():
            from autograder.gradebook.register_cells import register

            register(assignment, assignment.handout_bytes(), {})
        yield book


class Book:
    """One assignment's part of the gradebook."""

    def __init__(self, engine: sa.Engine, assignment: str) -> None:
        self.engine, self.assignment = engine, assignment
        self._schema = sa.MetaData()

    def table(self, name: str, connection: sa.Connection | None = None) -> sa.Table:
        if name in self._schema.tables:
            return self._schema.tables[name]
        # SQLite stores an interval as a date, and would be believed.
        known = [sa.Column("extension", sa.Interval)] if name == "submitted_assignment" else []
        source = connection or self.engine
        return sa.Table(name, self._schema, *known, autoload_with=source, resolve_fks=False)

    def has_table(self, name: str) -> bool:
        url = self.engine.url
        if url.drivername == "sqlite" and not Path(url.database or "").exists():
            return False  # Connecting would create the file.
        return sa.inspect(self.engine).has_table(name)

    def rows(self, query: sa.Select[Any]) -> list[Any]:
        with self.engine.connect() as connection:
            return list(connection.execute(query))

    def update(self, connection: sa.Connection, name: str, changes: list[dict[str, Any]]) -> None:
        """Each change has the row's id as `key`, and the new values."""
        if changes:
            table = self.table(name, connection)
            connection.execute(table.update().where(table.c.id == sa.bindparam("key")), changes)

    def notebook(self) -> Any:
        """The row of the assignment's notebook, or None if it is not registered."""
        if not self.has_table("notebook"):
            return None
        notebooks, assignments = self.table("notebook"), self.table("assignment")
        query = sa.select(notebooks).where(
            notebooks.c.assignment_id == assignments.c.id,
            assignments.c.name == self.assignment,
            notebooks.c.name == self.assignment,
        )
        return next(iter(self.rows(query)), None)

    def due_date(self) -> datetime | None:
        if not (notebook := self.notebook()):
            return None
        assignments = self.table("assignment")
        query = sa.select(assignments).where(assignments.c.id == notebook.assignment_id)
        due: datetime | None = self.rows(query)[0].duedate
        return due

    def cells(self) -> list[Any]:
        """Rows of id, name, type and max_score. A written answer has two: graded, and solution."""
        if not (notebook := self.notebook()):
            return []
        base, graded, tasks = map(self.table, ("base_cell", "grade_cells", "task_cells"))
        worth = sa.func.coalesce(graded.c.max_score, tasks.c.max_score).label("max_score")
        joined = base.outerjoin(graded, graded.c.id == base.c.id)
        joined = joined.outerjoin(tasks, tasks.c.id == base.c.id)
        query = sa.select(base.c.id, base.c.name, base.c.type, worth).select_from(joined)
        return self.rows(query.where(base.c.notebook_id == notebook.id))

    def points(self) -> dict[str, float]:
        """What each graded cell is worth."""
        return {cell.name: cell.max_score for cell in self.cells() if cell.max_score is not None}

    def grades(self) -> dict[str, dict[str, Any]]:
        """The rows of `grade`, by student and cell."""
        return self._by_student_and_cell("grade")

    def comments(self) -> dict[str, dict[str, str]]:
        """What markers wrote, by student and cell."""
        return {
            student: {cell: row.manual_comment for cell, row in rows.items() if row.manual_comment}
            for student, rows in self.comment_rows().items()
        }

    def comment_rows(self) -> dict[str, dict[str, Any]]:
        return self._by_student_and_cell("comment")

    def _by_student_and_cell(self, name: str) -> dict[str, dict[str, Any]]:
        cells = {cell.id: cell.name for cell in self.cells()}
        students = {row.page_id: student for student, row in self.submissions().items()}
        found: dict[str, dict[str, Any]] = {student: {} for student in students.values()}
        if students:
            table = self.table(name)
            for row in self.rows(sa.select(table).where(table.c.cell_id.in_(cells))):
                if row.notebook_id in students:
                    found[students[row.notebook_id]][cells[row.cell_id]] = row
        return found

    def students(self) -> dict[str, Any]:
        found = self.rows(sa.select(self.table("student"))) if self.has_table("student") else []
        return {row.id: row for row in found}

    def submissions(self) -> dict[str, Any]:
        """Rows of the submitted assignment, with `page_id` and `penalty` of its notebook."""
        if not (notebook := self.notebook()):
            return {}
        submitted, pages = self.table("submitted_assignment"), self.table("submitted_notebook")
        query = sa.select(
            submitted, pages.c.id.label("page_id"), pages.c.late_submission_penalty.label("penalty")
        ).where(pages.c.assignment_id == submitted.c.id, pages.c.notebook_id == notebook.id)
        return {row.student_id: row for row in self.rows(query)}

    def stored(self) -> dict[str, Stored]:
        if not self.has_table(RESULTS.name):
            return {}
        stored, submitted = {}, self.submissions()
        for row in self.rows(sa.select(RESULTS).where(RESULTS.c.assignment == self.assignment)):
            require_format(row.format, results.FORMAT, "A result in the gradebook")
            # If the instructor removed the submission from the gradebook, its result is void.
            current = row.result and row.student in submitted
            result = msgspec.json.decode(row.result, type=Result) if current else None
            if result or row.error is not None:
                stored[row.student] = Stored(row.fingerprint, result, row.error)
        return stored
