"""Reads the instructor's notebook, and fills in the cells that are generated."""

from collections.abc import Iterator
from typing import Any

import nbformat

from autograder.authoring.rubric_table import rubric_markdown
from autograder.authoring.rubric_wording import Reworded, paragraph_digests, updated_rubric
from autograder.cells import RUBRIC_ID, check_id
from autograder.errors import CourseError, Problems
from autograder.files import digest
from autograder.layout import Assignment
from autograder.replies import Outline

_PARAGRAPHS = "generated_paragraphs"


def as_bytes(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def cells_of(notebook: bytes) -> list[Any]:
    """No cells, if it is damaged."""
    try:
        return list(nbformat.reads(notebook.decode(), as_version=4).cells)
    except ValueError, AttributeError, nbformat.ValidationError:
        return []


def read_source(assignment: Assignment) -> Any:
    path = assignment.source / assignment.notebook_name
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError) as error:
        raise CourseError(f"{assignment.course.shown(path)} cannot be read: {error}") from None


def marks_of(cell: Any) -> Any:
    return cell.metadata.get("nbgrader", {})


def insert_solutions(notebook: Any, assignment: Assignment) -> list[str]:
    """Returns the problems. Each cell is left fit for nbgrader, so that the rest can be found."""
    problems, config = [], assignment.course.nbgrader_config.ClearSolutions
    markers = [
        config.get(f"{end}_solution_delimeter", f"{end.upper()} SOLUTION")
        for end in ("begin", "end")
    ]
    for cell in notebook.cells:
        if not marks_of(cell).get("solution") or marks_of(cell).get("grade"):
            continue
        exercise = marks_of(cell)["grade_id"]
        path, place = assignment.solutions / f"{exercise}.py", _place(assignment, exercise)
        try:
            solution = assignment.solution_text(exercise).rstrip("\n")
        except (CourseError, UnicodeDecodeError) as error:
            problems.append(f"{place}: {error}")
            cell.source = ""
            continue
        generated = cell.metadata.get("generated_from_solution")
        if cell.source.strip() and cell.source != solution and generated != digest(cell.source):
            problems.append(
                f"{place}: The answer cell {exercise!r} was edited in the notebook, but it is "
                f"generated from {assignment.course.shown(path)}. Move your edit there, and empty "
                "the cell."
            )
        for line, cause in list(_unpaired_markers(solution, *markers)):
            problems.append(f"{assignment.course.shown(path)}:{line}: {cause}")
            solution = solution.replace(markers[0], "").replace(markers[1], "")
        cell.source, cell.metadata["generated_from_solution"] = solution, digest(solution)
    return problems


def _unpaired_markers(solution: str, begin: str, end: str) -> Iterator[tuple[int, str]]:
    opened, unended = 0, f"This {begin} has no {end}."
    for number, line in enumerate(solution.split("\n"), 1):
        if begin in line:
            if opened:
                yield opened, unended
            opened = number
        elif end in line:
            if not opened:
                yield number, f"This {end} has no {begin}, so students would get what is above it."
            opened = 0
    if opened:
        yield opened, unended


def _place(assignment: Assignment, cell: str) -> str:
    return f"{assignment.course.shown(assignment.source / assignment.notebook_name)}, cell {cell!r}"


def insert_rubric(notebook: Any, outline: Outline, assignment: Assignment, handout: bytes) -> None:
    cells = {marks_of(cell).get("grade_id"): cell for cell in notebook.cells}
    for exercise, worth in outline.points.items():
        marks_of(cells[check_id(exercise)])["points"] = worth
    if not (cell := cells.get(RUBRIC_ID)):
        return
    generated, last = rubric_markdown(outline), cell.metadata.get(_PARAGRAPHS)
    if last is None:  # An older kit kept no digests, and released nothing but its own text.
        released = (
            each for each in cells_of(handout) if marks_of(each).get("grade_id") == RUBRIC_ID
        )
        last = " ".join(paragraph_digests(next(released, cell).source))
    try:
        cell.source = updated_rubric(cell.source, last.split(), generated)
    except Reworded as new_text:
        problem = (
            f"{_place(assignment, RUBRIC_ID)}: The rubric has changed where you reworded it. Paste "
            f"in the text below, build, and then reword it again. Or empty the cell.\n\n{new_text}"
        )
        raise Problems(assignment.name, [problem]) from None
    cell.metadata[_PARAGRAPHS] = " ".join(paragraph_digests(generated))
