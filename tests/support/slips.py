"""Submissions with one natural slip each, by models that saw nothing but the handouts."""

import difflib
import tomllib
from dataclasses import dataclass, field

from support import ROOT, notebooks

FOLDER = ROOT / "tests/data/slips"
BANDS = {"minor": (0.8, 0.95), "learns": (0.6, 0.95), "broken": (0.3, 0.5)}
"""The share of the points that one slip should leave, by what it does."""


@dataclass
class Sample:
    name: str
    assignment: str
    cells: dict[str, str]
    exercise: str | None = None
    what: str = ""
    effect: str = ""
    also: list[str] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    """Those that differ from the right cell, or stand either side of something missing."""

    def notebook(self):
        notebook = notebooks.blank(self.assignment)
        for name, source in self.cells.items():
            notebooks.cell(notebook, name)["source"] = source
        return notebook

    def files(self):
        return {f"{self.assignment}.ipynb": notebooks.as_bytes(self.notebook())}

    def places(self):
        notebook = self.notebook()
        number = notebook["cells"].index(notebooks.cell(notebook, self.exercise)) + 1
        return {(number, line) for line in self.lines}


def samples(folder, assignment):
    """Each student's right submission, followed by their wrong ones."""
    for path in sorted((FOLDER / folder / assignment).glob("*.toml")):
        style = tomllib.loads(path.read_text(encoding="utf-8"))
        yield Sample(path.stem, assignment, style["cells"])
        for number, wrong in enumerate(style["wrong"]):
            exercise = wrong["exercise"]
            right = source = style["cells"][exercise]
            for old, new in wrong["edits"]:
                assert old in source
                source = source.replace(old, new, 1)
            labels = (wrong["what"], wrong["effect"], wrong.get("also", []))
            cells, lines = style["cells"] | {exercise: source}, changed_lines(right, source)
            yield Sample(f"{path.stem}/{number}", assignment, cells, exercise, *labels, lines)


def changed_lines(right, wrong):
    old, new = right.split("\n"), wrong.split("\n")
    written = [number for number, line in enumerate(new, start=1) if line.strip()]
    lines = set()
    for kind, _, _, start, end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "delete":
            lines |= {
                *[n for n in written if n <= start][-1:],
                *[n for n in written if n > end][:1],
            }
        elif kind != "equal":
            lines |= set(range(start + 1, end + 1))
    return lines
