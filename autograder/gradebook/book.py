"""Reads nbgrader's gradebook in bulk, without the 1.4 s that importing nbgrader takes.

The kit's results live in one more table of the same database. So a score and the record of what it
was computed from are committed together, and a killed run cannot leave one without the other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from autograder import results
from autograder.cells import ordinary_name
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


class CellRow(NamedTuple):
    id: str
    name: str
    """The kit's name for it. In an ordinary assignment, it may differ from the `grade_id`."""
    type: str
    max_score: Any
    notebook: str
    grade_id: str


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
def open_book(assignment: Assignment) -> Iterator[Book]:
    engine = sa.create_engine(assignment.course.database_url)
    try:
        yield Book(engine, assignment.name, assignment.is_ordinary)
    except sa.exc.DatabaseError as error:
        raise CourseError(
            f"The gradebook cannot be used: {error.orig}. Nothing recorded earlier is lost."
        ) from error
    finally:
        engine.dispose()


@contextmanager
def change_book(assignment: Assignment) -> Iterator[Book]:
    """The gradebook under the course's lock, created and given the assignment if need be."""
    with course_lock(assignment.course), open_book(assignment) as book:
        if not book.notebook():
            from autograder.gradebook.register_cells import register

            register(assignment, assignment.handout_bytes(), {})
        yield book


class Book:
    """One assignment's part of the gradebook."""

    def __init__(self, engine: sa.Engine, assignment: str, is_ordinary: bool = False) -> None:
        self.engine, self.assignment, self.is_ordinary = engine, assignment, is_ordinary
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
        """The row of the assignment's first notebook, or None if it is not registered."""
        return next(iter(self.notebooks()), None)

    def notebooks(self) -> list[Any]:
        if not self.has_table("notebook"):
            return []
        notebooks, assignments = self.table("notebook"), self.table("assignment")
        query = sa.select(notebooks).where(
            notebooks.c.assignment_id == assignments.c.id,
            assignments.c.name == self.assignment,
        )
        rows = sorted(self.rows(query), key=lambda row: f"{row.name}.ipynb")
        return [row for row in rows if self.is_ordinary or row.name == self.assignment]

    def due_date(self) -> datetime | None:
        if not (notebook := self.notebook()):
            return None
        assignments = self.table("assignment")
        query = sa.select(assignments).where(assignments.c.id == notebook.assignment_id)
        due: datetime | None = self.rows(query)[0].duedate
        return due

    def cells(self) -> list[CellRow]:
        """A written answer has two: graded, and solution."""
        if not (stems := {notebook.id: notebook.name for notebook in self.notebooks()}):
            return []
        base, graded, tasks = map(self.table, ("base_cell", "grade_cells", "task_cells"))
        worth = sa.func.coalesce(graded.c.max_score, tasks.c.max_score).label("max_score")
        joined = base.outerjoin(graded, graded.c.id == base.c.id)
        joined = joined.outerjoin(tasks, tasks.c.id == base.c.id)
        query = sa.select(base, worth, graded.c.cell_type).select_from(joined)
        rows, cells = self.rows(query.where(base.c.notebook_id.in_(stems))), []
        answers = {(row.notebook_id, row.name) for row in rows if row.type == "SolutionCell"}
        for row in rows:
            stem, name = stems[row.notebook_id], row.name
            if self.is_ordinary:
                is_test = row.cell_type == "code" and (row.notebook_id, name) not in answers
                name = ordinary_name(stem if len(stems) > 1 else None, name, is_test)
            cells.append(CellRow(row.id, name, row.type, row.max_score, stem, row.name))
        return cells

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
        students = {row.page_id: row.student_id for row in self.pages()}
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
        """Rows of the submitted assignment, with `page_id` and `penalty` of its first notebook."""
        first = self.notebook()
        return {row.student_id: row for row in self.pages() if row.notebook_id == first.id}

    def pages(self) -> list[Any]:
        """The same, with a row for each notebook."""
        if not (notebooks := [notebook.id for notebook in self.notebooks()]):
            return []
        submitted, pages = self.table("submitted_assignment"), self.table("submitted_notebook")
        penalty = pages.c.late_submission_penalty.label("penalty")
        query = sa.select(submitted, pages.c.id.label("page_id"), penalty, pages.c.notebook_id)
        mine = pages.c.assignment_id == submitted.c.id, pages.c.notebook_id.in_(notebooks)
        return self.rows(query.where(*mine))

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
