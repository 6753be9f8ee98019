"""An assignment's manually graded cells, each with what the marker sees beside the answers."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from autograder.adaptation.notebook import Adapted
from autograder.course.autograded import Cell, nbgrader_fields, read_cells
from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.marked_cells import marked_cells
from autograder.layout import MARKING_GUIDE, Assignment
from autograder.marking.guide import Guide, read_guides
from autograder.marking.notebooks import position
from autograder.rendering.markdown import markdown_html
from autograder.rendering.notebook_cell import cell_html, joined

_SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.M)


@dataclass
class Question:
    name: str
    """The cell's id, after its notebook's name if the questions are in several."""
    cell: Any
    """Its row in the gradebook."""
    guide: Guide

    def notebook_in(self, folder: Path) -> Path:
        return folder / f"{self.cell.notebook}.ipynb"


def read_questions(assignment: Assignment, book: Book) -> dict[str, Question]:
    """In the order of the notebooks."""
    cells, guides = marked_cells(book), read_guides(assignment)
    source = cache(lambda notebook: read_cells(assignment.source / f"{notebook}.ipynb"))
    cells.sort(key=lambda cell: (cell.notebook, position(source(cell.notebook), cell.name) or 0))
    several = len({cell.notebook for cell in cells}) > 1
    named = {f"{cell.notebook}/{cell.name}" if several else cell.name: cell for cell in cells}
    return {name: Question(name, cell, guides.get(name, Guide())) for name, cell in named.items()}


def find_question(questions: dict[str, Question], name: str) -> Question:
    if name not in questions:
        known = ", ".join(questions) or "none"
        raise CourseError(f"There is no question {name!r}. The questions are: {known}.")
    return questions[name]


def stray_guides(assignment: Assignment, questions: dict[str, Question]) -> list[str]:
    """Warnings about guides that no marker would see."""
    path = assignment.course.shown(assignment.solutions / MARKING_GUIDE)
    strays = (name for name, guide in read_guides(assignment).items() if guide != Guide())
    known = set(questions)
    if assignment.settings.skip:
        known.update(Adapted.of(json.loads(assignment.handout_bytes())).dropped)
    return [f"{path} has `# {name}`, which is no question." for name in strays if name not in known]


def reference_html(assignment: Assignment, question: Question) -> dict[str, str]:
    """The question, its model answer and its guide."""
    path = question.notebook_in(assignment.source)
    cells, wording = read_cells(path), assignment.wording
    cells = [
        cell | {"source": wording.text(path.name, joined(cell.get("source")))} for cell in cells
    ]
    asked, model = _asked_and_model(cells, position(cells, question.cell.name))
    return {
        "asked": asked,
        "model": markdown_html(question.guide.model) or model,
        "advice": markdown_html(question.guide.advice),
    }


def _asked_and_model(cells: list[Cell], at: int | None) -> tuple[str, str]:
    if at is None:
        return "", ""
    if nbgrader_fields(cells[at]).get("task"):
        return cell_html(cells[at]), ""
    model = cells[at] | {"source": _SOLUTION_MARKER.sub("", joined(cells[at].get("source")))}
    above = [cell for cell in cells[:at] if cell.get("cell_type") == "markdown"]
    asking = [cell for cell in above if not nbgrader_fields(cell).get("solution")]
    return "".join(map(cell_html, asking[-1:])), cell_html(model)
