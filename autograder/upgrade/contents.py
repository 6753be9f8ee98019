"""What a person wrote in a file, apart from what editors, Git, Jupyter and `build` do to it."""

import codecs
import json
from typing import Any

from autograder.cells import RUBRIC_ID, is_check

Cell = dict[str, Any]
_NOTED_BY_BUILD = "generated_"
"""How the keys begin that `build` puts into a cell's metadata."""


def is_binary(content: bytes) -> bool:
    return b"\0" in content


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def lines_of(content: bytes) -> list[bytes]:
    return content.removeprefix(codecs.BOM_UTF8).splitlines()


def read_cells(content: bytes) -> list[Cell]:
    """Each has its source as one string. Raises ValueError if this is no notebook."""
    try:
        return [
            cell | {"source": "".join(cell["source"]), "metadata": dict(cell["metadata"])}
            for cell in json.loads(content)["cells"]
        ]
    except (LookupError, TypeError) as error:
        raise ValueError(f"it is not a notebook ({error})") from None


def marks_of(cell: Cell) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))


def less_generated(cell: Cell) -> Cell:
    """Without its outputs, and without the answer, points or rubric that `build` puts in."""
    marks, metadata = marks_of(cell), cell["metadata"]
    metadata = {key: metadata[key] for key in metadata if not key.startswith(_NOTED_BY_BUILD)}
    name = marks.get("grade_id", "")
    if is_check(name):
        metadata["nbgrader"] = marks | {"points": 0}
    is_generated = name == RUBRIC_ID or (marks.get("solution") and not marks.get("grade"))
    cell = cell | {"metadata": metadata, "source": "" if is_generated else cell["source"]}
    return without_outputs(cell)


def without_outputs(cell: Cell) -> Cell:
    rest = {key: cell[key] for key in cell if key not in ("outputs", "execution_count")}
    return rest | ({"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {})


def is_same(path: str, one: bytes | None, other: bytes | None) -> bool:
    """None stands for a file that is not there."""
    if one is None or other is None or one == other or is_binary(one):
        return one == other
    if not is_notebook(path):
        return lines_of(one) == lines_of(other)
    try:
        return _as_written(one) == _as_written(other)
    except ValueError:
        return False


def _as_written(notebook: bytes) -> object:
    return list(map(less_generated, read_cells(notebook))), json.loads(notebook).get("metadata")
