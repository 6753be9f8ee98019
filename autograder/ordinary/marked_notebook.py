"""A restored notebook with this run's outputs, for markers.

The formgrader sanitises nothing, so students' text is escaped, and only plain text and raster
images are kept of the outputs.
"""

from typing import Any

import msgspec

from autograder.grading.formgrader_notebook import as_text, printed, shown_passages
from autograder.intake.ordinary.restore import Entry
from autograder.intake.ordinary.template import Kind, Template
from autograder.intake.size_limits import Room
from autograder.intake.written.passages import Passage
from autograder.ordinary.execute import Outcome, Outcomes

Json = dict[str, Any]


def build(template: Template, entries: list[Entry], outcomes: Outcomes, notes: list[str]) -> bytes:
    cells, room = [as_text("\n".join(["Notes from the grader:", *notes]))] * bool(notes), Room()
    for index, entry in enumerate(entries):
        cell = dict(entry.slot.raw) if entry.slot else {"metadata": {}}
        if entry.cell.kind == "code":
            outputs = _outputs(outcomes[index], room) if index in outcomes else []
            cell.pop("attachments", None)
            cell |= {"cell_type": "code", "source": entry.cell.source, "outputs": outputs}
            cell["execution_count"] = None
        elif entry.kind.is_instructors:
            cell["source"] = entry.cell.source
        elif entry.is_work or entry.slot is None:
            kept = cell["metadata"] if entry.kind is not Kind.PLAIN else {}
            passage = Passage("", entry.cell.source, entry.cell.pictures)
            text = shown_passages([passage]) if entry.cell.source or entry.cell.pictures else ""
            cell = {"cell_type": "markdown", "metadata": kept, "source": text}
        cells.append(cell)
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    version = {"nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(template.document | version | {"cells": cells})


def _outputs(outcome: Outcome, room: Room) -> list[Json]:
    outputs, reply = [], outcome.reply
    for shown in reply.shown:
        if not room.for_output(shown.text, shown.png):
            outputs.append(printed("[output cut]"))
            break
        if shown.kind in ("stdout", "stderr"):
            outputs.append(printed(shown.text) | {"name": shown.kind})
        else:
            data = {"image/png": shown.png} if shown.png else {"text/plain": shown.text}
            outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
    if error := reply.raised:
        message = "The cell never ends." if reply.is_endless else error.message
        lines = [f"----> {error.code}"] * bool(error.code) + [f"{error.kind}: {message}"]
        outputs.append(
            {"output_type": "error", "ename": error.kind, "evalue": message, "traceback": lines}
        )
    return outputs
