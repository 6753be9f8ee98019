"""Generates what follows from the solutions, suite and settings, proves it, and releases it.

Everything is made in memory first, so a build that fails changes nothing.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.build_ordinary import build_ordinary, reference_problems
from autograder.authoring.generate import generate
from autograder.authoring.rubric_table import rubric_markdown
from autograder.cells import RUBRIC_ID, check_id
from autograder.errors import CourseError
from autograder.files import Files, digest, read_tree, write_atomically
from autograder.gradebook.lock import course_lock
from autograder.gradebook.register_cells import register
from autograder.layout import CASES_FILE, RUNNER_FILES, Assignment, runner_files
from autograder.replies import Outline
from autograder.workers.pool import Pool
from autograder.workers.snapshot import Snapshot

_RULES_FILE, _RULES_FORMAT = "rules.json", 1


@dataclass
class Built:
    stale: list[str]
    """The files that were out of date, as paths in the course."""
    new_cases_for: list[str]
    """The tests for which cases were drawn."""
    warnings: list[str] = field(default_factory=list)


def build(assignment: Assignment, check_only: bool = False) -> Built:
    if assignment.is_ordinary:
        stale = build_ordinary(assignment, check_only)
        return Built(stale, [], [] if check_only else reference_problems(assignment))
    course, root = assignment.course, assignment.course.root
    source, release = course.shown(assignment.source), course.shown(assignment.release)
    with course_lock(assignment.course):
        made, outline = _generate(assignment)
        released = read_tree(assignment.release, root)
        stale = [path for path in made if not _holds(root / path, made[path])]
        surplus = [path for path in released if path not in made]
        copies = (f"{source}/{file}" for file in RUNNER_FILES)  # Left by an older kit.
        surplus += [path for path in copies if (root / path).is_file()]
        if not check_only:
            register(assignment, made[f"{release}/{assignment.notebook_name}"], outline.points)
            for path in stale:
                write_atomically(root / path, made[path])
            for path in surplus:
                (root / path).unlink()
    return Built(stale + surplus, outline.new_cases.drawn_for if outline.new_cases else [])


def _holds(path: Path, content: bytes) -> bool:
    """Git may have changed the line ends."""
    return path.is_file() and path.read_bytes().splitlines() == content.splitlines()


def _generate(assignment: Assignment) -> tuple[Files, Outline]:
    name, notebook_name = assignment.name, assignment.notebook_name
    notebook = read_source(assignment)
    _insert_solutions(notebook, assignment)
    source = assignment.support_files() | runner_files()
    source[notebook_name] = _as_bytes(notebook)

    snapshot = Snapshot.of(assignment)
    snapshot.files |= _under(f"source/{name}", source)
    snapshot.files |= _under(f"release/{name}", generate(assignment, source)[0])
    with Pool(snapshot, 1) as pool:
        outline = pool.outline
        rules: dict[str, object] = {"format": _RULES_FORMAT, "notebook": notebook_name}
        rules |= {"accepted": list(outline.accepted), "waived": {}}
        rules["waived"] = pool.verify(source[notebook_name], rules)

    _insert_rubric(notebook, outline)
    source[notebook_name] = _as_bytes(notebook)
    source[_RULES_FILE] = json.dumps(rules, indent=2).encode() + b"\n"
    shown = assignment.course.shown
    made = _under(
        shown(assignment.source), {f: data for f, data in source.items() if f not in RUNNER_FILES}
    )
    made |= _under(shown(assignment.release), generate(assignment, source)[0])
    if outline.new_cases:
        made[f"tests/hidden/{name}/{CASES_FILE}"] = outline.new_cases.content
    return made, outline


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _as_bytes(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def read_source(assignment: Assignment) -> Any:
    path = assignment.source / assignment.notebook_name
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError) as error:
        raise CourseError(f"{assignment.course.shown(path)} cannot be read: {error}") from None


def _marks(cell: Any) -> Any:
    return cell.metadata.get("nbgrader", {})


def _insert_solutions(notebook: Any, assignment: Assignment) -> None:
    for cell in notebook.cells:
        if _marks(cell).get("solution") and not _marks(cell).get("grade"):
            exercise = _marks(cell)["grade_id"]
            solution = assignment.solution_text(exercise).rstrip("\n")
            generated = cell.metadata.get("generated_from_solution")
            if cell.source.strip() and cell.source != solution and generated != digest(cell.source):
                raise CourseError(
                    f"The answer cell {exercise!r} was edited in the notebook, but it is generated "
                    f"from solutions/{assignment.name}/{exercise}.py. Move your edit there, and "
                    "empty the cell."
                )
            cell.source, cell.metadata["generated_from_solution"] = solution, digest(solution)


def _insert_rubric(notebook: Any, outline: Outline) -> None:
    cells = {_marks(cell).get("grade_id"): cell for cell in notebook.cells}
    for exercise, worth in outline.points.items():
        _marks(cells[check_id(exercise)])["points"] = worth
    if RUBRIC_ID in cells:
        cells[RUBRIC_ID].source = rubric_markdown(outline)
