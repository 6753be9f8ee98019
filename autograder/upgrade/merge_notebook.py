"""The three-way merge of a notebook, cell by cell."""

import json
from collections.abc import Collection
from typing import Any

from autograder.upgrade.conflicts import FileMerge
from autograder.upgrade.contents import (
    Cell,
    less_generated,
    marks_of,
    read_cells,
    without_outputs,
)
from autograder.upgrade.merge_text import merge_lines, saved_like

Cells = dict[str, Cell]
_ANSWER_DIGEST = "generated_from_solution"
_CELL_IDS_SINCE_MINOR = 5


def merge_notebook(merge: FileMerge, old: bytes, own: bytes, new: bytes) -> bytes:
    """What `build` generates is not merged: it is the instructor's until the next build."""
    olds = by_name(read_cells(old) if old else [])
    news = by_name(read_cells(new), olds)
    owns = by_name(read_cells(own), olds | news)
    for name in olds.keys() & owns.keys() & news.keys():
        owns[name] = _with_latest_answer(olds[name], owns[name], news[name])
    olds, news = ({name: less_generated(side[name]) for name in side} for side in (olds, news))
    cells = {
        name: cell
        for name in owns | news
        if (cell := _merge_cell(merge, name, olds.get(name), owns.get(name), news.get(name)))
    }
    notebook = json.loads(own)
    # Jupyter rewrites this, so a dispute there is not the instructor's: their side stands.
    metadata = (json.loads(side or b"{}").get("metadata", {}) for side in (old, own, new))
    notebook["metadata"] = _merge_fields(FileMerge(merge.path, "own"), "", *metadata)
    if notebook.get("nbformat_minor", 0) < _CELL_IDS_SINCE_MINOR:
        cells = {name: {k: v for k, v in cell.items() if k != "id"} for name, cell in cells.items()}
    notebook["cells"] = [
        cells[name] | {"source": cells[name]["source"].splitlines(keepends=True)}
        for name in _merge_order(merge, olds, owns, news)
        if name in cells
    ]
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return saved_like(own, text.encode(errors="backslashreplace"))


def by_name(cells: list[Cell], known: Collection[str] = ()) -> Cells:
    """A cell is found again by nbgrader's id or by Jupyter's, since editors drop either one."""
    named: Cells = {}
    for cell in cells:
        ids = [each for each in (marks_of(cell).get("grade_id"), cell.get("id")) if each]
        name = next((each for each in ids if each in known), ids[0] if ids else "unnamed")
        while name in named:
            name += "'"
        named[name] = cell
    return named


def _with_latest_answer(old: Cell, own: Cell, new: Cell) -> Cell:
    """`build` takes what differs between this cell and its solution for the instructor's edit."""
    digest = new["metadata"].get(_ANSWER_DIGEST)
    if digest and own["source"] == old["source"] != new["source"]:
        metadata = own["metadata"] | {_ANSWER_DIGEST: digest}
        return without_outputs(own | {"source": new["source"], "metadata": metadata})
    return own


def _merge_cell(
    merge: FileMerge, name: str, old: Cell | None, own: Cell | None, new: Cell | None
) -> Cell | None:
    place = f"cell {name}"
    if own is None:
        if old and new and _essence(old) != _essence(new):
            merge.notes.append(f"the kit changed {place}, which you removed. It stays out.")
        return None if old else new
    if new is None:
        if old is None or _essence(old) == _essence(own):
            return None if old else own
        return merge.settle(place, own, None, (own["source"], "(removed)"))
    old = old or {"cell_type": None, "source": "", "metadata": {}}
    before, ours, theirs = (
        side["source"].encode(errors="replace").splitlines() for side in (old, own, new)
    )
    lines = merge_lines(merge, f"{place}, ", before, ours, theirs)
    cell: Cell = own | _merge_fields(merge, place, *map(_described, (old, own, new)))
    if lines != ours or cell["cell_type"] != own["cell_type"]:
        cell = without_outputs(cell | {"source": b"\n".join(lines).decode()})
    return cell


def _essence(cell: Cell) -> object:
    """Equal for two cells unless a person has edited one, whatever an editor noted in them."""
    cell = less_generated(cell)
    marks = {
        key: value
        for key, value in marks_of(cell).items()
        if value and key not in ("checksum", "cell_type", "schema_version")
    }
    pictures = cell.get("attachments") or None
    return cell["cell_type"], cell["source"].rstrip().splitlines(), marks, pictures


def _described(cell: Cell) -> dict[str, Any]:
    return {key: cell[key] for key in ("cell_type", "metadata", "attachments") if key in cell}


def _merge_fields(merge: FileMerge, place: str, old: Any, own: Any, new: Any) -> Any:
    if not (isinstance(own, dict) and isinstance(new, dict)):
        return merge.pick(place, old, own, new)
    old = old if isinstance(old, dict) else {}
    fields = {
        key: _merge_fields(merge, f"{place}, {key}", old.get(key), own.get(key), new.get(key))
        for key in own | new
    }
    return {key: value for key, value in fields.items() if value is not None}


def _merge_order(merge: FileMerge, old: Cells, own: Cells, new: Cells) -> list[str]:
    """The order of the side that moved cells. The other's additions follow what they followed."""
    common = old.keys() & own.keys() & new.keys()
    before, ours, theirs = (" ".join(n for n in side if n in common) for side in (old, own, new))
    is_ours = merge.pick("the order of the cells", before, ours, theirs) == ours
    order, other = (list(own), new) if is_ours else (list(new), own)
    position = 0
    for name in other:
        if name not in order:
            # What each side added at one place stays together.
            while position < len(order) and order[position] not in other.keys() | old.keys():
                position += 1
            order.insert(position, name)
        position = order.index(name) + 1
    return order
