"""The instructor's version of an ordinary assignment's cells, hidden tests included.

As for nbgrader, it is what was saved in the gradebook when the assignment was last generated.
"""

from pathlib import Path

import msgspec

from autograder.errors import CourseError

_QUERY = """
SELECT notebook.name, source_cell.name, source_cell.source,
       COALESCE(grade_cells.max_score, task_cells.max_score)
FROM assignment
JOIN notebook ON notebook.assignment_id = assignment.id
LEFT JOIN source_cell ON source_cell.notebook_id = notebook.id
LEFT JOIN base_cell ON base_cell.notebook_id = notebook.id AND base_cell.name = source_cell.name
     AND base_cell.type <> 'SolutionCell'
LEFT JOIN grade_cells ON grade_cells.id = base_cell.id
LEFT JOIN task_cells ON task_cells.id = base_cell.id
WHERE assignment.name = :assignment
"""


class MasterCell(msgspec.Struct):
    source: str
    points: float | None


Notebooks = dict[str, dict[str, MasterCell]]
"""By the notebook's name without its suffix, and then by grade id."""


class Masters(msgspec.Struct):
    notebooks: Notebooks
    editable_files: list[str] = []
    """nbgrader's `Autograde.exclude_overwriting`."""
    ignored_stderr: str = ""
    """nbgrader's `IgnorePattern.pattern`."""


def read_notebooks(database_url: str, assignment: str) -> Notebooks:
    """Empty if the assignment has not been generated."""
    import sqlalchemy as sa

    engine, notebooks = sa.create_engine(database_url), Notebooks()
    try:
        # Connecting would create the file.
        is_absent = engine.name == "sqlite" and not Path(engine.url.database or "").exists()
        if is_absent or not sa.inspect(engine).has_table("source_cell"):
            return {}
        with engine.connect() as connection:
            rows = connection.execute(sa.text(_QUERY), {"assignment": assignment}).all()
    except sa.exc.DatabaseError as error:
        raise CourseError(f"The gradebook cannot be used: {error.orig}.") from error
    finally:
        engine.dispose()
    for notebook, grade_id, source, points in rows:
        cells = notebooks.setdefault(notebook, {})
        if grade_id is not None:
            cells[grade_id] = MasterCell(source or "", points)
    return notebooks
