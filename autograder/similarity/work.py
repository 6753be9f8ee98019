"""One submission, cut into the parts that are compared."""

import ast
import contextlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.intake.syntax import parsed
from autograder.similarity.fingerprints import CodeReader, Fingerprints, of_prose

Marked = list[tuple[str, bool]]
HELPERS = "helpers"
_MOST_CHARACTERS, _MOST_LINES = 100_000, 3000
"""Of a submission's code or a written answer, and of one cell. The rest is not compared."""


class Topic(NamedTuple):
    """An exercise, a written question, or the helpers that belong to no exercise."""

    name: str
    is_code: bool


@dataclass
class Part:
    lines: list[str] = field(default_factory=list)
    fingerprints: Fingerprints = field(default_factory=dict)

    def add(self, lines: list[str], found: Fingerprints, first_line: int, given: set[int]) -> None:
        known, length = self.fingerprints, len(self.lines)
        for each in found.keys() - given:
            known[each] = known.get(each, 0) | found[each] >> first_line << length
        self.lines += lines

    def marked(self, other: Part) -> Marked:
        """Each line, and whether the other has a fingerprint of it too."""
        bits = 0
        for each in self.fingerprints.keys() & other.fingerprints.keys():
            bits |= self.fingerprints[each]
        return [(line, bool(bits >> number & 1)) for number, line in enumerate(self.lines)]


@dataclass
class Work:
    parts: dict[Topic, Part] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)
    """What to call each, by what is equal for two students who made it."""


class WorkReader:
    """Leaves out whatever everyone was given."""

    def __init__(
        self,
        names: Mapping[str, list[str]],
        fixed_names: Collection[str] = (),
        given_code: Iterable[str] = (),
        given_text: Iterable[str] = (),
    ) -> None:
        """`names` has the classes and functions of each exercise, and `fixed_names` the attributes
        that students cannot rename."""
        self._exercises = {name: key for key, defined in names.items() for name in defined}
        self._fixed, self._given = fixed_names, set[int]()
        for source in given_code:
            parts = self.read([(HELPERS, source)], {}).parts.values()
            self._given.update(*(part.fingerprints for part in parts))
        self._given.update(*map(of_prose, given_text))

    def read(self, code: Iterable[tuple[str, str]], written: Mapping[str, str]) -> Work:
        """`code` has the exercise and the source of each cell."""
        work, room = Work(), _MOST_CHARACTERS
        for exercise, source in sorted(code, key=lambda cell: cell[0] == HELPERS):
            if room > 0 and ("def" in source or "class" in source):
                with contextlib.suppress(RecursionError):
                    self._read_cell(work, exercise, _start_of(source[:room]))
                room -= len(source)
        for question, text in written.items():
            part = work.parts[Topic(question, False)] = Part()
            text = _start_of(text[:_MOST_CHARACTERS])
            part.add(text.split("\n"), of_prose(text), 0, self._given)
        return work

    def _read_cell(self, work: Work, exercise: str, source: str) -> None:
        """Only definitions count: the rest is experiments, which follow the handout's."""
        tree, lines, reader = _readable(source), source.split("\n"), CodeReader(source, self._fixed)
        for node in tree.body if tree else ():
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                topic = Topic(self._exercises.get(node.name, exercise), True)
                start, part = node.lineno - 1, work.parts.setdefault(topic, Part())
                shown = [*lines[start : node.end_lineno], ""]
                part.add(shown, reader.read(node), start, self._given)


def _start_of(text: str) -> str:
    return "\n".join(re.split(r"\r\n?|\n", text, maxsplit=_MOST_LINES)[:_MOST_LINES])


def _readable(source: str) -> ast.Module | None:
    """Where there is a syntax error, the top-level blocks that have none."""
    if tree := parsed(source):
        return tree
    blocks = re.split(r"(?m)^(?=[A-Za-z_@])", source)
    return parsed("".join(b if parsed(b) else "\n" * b.count("\n") for b in blocks))
