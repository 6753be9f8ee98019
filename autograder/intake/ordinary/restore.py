"""Matches a student's cells to the handout's, and puts the instructor's cells back."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from autograder.intake.notebook import Cell, has_conflict_markers
from autograder.intake.ordinary.template import Kind, Slot, Template
from autograder.text import named

_DEFINED = re.compile(r"^(?:(?:class|def) +(\w+)|(\w+) *=(?!=))", re.M)
_IMPORT = re.compile(
    r"^(?:lazy )?(?:import [\w., ]+|from [\w.]+ import [\w*, ]+?) *(?:#.*)?$", re.M
)


@dataclass(eq=False)
class Entry:
    """One cell of the restored notebook."""

    cell: Cell
    slot: Slot | None = None
    """None for a cell that the student added."""
    number: int | None = None
    """Its place in the student's notebook, from 1. None if it is not there."""
    is_skipped: bool = False

    @property
    def kind(self) -> Kind:
        return self.slot.kind if self.slot else Kind.PLAIN

    @property
    def runs(self) -> bool:
        has_effect = self.kind is Kind.TEST or bool(self.cell.squeezed)
        return self.cell.kind == "code" and has_effect and not self.is_skipped

    @property
    def is_work(self) -> bool:
        """Whether the student wrote or changed it."""
        if self.slot is None:
            return bool(self.cell.squeezed or self.cell.pictures)
        return not self.kind.is_instructors and _is_changed(self.cell, self.slot)

    @property
    def place(self) -> str:
        return f"cell {self.number}" if self.number else "a cell that was put back"


@dataclass
class Restored:
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)

    def is_blank(self, answer: Entry) -> bool:
        """Whether an answer is as it was handed out, and no other cell could be meant as it."""
        above = Kind.PLAIN
        for entry in self.entries:
            above = entry.kind if entry.slot else above
            # Text below a task or a written answer is meant for that.
            if (
                above not in (Kind.TASK, Kind.MANUAL)
                and entry.cell.kind != "code"
                and entry.is_work
                and not entry.kind.is_answer
            ):
                return False
        at = self.entries.index(answer)
        for side in (self.entries[at + 1 :], reversed(self.entries[:at])):
            for entry in side:
                if entry.is_work and not entry.kind.is_answer:
                    return False
                if entry.slot:
                    break
        return answer.number is not None and not answer.is_work


def restore(cells: list[Cell], template: Template) -> Restored:
    places = _match(cells, template.slots)
    slots = {at: slot for slot, at in places.items()}
    lost, after = defaultdict(list), -1
    for slot in template.slots:
        after = max(after, places.get(slot, -1))
        if slot not in places and slot.kind is not Kind.PLAIN:
            # It goes below all that came before it, and below what the student added there.
            lost[min((at for at in slots if at > after), default=len(cells))].append(slot)
    entries: list[Entry] = []
    for at in range(len(cells) + 1):
        entries += [
            Entry(Cell(slot.released.kind, slot.master), slot, is_skipped=slot.kind.is_answer)
            for slot in lost[at]
        ]
        if at < len(cells) and not cells[at].is_loader:
            entries += _entries(cells[at], slots.get(at), at + 1)
    return Restored(entries, _damage(cells, places, template) + _skip_overriding_stubs(entries))


def _entries(cell: Cell, slot: Slot | None, number: int) -> list[Entry]:
    if slot is None or slot.kind is Kind.PLAIN:
        return [Entry(cell, slot, number)]
    if slot.kind.is_answer:
        return [Entry(replace(cell, kind=slot.released.kind), slot, number)]
    given = Entry(Cell(slot.released.kind, slot.master), slot, number)
    added = [line for line in _IMPORT.findall(cell.source) if line not in slot.master.split("\n")]
    if added and cell.kind == "code":
        return [Entry(Cell("code", "\n".join(added)), None, number), given]
    return [given]


def _is_changed(cell: Cell, slot: Slot) -> bool:
    return cell.squeezed != slot.released.squeezed or cell.pictures != slot.released.pictures


def _match(cells: list[Cell], slots: list[Slot]) -> dict[Slot, int]:
    """By grade id, then by Jupyter's id, then by content, and for an answer by its place."""
    places: dict[Slot, int] = {}
    for key in ("grade_id", "cell_id", "squeezed"):
        free, taken = defaultdict(list), set(places.values())
        for at, cell in enumerate(cells):
            if at not in taken and getattr(cell, key):
                free[getattr(cell, key)].append(at)
        for slot in (slot for slot in slots if slot not in places):
            found = free[getattr(slot.released, key)]
            if key == "squeezed":  # Stubs are alike, so each is looked for in its own place.
                found = [] if slot.kind.is_answer else [n for n in found if n not in taken][:1]
            if found:
                worked = [n for n in found if slot.kind.is_answer and _is_changed(cells[n], slot)]
                places[slot] = (worked or found)[-1]
                taken.add(places[slot])
    for position, slot in enumerate(slots):
        if slot.kind.is_answer and slot not in places:
            first = max((places[s] for s in slots[:position] if s in places), default=-1) + 1
            end = min((at for at in places.values() if at >= first), default=len(cells))
            alike = [at for at in range(first, end) if cells[at].kind == slot.released.kind]
            alike = [at for at in alike if not cells[at].is_loader]
            wanted = defined_names(slot.released.source)
            if found := [at for at in alike if wanted & defined_names(cells[at].source)] or alike:
                places[slot] = found[0]
    return places


def defined_names(source: str) -> set[str]:
    return {definition or variable for definition, variable in _DEFINED.findall(source)}


def _skip_overriding_stubs(entries: list[Entry]) -> list[str]:
    """An untouched stub does not undo the answer in a copy of its cell, or in an added cell."""
    notes, defined, answered = [], set[str](), dict[str, Slot]()
    for entry in (entry for entry in entries if entry.runs):
        twin = answered.get(entry.cell.grade_id)
        stub = entry.slot if entry.kind.is_answer else None if entry.slot else twin
        names = defined_names(entry.cell.source)
        if stub and not _is_changed(entry.cell, stub):
            if twin or (names and names <= defined):
                entry.is_skipped = True
                notes.append(f"Ignored an untouched stub in {entry.place}.")
        elif entry.slot is None:
            defined |= names
        elif stub:
            answered[stub.released.grade_id] = stub
    return notes


def _damage(cells: list[Cell], places: dict[Slot, int], template: Template) -> list[str]:
    marked, notes = [slot for slot in template.slots if slot.kind is not Kind.PLAIN], []
    if marked and not any(cell.grade_id for cell in cells):
        notes.append("The cells have lost their nbgrader metadata; answers were found by content.")
    if any(
        slot.kind.is_instructors
        and (slot not in places or cells[places[slot]].squeezed != slot.released.squeezed)
        for slot in marked
    ):
        notes.append("Locked cells were edited or deleted; the instructor's cells count.")
    if gone := [slot.name for slot in marked if slot.kind.is_answer and slot not in places]:
        notes.append(f"These answer cells are gone: {named(gone)}.")
    if any(has_conflict_markers(cell.source) for cell in cells):
        notes.append("Git conflict markers (<<<<<<<) are left in a cell.")
    return notes
