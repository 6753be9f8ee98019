"""Finds questions in the instructor's notebooks, and answers in those of `autograded/`."""

import re
from dataclasses import dataclass
from itertools import takewhile

import msgspec

from autograder.course.autograded import Cell, nbgrader_fields
from autograder.files import digest
from autograder.rendering import shown_text
from autograder.rendering.notebook_cell import cell_html, joined

_ABSENT = "This answer is not in autograded/. Look at the file in submitted/, or grade again."
_EARLIER_ASIDE = "*No answer was found"
"""As release 0.1.0 wrote it."""


def position(cells: list[Cell], name: str) -> int | None:
    names = (nbgrader_fields(cell).get("grade_id") for cell in cells)
    return next((at for at, found in enumerate(names) if found == name), None)


@dataclass
class Answer:
    cells: list[Cell]
    is_whole: bool = True
    """The cells are all that there is to see, so an answer with equal cells is the same answer."""

    @classmethod
    def find(cls, cells: list[Cell], name: str) -> Answer:
        at = position(cells, name)
        if at is None:
            return cls([{"source": shown_text.aside(_ABSENT)}], is_whole=False)
        if nbgrader_fields(cells[at]).get("task"):  # The work follows, or may be anywhere.
            work = takewhile(lambda cell: not _is_graded(cell), cells[at + 1 :])
            return cls(list(work), is_whole=False)
        source = joined(cells[at].get("source"))
        if cells[at].get("cell_type") == "code":
            return cls([cells[at]])
        if shown_text.ELSEWHERE in source:
            return cls([cells[at], *_elsewhere(cells)], is_whole=False)
        points_away = shown_text.has_aside(source) or source.startswith(_EARLIER_ASIDE)
        has_picture = cells[at].get("attachments") or "![" in source or "<img" in source.lower()
        return cls([cells[at]], is_whole=not (points_away or has_picture))

    @property
    def html(self) -> str:
        return "".join(map(cell_html, self.cells))

    @property
    def words(self) -> str:
        sources = (joined(cell.get("source")) for cell in self.cells)
        return "\n".join(
            shown_text.as_typed(s) if shown_text.is_shown_text(s) else s for s in sources
        )

    @property
    def digest(self) -> str:
        """Of what was typed and pasted. Running the cells again does not change it."""
        typed = [(joined(cell.get("source")), cell.get("attachments")) for cell in self.cells]
        return digest(msgspec.json.encode(typed, order="sorted"))

    @property
    def likeness(self) -> str | None:
        """Equal for answers that differ at most in the number of spaces between words."""
        if not self.is_whole:
            return None
        cell, source = self.cells[0], joined(self.cells[0].get("source")).rstrip()
        if cell.get("cell_type") == "code":
            return digest(source, cell_html(cell | {"source": ""}))
        return digest(re.sub(r"(?<=\S) +", " ", source))


def _is_graded(cell: Cell) -> bool:
    return any(nbgrader_fields(cell).get(kind) for kind in ("task", "grade"))


def _elsewhere(cells: list[Cell]) -> list[Cell]:
    sources = [joined(cell.get("source")) for cell in cells]
    heading = f"## {shown_text.ELSEWHERE}"
    return cells[sources.index(heading) :][:2] if heading in sources else []
