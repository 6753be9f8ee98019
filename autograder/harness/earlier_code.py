"""What a reference solution may use from above its cell: the setup, and earlier solutions."""

import ast
import builtins
import json
import re
from collections.abc import Iterable
from functools import cached_property
from types import CodeType

from autograder.cells import SETUP_ID
from autograder.layout import Assignment
from autograder.sandbox.inside.dependencies import effects
from autograder.sandbox.inside.syntax import DEFINITIONS, IMPORTS

_BUILT_IN = frozenset(dir(builtins))
_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.M)


class CourseCell:
    """The setup cell, or an exercise's solution."""

    def __init__(self, name: str, file: str, source: str) -> None:
        self.name, self.file, self._source = name, file, source

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self._source, self.file)
        except SyntaxError:
            return ast.parse(_MAGIC.sub(r"\1pass", self._source), self.file)

    @cached_property
    def code(self) -> CodeType:
        return compile(self.tree, self.file, "exec", optimize=2)

    @cached_property
    def _names(self) -> tuple[set[str], set[str], set[str]]:
        defined, imported, needed, needed_later = (set[str]() for _ in range(4))
        for statement in self.tree.body:
            reads, writes, _ = effects(statement)
            if isinstance(statement, ast.AugAssign):
                reads |= writes
            (needed_later if isinstance(statement, DEFINITIONS) else needed).update(
                reads - defined - imported
            )
            (imported if isinstance(statement, IMPORTS) else defined).update(writes)
        return defined, imported, needed | (needed_later - defined - imported)

    @property
    def defines(self) -> set[str]:
        return self._names[0]

    @property
    def imports(self) -> set[str]:
        return self._names[1]

    @property
    def needs(self) -> set[str]:
        """The global names that it uses, and does not make itself."""
        return self._names[2]


class EarlierCode:
    def __init__(self, own: CourseCell | None = None, above: Iterable[CourseCell] = ()) -> None:
        self.file = own.file if own else "<reference>"
        self.above = list(above)
        self._own, self._asked = own, set[str]()

    def provide(self, name: str) -> None:
        """A test has asked for a name that the solution lacks."""
        if name not in self._asked:
            self._asked.add(name)
            vars(self).pop("used", None)

    @cached_property
    def used(self) -> list[CourseCell]:
        """The cells that the solution and its tests rest on, in the notebook's order."""
        wanted = {len(self.above): self._asked | (self._own.needs if self._own else set())}
        for place in reversed(range(len(self.above) + 1)):
            for name in wanted.get(place, ()):
                cells = list(enumerate(self.above[:place]))
                makers = [n for n, cell in reversed(cells) if name in cell.defines]
                makers += [n for n, cell in cells if name in cell.imports]
                makers += [
                    n for n, cell in cells if _has_star_import(cell) and name not in _BUILT_IN
                ]
                wanted |= {n: self.above[n].needs for n in makers[:1]}
        return [cell for place, cell in enumerate(self.above) if place in wanted]

    @property
    def names(self) -> set[str]:
        """Those that are taken from the cells above."""
        cells = [*self.used, *filter(None, [self._own])]
        return self._asked.union(*(cell.needs for cell in cells))

    @property
    def exercises(self) -> list[str]:
        return [cell.name for cell in self.used if cell.name != SETUP_ID]


def _has_star_import(cell: CourseCell) -> bool:
    imports = (node for node in cell.tree.body if isinstance(node, ast.ImportFrom))
    return any(node.names[0].name == "*" for node in imports)


def load_earlier_code(assignment: Assignment, sources: dict[str, str]) -> dict[str, EarlierCode]:
    """For each exercise of `sources`. One that is not in the notebook yet comes last."""
    path = assignment.source / assignment.notebook_name
    path = path if path.is_file() else assignment.release / path.name
    texts = {
        cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"])
        for cell in (json.loads(path.read_bytes())["cells"] if path.is_file() else ())
    }
    cells = [CourseCell(SETUP_ID, f"<{SETUP_ID}>", texts.get(SETUP_ID, ""))]
    for name in dict.fromkeys(name for name in (*texts, *sources) if name in sources):
        file = assignment.course.shown(assignment.solutions / f"{name}.py")
        cells.append(CourseCell(name, file, sources[name]))
    return {
        cell.name: EarlierCode(cell, cells[:place]) for place, cell in enumerate(cells) if place
    }
