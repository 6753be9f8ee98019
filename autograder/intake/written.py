"""Finds the written answers: by the cell's id, or else as the text that follows the question."""

import re

from autograder.intake.handout import Handout, squeeze
from autograder.intake.notebook import Cell


def in_notebook(cells: list[Cell], handout: Handout) -> dict[str, list[Cell]]:
    """The cells of each answer that can be found. Text cells added right below it belong to it."""
    answers: dict[str, list[Cell]] = {}
    follows = {question.grade_id: key for key, question, _ in _surroundings(handout)}
    current = None
    for cell in cells:
        origin = handout.origin(cell)
        if origin and origin.grade_id in handout.written:
            current = origin.grade_id
        elif origin or cell.kind == "code":
            current = follows.get(origin.grade_id) if origin else None
            if origin and current and (below := _typed_below(cell, origin)):
                answers.setdefault(current, []).append(Cell("markdown", below))
            continue
        if current:
            answers.setdefault(current, []).append(cell)
    return answers


def _typed_below(cell: Cell, question: Cell) -> str:
    """Some editors ignore locks, and let a student answer inside the question's own cell."""
    return cell.source.partition(question.source.strip().rpartition("\n")[2])[2].strip()


def in_lines(lines: list[str], handout: Handout) -> dict[str, str]:
    """The answers in running text, each between its question and the handout's next cell."""
    keys, answers = [_key(line) for line in lines], {}
    for answer_id, question, following in _surroundings(handout):
        asked = _key(question.source.strip().rpartition("\n")[2])
        ends = _key(following.source.strip().partition("\n")[0]) if following else None
        if asked in keys:
            first = keys.index(asked) + 1
            end = keys.index(ends, first) if ends in keys[first:] else len(keys)
            answers[answer_id] = "\n".join(lines[first:end]).strip()
    return answers


def _key(line: str) -> str:
    return re.sub(r"^#+", "", squeeze(line))


def _surroundings(handout: Handout) -> list[tuple[str, Cell, Cell | None]]:
    cells = handout.cells
    return [
        (cell.grade_id, before, after)
        for before, cell, after in zip(cells, cells[1:], [*cells[2:], None], strict=False)
        if cell.grade_id in handout.written
    ]
