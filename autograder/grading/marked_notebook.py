"""Rebuilds a submission as nbgrader expects it: the released cells, the student's work, the scores.

The formgrader shows this notebook with the instructor's rights, and sanitises nothing. So students'
text is escaped, and of their saved outputs only plain text and PNG images are kept.
"""

import html
import re
from typing import Any

import msgspec

from autograder.grading.results import ExerciseResult, Result
from autograder.intake.answers import Answers
from autograder.intake.handout import CHECK_SUFFIX, Handout
from autograder.intake.notebook import Cell, text_of

Json = dict[str, Any]
_TEXT_CHARACTERS = 2000
_OUTPUTS_PER_CELL = 6
_IMAGE_CHARACTERS = 500_000
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")
_NOT_FOUND = "*No answer was found here. Look at the file in `submitted/`.*"


def build(
    handout: Handout, answers: Answers | None, result: Result, points: dict[str, float]
) -> bytes:
    answers = answers or Answers("")
    shown = {
        name: [code for code in answers.code if name in code.exercises][-1:]
        for name in handout.stubs
    }
    cells = [_as_text("Notes from the grader:\n" + "\n".join(result.notes))] if result.notes else []
    for given, raw in zip(handout.cells, handout.document["cells"], strict=True):
        key, cell = given.grade_id, dict(raw)
        exercise = key.removesuffix(CHECK_SUFFIX)
        if key in handout.stubs:
            for code in shown[key]:
                cell |= {"source": code.cell.source, "outputs": _outputs(code.cell)}
        elif key in handout.written:
            if answers.written.get(key) != "":
                found = key in answers.written
                cell["source"] = _escaped(answers.written[key]) if found else _NOT_FOUND
        elif exercise in points:
            marks = raw["metadata"]["nbgrader"] | {"points": points[exercise]}
            cell["metadata"] = raw["metadata"] | {"nbgrader": marks}
            cell["outputs"] = _score_outputs(result.exercises.get(exercise))
        elif key in answers.given_outputs and given.kind == "code":
            cell["outputs"] = _outputs(answers.given_outputs[key])
        cells.append(cell)
    placed = [code for group in shown.values() for code in group]
    others = [_as_code(code.cell) for code in answers.code if code not in placed]
    others += [_as_text(remark.source) for remark in answers.remarks]
    if others:
        cells += [_markdown("## The submission's other cells"), *others]
    for number, cell in enumerate(cells):
        cell.setdefault("id", f"added-{number}")
    return msgspec.json.encode(handout.document | {"cells": cells})


def _escaped(text: str) -> str:
    one_line = html.escape(text, quote=False).replace("\n", "&#10;")
    for markup in "$\\":  # nbconvert looks for mathematics before it looks for HTML.
        one_line = one_line.replace(markup, f"&#{ord(markup)};")
    return f'<pre style="white-space: pre-wrap; word-break: normal">{one_line}</pre>'


def unescaped(source: str) -> str:
    """The text that a written answer's cell shows."""
    return html.unescape(re.sub(r"^<pre [^>]*>|</pre>$", "", source))


def _markdown(source: str) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _as_text(text: str) -> Json:
    return _markdown(_escaped(text))


def _as_code(cell: Cell) -> Json:
    shape: Json = {"cell_type": "code", "execution_count": None, "metadata": {}}
    return shape | {"source": cell.source, "outputs": _outputs(cell)}


def _printed(text: str) -> Json:
    cut = "\n[output cut]" if len(text) > _TEXT_CHARACTERS else ""
    return {"output_type": "stream", "name": "stdout", "text": text[:_TEXT_CHARACTERS] + cut}


def _outputs(cell: Cell) -> list[Json]:
    kept = []
    for output in cell.outputs[:_OUTPUTS_PER_CELL]:
        data = output["data"] if isinstance(output.get("data"), dict) else {}
        image = text_of(data.get("image/png"))
        if len(image) <= _IMAGE_CHARACTERS and _BASE64.fullmatch(image):
            kept.append(
                {"output_type": "display_data", "metadata": {}, "data": {"image/png": image}}
            )
        elif text := output.get("text") or data.get("text/plain"):
            kept.append(
                _printed(
                    text_of(text[: _TEXT_CHARACTERS + 1] if isinstance(text, list | str) else "")
                )
            )
    return kept


def _score_outputs(exercise: ExerciseResult | None) -> list[Json]:
    """Always an explicit score: to nbgrader, a test cell with no result means full marks."""
    lines = exercise.lines if exercise else []
    text = [f"{line.score:g}/{line.max_score:g}  {line.title}" for line in lines]
    for fault in exercise.faults if exercise else []:
        text += [f"\n{mistake.says}" for mistake in fault.mistakes] or [f"\n{fault.message}"]
    score = {"text/plain": repr(float(exercise.score if exercise else 0))}
    result: Json = {"output_type": "execute_result", "execution_count": None, "metadata": {}}
    return [_printed("\n".join(text) or "Not graded."), result | {"data": score}]
