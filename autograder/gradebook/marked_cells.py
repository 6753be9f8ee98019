"""The cells that a person marks, in all of an assignment's notebooks, and the class's rows."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from autograder.gradebook.book import Book


def marked_cells(book: Book) -> list[Any]:
    """Rows of id, comment_id, name, max_score and notebook: graded answers, and tasks."""
    if not book.has_table("base_cell"):
        return []
    base, graded, tasks, notebooks, assignments = map(
        book.table, ("base_cell", "grade_cells", "task_cells", "notebook", "assignment")
    )
    commented = base.alias()
    joined = (
        base.join(notebooks, notebooks.c.id == base.c.notebook_id)
        .join(assignments, assignments.c.id == notebooks.c.assignment_id)
        .join(commented, commented.c.notebook_id == base.c.notebook_id)
        .outerjoin(graded, graded.c.id == base.c.id)
        .outerjoin(tasks, tasks.c.id == base.c.id)
    )
    query = sa.select(
        base.c.id,
        commented.c.id.label("comment_id"),
        base.c.name,
        sa.func.coalesce(graded.c.max_score, tasks.c.max_score).label("max_score"),
        notebooks.c.name.label("notebook"),
    ).where(
        assignments.c.name == book.assignment,
        commented.c.name == base.c.name,
        base.c.type != "SolutionCell",
        commented.c.type != "GradeCell",
    )
    return book.rows(query.select_from(joined))


def rows_of(book: Book, cell: Any, only: Collection[str] | None = None) -> list[Any]:
    """The rows of `grade`, with student, submission (a random id), comment_id and comment."""
    grades, comments, pages, submitted = map(
        book.table, ("grade", "comment", "submitted_notebook", "submitted_assignment")
    )
    query = sa.select(
        grades,
        submitted.c.student_id.label("student"),
        submitted.c.id.label("submission"),
        comments.c.id.label("comment_id"),
        comments.c.manual_comment.label("comment"),
    ).where(
        grades.c.cell_id == cell.id,
        comments.c.cell_id == cell.comment_id,
        grades.c.notebook_id == pages.c.id,
        comments.c.notebook_id == pages.c.id,
        pages.c.assignment_id == submitted.c.id,
    )
    return book.rows(query if only is None else query.where(submitted.c.id.in_(only)))


def progress(
    book: Book, cells: Collection[str], left_out: Collection[str]
) -> dict[str, tuple[int, int]]:
    """How many answers need no person, and how many there are, by the cell's id.

    The students in `left_out` do not count.
    """
    grades = book.table("grade").c
    scored = sa.func.coalesce(grades.manual_score, grades.auto_score).is_not(None)
    done = sa.func.count(sa.case((scored & ~grades.needs_manual_grade, 1)))
    query: Any = sa.select(grades.cell_id, done, sa.func.count()).group_by(grades.cell_id)
    pages, submitted = (book.table(f"submitted_{name}").c for name in ("notebook", "assignment"))
    theirs = sa.select(pages.id).where(
        pages.assignment_id == submitted.id, submitted.student_id.in_(left_out)
    )
    query = query.where(grades.cell_id.in_(cells), grades.notebook_id.not_in(theirs))
    return {row[0]: (row[1], row[2]) for row in book.rows(query)}


def add_comment(book: Book, student: str, cell: str, text: str) -> None:
    """Below any that the student's cell has."""
    row = book.comment_rows().get(student, {}).get(cell)
    if row:
        whole = "\n\n".join(filter(None, (row.manual_comment, text)))
        with book.engine.begin() as connection:
            book.update(connection, "comment", [{"key": row.id, "manual_comment": whole}])
