"""Writes a working starter exercise, into a new assignment or into one that exists."""

import keyword
import re
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.source_notebook import read_source
from autograder.cells import RUBRIC_ID, SETUP_ID, check_id
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.gradebook.lock import course_lock
from autograder.layout import Assignment

_FIRST_EXERCISE = "warmup"
_ASSIGNMENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
_EXERCISE_NAME = re.compile(r"[a-z][a-z0-9_]{0,29}")
# An exercise's name is also a keyword argument of `points`, beside these.
_POINTS_OPTIONS = ("stage", "after")
_SETUP = "import numpy as np\n\nfrom selfcheck import check, experiment"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.authoring"),
    keep_trailing_newline=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def create_assignment(assignment: Assignment, exercise: str | None) -> list[Path]:
    """Returns the files for the instructor to edit."""
    with course_lock(assignment.course):
        _require_free_name(assignment)
        notebook = new_notebook(metadata={"kernelspec": _KERNEL})
        notebook.cells = [
            _cell(new_markdown_cell, "intro", _render("intro.md", assignment=assignment.name)),
            _cell(new_code_cell, SETUP_ID, _SETUP),
            _cell(new_markdown_cell, RUBRIC_ID, ""),
        ]
        first = _FIRST_EXERCISE if exercise is None else exercise
        return _write_exercise(assignment, first, notebook)


def add_exercise(assignment: Assignment, exercise: str) -> list[Path]:
    """Returns the files for the instructor to edit. The notebook only gains cells."""
    with course_lock(assignment.course):
        return _write_exercise(assignment, exercise, read_source(assignment))


def _require_free_name(assignment: Assignment) -> None:
    name, root = assignment.name, assignment.course.root
    if not _ASSIGNMENT_NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use up to 50 of A-Z, a-z, 0-9, - and _, "
            "and start with a letter or a digit."
        )
    folders = [assignment.source, assignment.release, assignment.solutions, assignment.suite]
    # Letter case does not tell two folders apart on every system that a course is copied to.
    for path in (path for folder in folders for path in folder.parent.glob("*")):
        if path.name.lower() == name.lower():
            raise CourseError(
                f"{path.relative_to(root).as_posix()} exists, so nothing was written. Choose "
                f"another name, or add an exercise: autograder new {path.name} --exercise NAME"
            )


def _write_exercise(assignment: Assignment, exercise: str, notebook: Any) -> list[Path]:
    if not _EXERCISE_NAME.fullmatch(exercise):
        raise CourseError(
            f"{exercise!r} cannot name an exercise. Use up to 30 of a-z, 0-9 and _, "
            "and start with a letter."
        )
    if keyword.iskeyword(exercise) or exercise in _POINTS_OPTIONS:
        raise CourseError(f"{exercise!r} is a reserved word. Choose another name for the exercise.")
    templates = {
        assignment.solutions / f"{exercise}.py": "solution.py",
        assignment.solutions / f"{exercise}_mistakes.py": "mistakes.py",
        assignment.suite / f"test_{exercise}.py": "suite.py",
    }
    for path in filter(Path.exists, templates):
        shown = path.relative_to(assignment.course.root).as_posix()
        raise CourseError(f"{shown} exists, so nothing was written. Choose another name.")
    _insert_cells(notebook, exercise)

    texts = {path: _render(template, exercise=exercise) for path, template in templates.items()}
    texts[assignment.source / assignment.notebook_name] = f"{nbformat.writes(notebook)}\n"
    for path, text in texts.items():
        write_atomically(path, text.encode())
    return list(texts)


def _insert_cells(notebook: Any, exercise: str) -> None:
    """The exercise goes above the rubric, or last if there is none."""
    check = f'check("{exercise}")'
    cells = [
        _cell(new_markdown_cell, f"{exercise}-text", _render("exercise.md", exercise=exercise)),
        _cell(new_code_cell, exercise, "", solution=True, locked=False),
        _cell(new_code_cell, check_id(exercise), check, grade=True, points=0),
    ]
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    for cell in cells:
        if cell.id in ids:
            raise CourseError(f"The notebook has a cell {cell.id!r} already. Choose another name.")
    place = ids.index(RUBRIC_ID) if RUBRIC_ID in ids else len(ids)
    notebook.cells[place:place] = cells


def _cell(make: Any, cell_id: str, source: str, **marks: object) -> Any:
    read_only = {"grade": False, "solution": False, "task": False, "locked": True}
    nbgrader = {"schema_version": 3, "grade_id": cell_id} | read_only | marks
    return make(source.rstrip(), id=cell_id, metadata={"nbgrader": nbgrader})


def _render(template: str, **values: str) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(values)
