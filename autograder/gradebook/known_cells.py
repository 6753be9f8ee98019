"""What the gradebook holds of an assignment's cells, read without nbgrader."""

import sqlalchemy as sa

from autograder.gradebook.book import open_book
from autograder.layout import Assignment

_OF_ASSIGNMENT = """
JOIN notebook ON notebook.id = cell.notebook_id
JOIN assignment ON assignment.id = notebook.assignment_id
WHERE assignment.name = :assignment ORDER BY 1, 2, 3
"""
_QUERIES = (
    """
    SELECT notebook.name, cell.name, cell.type, notebook.kernelspec, grade_cells.max_score,
           grade_cells.cell_type, task_cells.max_score, task_cells.cell_type
    FROM base_cell AS cell
    LEFT JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN task_cells ON task_cells.id = cell.id
    """,
    """
    SELECT notebook.name, cell.name, cell.cell_type, cell.locked, cell.source, cell.checksum
    FROM source_cell AS cell
    """,
)


def known_cells(assignment: Assignment) -> list[tuple[object, ...]]:
    """Every field that `register` writes, in a steady order."""
    with open_book(assignment) as book:
        if not book.has_table("source_cell"):
            return []
        with book.engine.connect() as connection:
            queries = (sa.text(query + _OF_ASSIGNMENT) for query in _QUERIES)
            values = {"assignment": assignment.name}
            return [tuple(row) for query in queries for row in connection.execute(query, values)]
