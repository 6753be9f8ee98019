"""Sorts one file's content into code to run and written answers, and notes what was repaired."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath
from typing import BinaryIO

from autograder.cells import Role, is_check
from autograder.files import Files
from autograder.intake import script
from autograder.intake.handout import Handout
from autograder.intake.loader import without_loader
from autograder.intake.notebook import (
    Cell,
    check_length,
    has_conflict_markers,
    read_notebook,
    read_text_file,
    squeeze,
    text_of,
)
from autograder.intake.size_limits import MAX_CELLS, MAX_SOURCE_CHARACTERS, Room
from autograder.intake.written import passages, presence, prose
from autograder.intake.written.passages import Passage

_DEFINES = re.compile(r"^(?:class|def|import|from) ", re.M)


@dataclass
class Code:
    cell: Cell
    label: str
    role: Role
    exercises: list[str]

    @property
    def number(self) -> int | None:
        """Its place among the notebook's cells, from 1. None for a script."""
        number = self.label.removeprefix("cell ")
        return int(number) if self.role != Role.SCRIPT and number.isdecimal() else None


@dataclass
class Answers:
    file: str
    code: list[Code] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """A found answer has its text, a blank one the empty string, and a doubtful one no entry."""
    passages: list[Passage] = field(default_factory=list)
    """All that the marker of the written answers should see."""
    remarks: list[Cell] = field(default_factory=list)
    """The student's other text cells."""
    given_outputs: dict[str, Cell] = field(default_factory=dict)
    helpers: Files = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    characters: int = 0

    @property
    def attempted(self) -> set[str]:
        return {name for code in self.code if code.role != Role.STUB for name in code.exercises}

    @property
    def has_work(self) -> bool:
        return bool(self.attempted)

    def has_work_on(self, exercise: str, handout: Handout) -> bool:
        """Whether any code for the exercise is the student's own, rather than its stub."""
        for code in self.code:
            if exercise in code.exercises and code.role != Role.STUB:
                stubs = handout.stub_code.are_stubs(code.cell.source, handout.names[exercise])
                if not all(stubs) or (not stubs and code.role != Role.SCRIPT):
                    return True
        return False

    @property
    def is_this_assignment(self) -> bool:
        return bool(self.written or any(code.exercises for code in self.code))


def from_script(name: str, stream: BinaryIO, handout: Handout, room: Room) -> Answers:
    content = read_text_file(name, stream, 4 * MAX_SOURCE_CHARACTERS + 4)
    text = text_of((without_loader(content, b"\n") or content).decode(errors="replace"))
    check_length(name, len(text))
    answers = Answers(name, characters=len(text))
    mended, source = script.read(name, text, handout, answers.notes)
    exercises = handout.exercises_in(text + source) or _imported_exercises(source, handout)
    answers.code = [Code(Cell("code", source), PurePosixPath(name).name, Role.SCRIPT, exercises)]
    _set_written(answers, presence.in_lines(script.prose(text), handout), {}, handout)
    if answers.written:
        answers.passages += islice(passages.in_export(mended, answers.written, handout), MAX_CELLS)
    elif words := prose.in_code(mended, is_exercise=bool(_DEFINES.search(mended))):
        answers.passages.append(Passage("the comments", words))
    answers.notes += _conflicts({name: text})
    return answers


def from_notebook(name: str, stream: BinaryIO, handout: Handout, room: Room) -> Answers:
    cells = read_notebook(name, stream, room)
    answers = Answers(
        name, characters=sum(len(c.source) + len(c.grade_id) + len(c.cell_id) for c in cells)
    )
    cells, marked = _without_skipped(cells, handout)
    found = presence.in_notebook(marked, handout)
    in_answers = {id(cell) for group in found.values() for cell in group}
    others = [cell for cell in cells if id(cell) not in in_answers and cell.source.strip()]
    answered = {
        exercise
        for cell in others
        if cell.kind == "code"
        and not _locked(cell, handout)
        and not handout.is_untouched_stub(cell)
        for exercise in handout.exercises_in(cell.source)
    }
    numbers = {id(cell): number for number, cell in enumerate(cells, start=1)}
    texts = {key: _joined(group, handout.written[key]) for key, group in found.items()}
    pictures = {key: [x for cell in group for x in cell.pictures] for key, group in found.items()}
    _set_written(answers, texts, pictures, handout)
    for passage in passages.in_notebook(marked, in_answers, handout):
        if passage.pictures or passage.text != answers.written.get(passage.question or ""):
            answers.passages.append(passage)
    shown = {passage.where for passage in answers.passages}
    for cell in others:
        label = f"cell {numbers[id(cell)]}"
        if cell.kind == "code" or label not in shown or handout.exercises_in(cell.source):
            _sort_cell(cell, label, answers, answered, handout)
    _drop_overriding_stubs(answers, handout)
    answers.notes += _damage(cells, answers, handout)
    answers.notes += _conflicts({code.label: code.cell.source for code in answers.code})
    return answers


def _without_skipped(cells: list[Cell], handout: Handout) -> tuple[list[Cell], list[Cell]]:
    """Work that began before `skip` was set has more cells, which are blanked. A skipped exercise
    is blank only in the second list, which is for the marker: other answers may build on it."""
    adapted = handout.adapted
    cells = [
        Cell(c.kind, "") if adapted.has_dropped((c.grade_id, c.cell_id), c.source) else c
        for c in cells
    ]
    return cells, [
        Cell(c.kind, "") if (c.grade_id or c.cell_id) in adapted.dropped else c for c in cells
    ]


def _drop_overriding_stubs(answers: Answers, handout: Handout) -> None:
    """From cells that hold something else too. A cell that is all stub is told by its role."""
    own = [code for code in answers.code if code.role == Role.OWN]
    if any(handout.stub_code.may_be_in(code.cell.source) for code in own):
        defined: set[str] = set()
        for code in own:
            source = handout.stub_code.without_overriding(code.cell.source, defined)
            if source != code.cell.source:
                code.cell = replace(code.cell, source=source)
                answers.notes.append(f"Ignored an untouched stub in {code.label}.")
            defined |= handout.stub_code.defined_in(source)


def _conflicts(sources: dict[str, str]) -> list[str]:
    labels = [label for label, source in sources.items() if has_conflict_markers(source)]
    return [f"Git conflict markers (<<<<<<<) are left in {', '.join(labels)}."] if labels else []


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
    if (mended := prose.commented_out(source)) != source:
        cell = replace(cell, source=mended)
    if handout.is_untouched_stub(cell):
        role = Role.STUB
    elif _locked(cell, handout) and not only_here:
        role, exercises = Role.LOCKED, []
    else:
        role, exercises = Role.OWN, exercises or _imported_exercises(source, handout)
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


def _set_written(
    answers: Answers, texts: dict[str, str], pictures: dict[str, list[str]], handout: Handout
) -> None:
    for key, text in texts.items():
        answers.written[key] = "" if squeeze(text) == squeeze(handout.written[key].source) else text
        own = [each for each in pictures.get(key, []) if each not in handout.written[key].pictures]
        if answers.written[key] or own:
            answers.passages.append(Passage("", answers.written[key], own, key, certain=True))


def _damage(cells: list[Cell], answers: Answers, handout: Handout) -> list[str]:
    ids = [cell.grade_id for cell in cells if cell.grade_id]
    if not ids:
        return ["The cells have lost their nbgrader metadata; answers were found by content."]
    notes = []
    for exercise in handout.stubs:
        places = [code for code in answers.code if exercise in code.exercises]
        labels = ", ".join(code.label for code in places)
        work = [code.label for code in places if code.role != Role.STUB]
        if len(work) > 1:
            notes.append(f"{exercise} is in several cells ({', '.join(work)}); they ran in order.")
        elif work and len(places) > 1:
            notes.append(f"Graded {exercise} from {work[0]}; its untouched stub does not count.")
        elif exercise not in ids:
            notes.append(
                f"The answer cell of {exercise} is gone; found it in {labels or 'no cell'}."
            )
    edited = any(code.role == Role.LOCKED for code in answers.code)
    checks = [cell.grade_id for cell in handout.given if is_check(cell.grade_id)]
    if edited or any(ids.count(check) != 1 for check in checks):
        notes.append("Locked cells were edited, copied or deleted; the instructor's cells count.")
    return notes
