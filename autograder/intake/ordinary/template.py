"""A released notebook together with its hidden tests, against which a submission is read."""

import io
import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from autograder.cells import answer_id, ordinary_name
from autograder.errors import CourseError
from autograder.intake.notebook import Cell, read_notebook
from autograder.intake.size_limits import Room
from autograder.layout import Assignment
from autograder.master_cells import MasterCell


class Kind(Enum):
    PLAIN = auto()
    LOCKED = auto()
    SOLUTION = auto()
    """Tests grade it."""
    MANUAL = auto()
    """A person grades it."""
    TASK = auto()
    TEST = auto()

    @property
    def is_answer(self) -> bool:
        return self in (Kind.SOLUTION, Kind.MANUAL)

    @property
    def is_instructors(self) -> bool:
        return self in (Kind.LOCKED, Kind.TASK, Kind.TEST)


@dataclass(eq=False)
class Slot:
    """One cell of the handout."""

    kind: Kind
    name: str
    """Its key in a `Result`."""
    released: Cell
    raw: dict[str, Any]
    master: str
    """Its source with the hidden tests."""
    points: float


class Template:
    def __init__(self, assignment: Assignment, name: str) -> None:
        content, stem = assignment.handout_bytes(name), name.removesuffix(".ipynb")
        self.name, masters = name, assignment.masters.notebooks[stem]
        self.document: dict[str, Any] = json.loads(content)
        raws = self.document["cells"]
        cells = read_notebook(name, io.BytesIO(content), Room()) if raws else []
        prefix = stem if len(assignment.notebook_names) > 1 else None
        self.slots = [
            _slot(cell, raw, masters, prefix) for cell, raw in zip(cells, raws, strict=True)
        ]
        released = {slot.released.grade_id for slot in self.slots if slot.kind is not Kind.PLAIN}
        if odd := released ^ masters.keys():
            raise CourseError(
                f"The released {name} and the gradebook disagree on the cells "
                f"{', '.join(sorted(odd))}. Run `autograder build {assignment.name}`."
            )

    @property
    def language(self) -> str:
        kernel = self.document["metadata"].get("kernelspec", {})
        return str(kernel.get("language", "python")).lower()

    @property
    def kernel(self) -> str:
        return str(self.document["metadata"].get("kernelspec", {}).get("name", "python3"))

    def points(self, *kinds: Kind) -> dict[str, float]:
        return {slot.name: slot.points for slot in self.slots if slot.kind in kinds}


def read_templates(assignment: Assignment) -> list[Template]:
    return [Template(assignment, name) for name in assignment.notebook_names]


def _slot(cell: Cell, raw: Any, masters: dict[str, MasterCell], notebook: str | None) -> Slot:
    marks = raw["metadata"].get("nbgrader", {})
    if marks.get("solution"):
        kind = Kind.MANUAL if marks.get("grade") else Kind.SOLUTION
    elif marks.get("task") or marks.get("grade"):
        kind = Kind.TEST if marks.get("grade") and cell.kind == "code" else Kind.TASK
    else:
        kind = Kind.LOCKED if marks.get("locked") else Kind.PLAIN
    master = masters.get(cell.grade_id, MasterCell(cell.source, None))
    name = answer_id(ordinary_name(notebook, cell.grade_id, kind is Kind.TEST))
    return Slot(kind, name, cell, raw, master.source, master.points or 0.0)
