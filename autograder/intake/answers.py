"""Sorts one file's content into code to run and written answers, and notes what was repaired."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.files import Files
from autograder.intake import script, written
from autograder.intake.handout import CHECK_SUFFIX, Handout, squeeze
from autograder.intake.notebook import Cell, check_length, decode, read_notebook, text_of


@dataclass
class Code:
    cell: Cell
    label: str
    role: str
    """One of the roles of `autograder.sandbox.wire.Cell`."""
    exercises: list[str]


@dataclass
class Answers:
    file: str
    code: list[Code] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """Only the answers that were found. One that was left as released is the empty string."""
    remarks: list[Cell] = field(default_factory=list)
    """The student's other text cells."""
    given_outputs: dict[str, Cell] = field(default_factory=dict)
    helpers: Files = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def attempted(self) -> set[str]:
        return {name for code in self.code if code.role != "stub" for name in code.exercises}

    @property
    def has_work(self) -> bool:
        return bool(self.attempted)

    @property
    def is_this_assignment(self) -> bool:
        return bool(self.written or any(code.exercises for code in self.code))


def from_script(name: str, content: bytes, handout: Handout) -> Answers:
    text = text_of(decode(name, content))
    check_length(name, len(text))
    answers = Answers(name)
    source = script.runnable_code(name, text, handout, answers.notes)
    exercises = handout.exercises_in(text + source) or _imported_exercises(source, handout)
    answers.code = [Code(Cell("code", source), PurePosixPath(name).name, "script", exercises)]
    _set_written(answers, written.in_lines(script.prose(text), handout), handout)
    return answers


def from_notebook(name: str, content: bytes, handout: Handout) -> Answers:
    cells, answers = read_notebook(name, content), Answers(name)
    found = written.in_notebook(cells, handout)
    in_answers = {id(cell) for group in found.values() for cell in group}
    others = [cell for cell in cells if id(cell) not in in_answers and cell.source.strip()]
    answered = {
        exercise
        for cell in others
        if cell.kind == "code"
        and not handout.is_untouched_stub(cell)
        and not _locked(cell, handout)
        for exercise in handout.exercises_in(cell.source)
    }
    numbers = {id(cell): number for number, cell in enumerate(cells, start=1)}
    for cell in others:
        _sort_cell(cell, f"cell {numbers[id(cell)]}", answers, answered, handout)
    texts = {key: _joined(group, handout.written[key]) for key, group in found.items()}
    _set_written(answers, texts, handout)
    answers.notes += _damage(cells, answers, handout)
    return answers


def _locked(cell: Cell, handout: Handout) -> bool:
    origin = handout.origin(cell)
    return origin is not None and origin.grade_id not in handout.stubs


def _sort_cell(
    cell: Cell, label: str, answers: Answers, answered: set[str], handout: Handout
) -> None:
    origin = handout.origin(cell)
    if handout.is_given(cell):
        if origin and cell.outputs:
            answers.given_outputs[origin.grade_id] = cell
        return
    source = cell.source if cell.kind == "code" else _unfenced(cell.source)
    exercises = handout.exercises_in(source)
    if not exercises and origin and origin.grade_id in handout.stubs:
        exercises = [origin.grade_id]
    only_here = bool(set(exercises) - answered)
    if cell.kind != "code":
        # Text that repeats an answer given in code is a draft that the student switched off.
        if not only_here:
            answers.remarks += [] if _locked(cell, handout) else [cell]
            return
        answers.notes.append(f"Read {label} as code: it holds an answer, but was saved as text.")
        cell = Cell("code", source)
    if handout.is_untouched_stub(cell):
        role = "stub"
    elif _locked(cell, handout) and not only_here:
        role, exercises = "locked", []
    else:
        role, exercises = "own", exercises or _imported_exercises(source, handout)
    answers.code.append(Code(cell, label, role, exercises))


def _unfenced(text: str) -> str:
    blocks = re.split(r"(?m)^ *(?:```|~~~).*$", text)[1::2]
    return "\n".join(blocks).lstrip("\n") if blocks else text


def _imported_exercises(source: str, handout: Handout) -> list[str]:
    lines = re.findall(r"^from +(?!sklearn)\S+ +import +(.*)", source, re.M)
    imported = set(re.findall(r"\w+", " ".join(lines)))
    return [exercise for exercise, names in handout.names.items() if imported.intersection(names)]


def _joined(cells: list[Cell], stub: Cell) -> str:
    texts = dict.fromkeys(cell.source.strip() for cell in cells)
    return "\n\n".join(text for text in texts if squeeze(text) != squeeze(stub.source))


def _set_written(answers: Answers, texts: dict[str, str], handout: Handout) -> None:
    for key, text in texts.items():
        answers.written[key] = "" if squeeze(text) == squeeze(handout.written[key].source) else text


def _damage(cells: list[Cell], answers: Answers, handout: Handout) -> list[str]:
    ids = [cell.grade_id for cell in cells if cell.grade_id]
    if not ids:
        return ["The cells have lost their nbgrader metadata; answers were found by content."]
    notes = []
    for exercise in handout.stubs:
        places = [code for code in answers.code if exercise in code.exercises]
        labels = ", ".join(code.label for code in places)
        if len(places) > 1:
            stub_wins = ", and the last is the untouched stub" if places[-1].role == "stub" else ""
            notes.append(
                f"{exercise} is in several cells ({labels}){stub_wins}; they ran in order."
            )
        elif exercise not in ids:
            notes.append(
                f"The answer cell of {exercise} is gone; found it in {labels or 'no cell'}."
            )
    edited = any(code.role == "locked" for code in answers.code)
    checks = [cell.grade_id for cell in handout.given if cell.grade_id.endswith(CHECK_SUFFIX)]
    if edited or any(ids.count(check) != 1 for check in checks):
        notes.append("Locked cells were edited, copied or deleted; the instructor's cells count.")
    return notes
