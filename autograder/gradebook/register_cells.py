"""Brings the gradebook's list of cells into line with a notebook, also once submissions exist.

nbgrader's own SaveCells refuses to add or remove a cell by then.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import api, utils

from autograder.adaptation.notebook import Adapted
from autograder.cells import answer_id, is_check
from autograder.errors import CourseError
from autograder.files import Files
from autograder.gradebook.book import open_book
from autograder.gradebook.database_errors import plain_database_errors
from autograder.gradebook.outdated_marks import flag_for_new_points
from autograder.gradebook.skipped_marks import KEPT_IDS, bring_back, set_aside
from autograder.interrupts import deferred_interrupts
from autograder.layout import Assignment, Course


@contextmanager
def open_gradebook(course: Course) -> Iterator[api.Gradebook]:
    """nbgrader's own interface. It creates the database if there is none."""
    with plain_database_errors():
        with deferred_interrupts():  # Creating it runs `alembic`, which would print a traceback.
            gradebook = api.Gradebook(course.database_url, course.id)
        with gradebook:
            yield gradebook


def register(assignment: Assignment, content: bytes, points: dict[str, float]) -> None:
    """For an assignment with a hidden suite. `points` override what the notebook says each
    exercise is worth."""
    if assignment.is_ordinary:  # Its released notebook lacks the hidden tests.
        raise CourseError(f"Run `autograder build {assignment.name}` first.")
    register_notebooks(assignment, {assignment.notebook_name: content}, points)


def register_notebooks(
    assignment: Assignment, notebooks: Files, points: dict[str, float] | None = None
) -> None:
    documents = {Path(name).stem: nbformat.reads(x.decode(), 4) for name, x in notebooks.items()}
    wanted = {stem: _wanted_cells(document, points or {}) for stem, document in documents.items()}
    with open_book(assignment) as book:
        known = {notebook.name for notebook in book.notebooks()}
        if known != wanted.keys() and book.submissions():
            raise CourseError(
                f"{assignment.name} has graded work, so its notebooks must stay "
                f"{', '.join(sorted(known))}."
            )
        worth = {
            cell.name: fields["max_score"]
            for cell in book.cells()
            for (_, grade_id), fields in wanted.get(cell.notebook, {}).items()
            if grade_id == cell.grade_id and "max_score" in fields
        }
        flag_for_new_points(book, worth)
        kept = set_aside(book, [name for d in documents.values() for name in Adapted.of(d).dropped])
        ids = KEPT_IDS.read(book)
    with open_gradebook(assignment.course) as gradebook:
        gradebook.update_or_create_assignment(assignment.name)
        for stem in known - wanted.keys():
            gradebook.remove_notebook(stem, assignment.name)
        for stem, document in documents.items():
            kernelspec = json.dumps(document.metadata.get("kernelspec", {}))
            notebook = gradebook.update_or_create_notebook(
                stem, assignment.name, kernelspec=kernelspec
            )
            _update_cells(gradebook, notebook, wanted[stem], kept, ids)
            gradebook.db.commit()
    with open_book(assignment) as book:
        bring_back(book)


def _update_cells(
    gradebook: Any,
    notebook: Any,
    wanted: dict[tuple[type, str], Any],
    kept: set[str],
    ids: dict[str, str],
) -> None:
    """The marks of the cells in `kept` are safe elsewhere. `ids` are for cells that are back."""
    cells = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    present = {(type(cell), cell.name): cell for cell in (*cells, *notebook.source_cells)}
    for key, fields in wanted.items():
        old_id = {"id": ids[key[1]]} if key[0] is api.GradeCell and key[1] in ids else {}
        cell = present.pop(key, None) or _add(gradebook, notebook, *key, fields | old_id)
        for name, value in fields.items():
            setattr(cell, name, value)
    for cell in present.values():
        _remove(gradebook, cell, cell.name in kept)


def _wanted_cells(
    document: Any, points: dict[str, float]
) -> dict[tuple[type, str], dict[str, Any]]:
    wanted: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in document.cells:
        marks, kind = cell.metadata.get("nbgrader", {}), {"cell_type": cell.cell_type}
        name = marks.get("grade_id", "")
        exercise = answer_id(name) if is_check(name) else None
        worth = {"max_score": float(points.get(exercise or "", marks.get("points", 0)))}
        source = {"source": cell.source, "checksum": marks.get("checksum")}
        is_marked = any(map(marks.get, ("grade", "solution", "locked", "task")))
        for model, applies, fields in (
            (api.GradeCell, utils.is_grade(cell), kind | worth),
            (api.TaskCell, utils.is_task(cell), kind | worth),
            (api.SolutionCell, utils.is_solution(cell), {}),
            (api.SourceCell, is_marked, kind | source | {"locked": utils.is_locked(cell)}),
        ):
            if applies:
                wanted[model, name] = fields
    return wanted


def _add(gradebook: Any, notebook: Any, model: Any, name: str, fields: dict[str, Any]) -> Any:
    cell = model(name=name, **fields)
    gradebook.db.add(cell)
    cell.notebook = notebook
    for submitted in notebook.submissions:
        if model in (api.GradeCell, api.TaskCell):
            gradebook.db.add(api.Grade(cell=cell, notebook=submitted))
        if model in (api.SolutionCell, api.TaskCell):
            gradebook.db.add(api.Comment(cell=cell, notebook=submitted))
    return cell


def _remove(gradebook: Any, cell: Any, is_kept: bool) -> None:
    grades, comments = (
        gradebook.db.query(model).filter_by(cell_id=cell.id).all()
        for model in (api.Grade, api.Comment)
    )
    marked = [grade for grade in grades if grade.manual_score is not None or grade.extra_credit]
    if not is_kept and (marked or any(comment.manual_comment for comment in comments)):
        raise CourseError(
            f"The cell {cell.name!r} is gone from the notebook, but the gradebook holds marks or "
            "comments for it. Put the cell back (it may be worth 0 points), or clear them first."
        )
    for row in (*grades, *comments, cell):
        gradebook.db.delete(row)
