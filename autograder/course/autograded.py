"""Reads a student's notebooks back from `autograded/`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from autograder.cells import answer_id, ordinary_name
from autograder.layout import Assignment
from autograder.text import printable

Cell = dict[str, Any]


def read_cells(path: Path) -> list[Cell]:
    """Empty if the notebook is missing or damaged."""
    try:
        content = path.read_bytes()
        try:
            document = msgspec.json.decode(content)
        except ValueError:  # Python writes NaN and lone surrogates, which are not JSON.
            document = json.loads(printable(json.dumps(json.loads(content), ensure_ascii=False)))
        return [cell for cell in document["cells"] if isinstance(cell, dict)]
    except OSError, ValueError, LookupError, TypeError:
        return []


def nbgrader_fields(cell: Cell) -> dict[str, Any]:
    metadata = cell.get("metadata")
    fields = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return fields if isinstance(fields, dict) else {}


def autograded_cells(assignment: Assignment, student: str) -> list[Cell]:
    """Those of all the notebooks. Each `grade_id` is the name that results know the cell by."""
    cells, has_several = [], len(assignment.notebook_names) > 1
    for path in (assignment.autograded(student) / name for name in assignment.notebook_names):
        for cell in read_cells(path):
            marks = nbgrader_fields(cell)
            if assignment.is_ordinary and "grade_id" in marks:
                is_test = bool(marks.get("grade")) and not marks.get("solution")
                name = ordinary_name(path.stem if has_several else None, marks["grade_id"], is_test)
                marks["grade_id"] = answer_id(name)
            cells.append(cell)
    return cells
