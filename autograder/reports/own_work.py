"""Reads a student's own code and written answers back, to quote them in their feedback."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.intake.notebook import text_of
from autograder.rendering import shown_text
from autograder.rendering.notebook_cell import cell_html

_LINES_AROUND = 2


class Written(NamedTuple):
    question: str
    """In Markdown."""
    cell: dict[str, Any]

    @property
    def text(self) -> str:
        source = text_of(self.cell["source"])
        return shown_text.as_typed(source) if shown_text.is_shown_text(source) else source

    @property
    def html(self) -> str:
        source = text_of(self.cell["source"])
        is_shown = shown_text.is_shown_text(source)
        return shown_text.for_student(source) if is_shown else cell_html(self.cell)


@dataclass
class OwnWork:
    code: dict[str, list[str]] = field(default_factory=dict)
    """The lines of each exercise's answer."""
    written: dict[str, Written] = field(default_factory=dict)

    def around(self, exercise: str, flagged: int, code: str) -> list[tuple[int, str, bool]]:
        """Numbered lines, with the one that holds `code` flagged. Empty for another cell."""
        lines = self.code.get(exercise, [])
        if not 0 < flagged <= len(lines) or lines[flagged - 1].strip() != code.strip():
            return []
        near = range(max(1, flagged - _LINES_AROUND), min(len(lines), flagged + _LINES_AROUND) + 1)
        filled = (lines[number - 1] for number in near if lines[number - 1].strip())
        indent = min((len(line) - len(line.lstrip()) for line in filled), default=0)
        return [(number, lines[number - 1][indent:], number == flagged) for number in near]


def read_own_work(cells: list[dict[str, Any]]) -> OwnWork:
    work, above = OwnWork(), ""
    for cell in cells:
        marks, source = cell["metadata"].get("nbgrader", {}), text_of(cell["source"])
        if marks.get("solution") and marks.get("grade"):
            work.written[marks["grade_id"]] = Written(_question(above), cell)
        elif marks.get("solution"):
            work.code[marks["grade_id"]] = source.rstrip().split("\n")
        above = source
    return work


def _question(markdown: str) -> str:
    """The cell's last paragraph."""
    return markdown.strip().rpartition("\n\n")[2].lstrip("#> ")
