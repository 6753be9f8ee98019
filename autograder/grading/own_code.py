"""The cells that make up a student's answer to one exercise, and places in them."""

import re
from functools import cached_property

from autograder import repair
from autograder.cells import Role
from autograder.intake.answers import Answers
from autograder.intake.handout import Handout
from autograder.results import MendedCell, Slip

_QUOTED_CHARACTERS = 500


class OwnCode:
    """Cells go by their index in the sandbox's program, in which the setup cell is 0."""

    def __init__(self, exercise: str, answers: Answers, handout: Handout) -> None:
        self._exercise, self._answers, self._handout = exercise, answers, handout
        self._all = dict(enumerate(answers.code, start=1))
        self.cells = [index for index, code in self._all.items() if exercise in code.exercises]

    @property
    def has_work(self) -> bool:
        return self._answers.has_work_on(self._exercise, self._handout)

    @property
    def is_only_variables(self) -> bool:
        names = self._handout.names[self._exercise]
        return bool(names) and names == self._handout.variables[self._exercise]

    @cached_property
    def sources(self) -> dict[int, str]:
        """The answer's cells, and those that define a class or function that it uses."""
        own = {n: code.cell.source for n, code in self._all.items() if code.role != Role.STUB}
        defined = {n: set(re.findall(r"^(?:class|def) +(\w+)", own[n], re.M)) for n in own}
        # Failing its own cells, the answer may be in any other, under another name.
        spare = (n for n in own if self._all[n].role == Role.SCRIPT or not self._all[n].exercises)
        wanted = [n for n in self.cells if n in own] or [n for n in spare if defined[n]]
        for index in wanted:  # The list grows.
            used = set(re.findall(r"\w+", own[index])) - defined[index]
            wanted += [n for n in own if used & defined[n] and n not in wanted]
        return {index: own[index] for index in sorted(wanted)}

    @property
    def neighbours(self) -> repair.Neighbours:
        handout, answered = self._handout, self._answers.attempted
        others = [name for name in handout.stubs if name != self._exercise]
        is_astray = self._exercise not in answered
        return repair.Neighbours(
            [name for other in others for name in handout.names[other]],
            "\n\n".join(handout.stubs[n].source for n in others if is_astray and n not in answered),
        )

    def mended_slip(self, slip: repair.Slip) -> Slip:
        code, most = self._all[slip.cell], _QUOTED_CHARACTERS
        text = code.cell.source.split("\n")[slip.line - 1].strip()[:most]
        return Slip(code.number, slip.line, text, slip.advice, slip.change[:most], slip.group)

    def raising_slips(self, place: tuple[int, int] | None, text: str) -> list[Slip]:
        code = self._all.get(place[0]) if place else None
        return [Slip(code.number, place[1], text)] if code and place else []

    def changed_by(self, found: repair.Repair) -> list[MendedCell]:
        changed = (n for n, source in found.sources.items() if source != self.sources[n])
        return [MendedCell(self._all[n].number, found.sources[n]) for n in changed]
