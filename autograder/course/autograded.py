"""Reads a student's notebooks back from `autograded/`."""

import json
from typing import Any

from autograder.cells import answer_id, ordinary_name
from autograder.layout import Assignment


def autograded_cells(assignment: Assignment, student: str) -> list[dict[str, Any]]:
    """Those of all the notebooks. Each `grade_id` is the name that results know the cell by."""
    cells, has_several = [], len(assignment.notebook_names) > 1
    for path in (assignment.autograded(student) / name for name in assignment.notebook_names):
        for cell in json.loads(path.read_bytes())["cells"] if path.exists() else ():
            marks = cell["metadata"].get("nbgrader", {})
            if assignment.is_ordinary and "grade_id" in marks:
                is_test = marks.get("grade") and not marks.get("solution")
                name = ordinary_name(path.stem if has_several else None, marks["grade_id"], is_test)
                marks["grade_id"] = answer_id(name)
            cells.append(cell)
    return cells
