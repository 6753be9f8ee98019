"""Reads a student's own code and written answers back, to quote them in their feedback."""

import html
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.intake.notebook import text_of

_LINES_AROUND = 2


class Written(NamedTuple):
    question: str
    text: str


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
            work.written[marks["grade_id"]] = Written(_question(above), unescaped(source))
        elif marks.get("solution"):
            work.code[marks["grade_id"]] = source.rstrip().split("\n")
        above = source
    return work


def _question(markdown: str) -> str:
    """The cell's last line as plain text: the page has nothing to typeset mathematics with."""
    line = markdown.strip().rpartition("\n")[2].replace("**", "").strip("#> ")
    return re.sub(r"\$(\S(?:[^$]*\S)?)\$", lambda tex: f"`{_without_styles(tex[1])}`", line)


def _without_styles(tex: str) -> str:
    return re.sub(r"\\(?:math\w+|text\w*|boldsymbol)\{([^{}]*)\}", r"\1", tex)


def unescaped(source: str) -> str:
    """The student's text that a written answer's cell shows."""
    return "\n\n".join(map(html.unescape, re.findall(r"<pre [^>]*>([^<]*)</pre>", source)))
