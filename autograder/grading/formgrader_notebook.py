"""Rebuilds a submission as nbgrader expects it: the released cells, the student's work, the scores.

The formgrader shows this notebook with the instructor's rights, and sanitises nothing. So students'
text is rendered here, and only plain text and raster images are kept of their outputs.
"""

from typing import Any

import msgspec

from autograder.cells import Role, answer_id
from autograder.intake.answers import Answers, Code
from autograder.intake.handout import Handout
from autograder.intake.notebook import Cell, name_of
from autograder.intake.written.passages import Passage
from autograder.intake.written.presence import places
from autograder.rendering.shown_text import ELSEWHERE, aside, rendered, verbatim
from autograder.results import ExerciseResult, Result

Json = dict[str, Any]
_SHOWN_CHARACTERS = 300_000
"""Of the text at one question, and of that in each section at the end."""
_VERDICT_CHARACTERS = 4000
_NOT_FOUND = aside("No answer was found here. Look at the file in submitted/.")


def build(
    handout: Handout, answers: Answers | None, result: Result, points: dict[str, float]
) -> bytes:
    answers = answers or Answers("")
    shown = {name: _main_cell(name, answers, handout) for name in handout.stubs}
    cells = [as_text("Notes from the grader:\n" + "\n".join(result.notes))] if result.notes else []
    for given, raw in zip(handout.cells, handout.document["cells"], strict=True):
        key, cell = given.grade_id, dict(raw)
        exercise = answer_id(key)
        if key in handout.stubs:
            for code in shown[key]:
                cell |= {"source": code.cell.source, "outputs": _outputs(code.cell)}
        elif key in handout.written:
            if answers.written.get(key) != "":
                cell["source"] = _written(key, answers.passages)
        elif exercise in points:
            marks = raw["metadata"]["nbgrader"] | {"points": points[exercise]}
            cell["metadata"] = raw["metadata"] | {"nbgrader": marks}
            cell["outputs"] = _score_outputs(result.exercises.get(exercise))
        elif key in answers.given_outputs and given.kind == "code":
            cell["outputs"] = _outputs(answers.given_outputs[key])
        cells.append(cell)
    if loose := [passage for passage in answers.passages if not passage.certain]:
        cells += [_markdown(f"## {ELSEWHERE}"), _markdown(shown_passages(loose))]
    placed = [code for group in shown.values() for code in group]
    others = [_as_code(code.cell) for code in answers.code if code not in placed]
    if answers.remarks:
        others.append(
            _markdown(shown_passages([Passage("", cell.source) for cell in answers.remarks]))
        )
    if others:
        cells += [_markdown("## The submission's other cells"), *others]
    for number, cell in enumerate(cells):
        cell.setdefault("id", f"added-{number}")
    return msgspec.json.encode(handout.document | {"cells": cells})


def _main_cell(exercise: str, answers: Answers, handout: Handout) -> list[Code]:
    """The last cell that defines the exercise, and a stub only for want of any other."""
    cells = [code for code in answers.code if exercise in code.exercises]
    work = [code for code in cells if code.role != Role.STUB]
    defining = [code for code in work if exercise in handout.exercises_in(code.cell.source)]
    return (defining or work or cells)[-1:]


def _written(key: str, passages: list[Passage]) -> str:
    own = [passage for passage in passages if passage.question == key]
    loose = places(p for p in passages if not p.certain and not (own and p.question))
    if not loose:
        return shown_passages(own) or _NOT_FOUND
    lead = "There may be more in" if own else "No answer was found here. It may be in"
    pointer = aside(f"{lead} {loose}. See “{ELSEWHERE}”, at the end of this page.")
    return f"{shown_passages(own)}\n\n{pointer}".lstrip()


def shown_passages(passages: list[Passage]) -> str:
    parts, room = [], _SHOWN_CHARACTERS
    for passage in passages:
        text, pictures = passage.text, [(name_of(x), x) for x in passage.pictures if x]
        if passage.where:
            parts.append(aside(f"From {passage.where}:"))
        if text or pictures:  # Text from elsewhere may be comments or a plain file.
            parts.append(rendered(text[:room], pictures, breaks=bool(passage.where)))
        room -= len(text) + len(passage.where)
        if room < 0 or not all(passage.pictures) or not (text or passage.pictures):
            parts.append(aside("Not all of it can be shown here. Open the file in submitted/."))
        if room < 0:
            break
    return "\n\n".join(parts)


def _markdown(source: str) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def as_text(text: str) -> Json:
    return _markdown(verbatim(text))


def _as_code(cell: Cell) -> Json:
    shape: Json = {"cell_type": "code", "execution_count": None, "metadata": {}}
    return shape | {"source": cell.source, "outputs": _outputs(cell)}


def printed(text: str) -> Json:
    return {"output_type": "stream", "name": "stdout", "text": text}


def _outputs(cell: Cell) -> list[Json]:
    plot: Json = {"output_type": "display_data", "metadata": {}}
    return [
        plot | {"data": {"image/png": output.png}} if output.png else printed(output.text)
        for output in cell.outputs
    ]


def _score_outputs(exercise: ExerciseResult | None) -> list[Json]:
    """Always an explicit score: to nbgrader, a test cell with no result means full marks."""
    lines = exercise.lines if exercise else []
    text = [f"{line.score:g}/{line.max_score:g}  {line.title}" for line in lines]
    for fault in exercise.faults if exercise else []:
        text += [f"\n{mistake.says}" for mistake in fault.mistakes] or [f"\n{fault.message}"]
        text += [f"At {slip.place}: {slip.code}" for slip in fault.slips]
    score = {"text/plain": repr(float(exercise.score if exercise else 0))}
    result: Json = {"output_type": "execute_result", "execution_count": None, "metadata": {}}
    return [
        printed("\n".join(text)[:_VERDICT_CHARACTERS] or "Not graded."),
        result | {"data": score},
    ]
