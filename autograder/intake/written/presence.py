"""Finds the written answers, and decides whether each is found, doubtful or blank.

An answer is in its own place if it is in the cell with its id, or in the text that follows the
question. Only a blank answer gets an automatic 0.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum

from autograder.files import digest
from autograder.intake.handout import Handout, line_key
from autograder.intake.notebook import Cell
from autograder.intake.size_limits import MAX_CELLS
from autograder.intake.written.passages import Passage, sections


class Presence(Enum):
    FOUND = "found"
    DOUBTFUL = "doubtful"
    """There is text that may be the answer, or the answer's place is gone."""
    BLANK = "blank"


def state(key: str, in_place: dict[str, str], passages: list[Passage]) -> Presence:
    if in_place.get(key) or any(passage.question == key for passage in passages):
        return Presence.FOUND
    if key in in_place and all(passage.certain for passage in passages):
        return Presence.BLANK
    return Presence.DOUBTFUL


def placed(in_place: dict[str, str], passages: list[Passage], handout: Handout) -> list[Passage]:
    """The passages that count, with each labelled section also put to its question."""
    found = list(passages)
    for passage in passages[:MAX_CELLS]:
        if not passage.where:  # A list in an answer may look like labels.
            passage = replace(passage, where=f"the answer to {passage.question}", spare=True)
        found += sections(passage, handout)
    return [each for each in found if not (each.spare and in_place.get(each.question or ""))]


def places(passages: Iterable[Passage]) -> str:
    names = list(dict.fromkeys(passage.where for passage in passages if passage.where))
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")


def identity(key: str, passages: list[Passage]) -> str:
    """The text by which a mark is tied to a found answer."""
    own = (passage for passage in passages if passage.question == key)
    return "\n\n".join(part for p in own for part in (p.text or p.where, *map(digest, p.pictures)))


def in_notebook(cells: list[Cell], handout: Handout) -> dict[str, list[Cell]]:
    """The cells of each answer that can be found. Text cells added right below it belong to it."""
    answers: dict[str, list[Cell]] = {}
    follows = {question.grade_id: key for key, question in handout.questions.items()}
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
    keys, answers = [line_key(line) for line in lines], {}
    for answer_id, question, following in _surroundings(handout):
        asked = line_key(question.source.strip().rpartition("\n")[2])
        ends = line_key(following.source.strip().partition("\n")[0]) if following else None
        if asked in keys:
            first = keys.index(asked) + 1
            end = keys.index(ends, first) if ends in keys[first:] else len(keys)
            answers[answer_id] = "\n".join(lines[first:end]).strip()
    return answers


def _surroundings(handout: Handout) -> list[tuple[str, Cell, Cell | None]]:
    cells = handout.cells
    return [
        (cell.grade_id, before, after)
        for before, cell, after in zip(cells, cells[1:], [*cells[2:], None], strict=False)
        if cell.grade_id in handout.written
    ]
