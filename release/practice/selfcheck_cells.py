"""Finds what would make an answer work here and fail in the grader. It runs no cell.

The grader starts afresh, and runs the setup cell and the student's own cells from top to bottom.
A kernel also remembers the other given cells, deleted cells, and cells that ran out of order.
`handout.json` lists the given cells and the grader's packages.
"""

from __future__ import annotations

import ast
import builtins
import json
import re
import symtable
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

HANDOUT_FORMAT = 1

_TIMER = re.compile(r"^(\s*)%time\s+")
_IPYTHON_ONLY = re.compile(r"^(\s*)(?:(?:\w+\s*=\s*)?[%!?].*|[\w.]+\?{1,2}\s*)$")
_NOT_PYTHON = re.compile(r"\s*%%(?!(?:time|capture|prun)\b)")
_BINDS_UNSEEN = re.compile(r"%run\b|\bexec\(|\bglobals\(\)")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def parse_cell(source: str) -> ast.Module:
    """A cell without the lines that only IPython understands, such as magics."""
    lines = [] if _NOT_PYTHON.match(source) else source.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            plain = _IPYTHON_ONLY.sub(r"\1pass", _TIMER.sub(r"\1", lines[index]))
            if plain == lines[index]:
                raise
            lines[index] = plain


@dataclass
class Statement:
    """A top-level statement, and the global names that it touches."""

    node: ast.stmt
    text: str
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """As in `name.attribute = ...`."""
    reads_now: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    """When one of its functions is called."""

    def note(self, table: symtable.SymbolTable, is_deferred: bool = False) -> None:
        for symbol in table.get_symbols():
            if symbol.is_global() and symbol.is_referenced():
                (self.reads_later if is_deferred else self.reads_now).add(symbol.get_name())
            if symbol.is_global() and (symbol.is_assigned() or symbol.is_imported()):
                self.binds.add(symbol.get_name())
        for child in table.get_children():
            self.note(child, is_deferred or child.get_type() != "class")


def _statement(node: ast.stmt) -> Statement:
    found = Statement(node, ast.unparse(node))
    found.note(symtable.symtable(found.text, "cell", "exec"))
    if isinstance(node, ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Attribute | ast.Subscript):
                found.changes.add(ast.unparse(target.value))
    else:  # A loop reads its own variables.
        found.reads_now -= found.binds
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        found.binds.update(dir(sys.modules.get(node.module or "")))
    return found


@cache
def _statements(source: str) -> list[Statement]:
    try:
        return [_statement(node) for node in parse_cell(source).body]
    except (SyntaxError, ValueError, RecursionError):
        return []


def _packages(node: ast.AST, name: str | None) -> Iterator[str]:
    """Those that it imports, as `name` if that is given. What is in a `try` may be optional."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            if name in (None, alias.asname or package):
                yield package
    elif isinstance(node, ast.ImportFrom):
        yield (node.module or "").partition(".")[0]
    elif not isinstance(node, ast.Try):
        for child in ast.iter_child_nodes(node):
            yield from _packages(child, None)


class Run:
    """Cells as the grader would run them, and what some names would then rest on."""

    def __init__(self, sources: Sequence[str], names: Collection[str]) -> None:
        self.statements = [each for source in sources for each in _statements(source)]
        self.needed: dict[tuple[str, int], Statement] = {}
        """By the name for which it is needed, and its position."""
        self.unbound: set[str] = set()
        for name in sorted(names):
            self._need(name, len(self.statements))
        if any(map(_BINDS_UNSEEN.search, sources)):
            self.unbound.clear()

    def binding(self, name: str) -> list[Statement]:
        return [each for each in self.statements if name in each.binds]

    def _need(self, name: str, before: int) -> None:
        for position in reversed(range(before)):
            statement = self.statements[position]
            if name in statement.binds | statement.changes and (name, position) not in self.needed:
                self.needed[name, position] = statement
                for other in sorted(statement.reads_now):
                    self._need(other, position)
                for other in sorted(statement.reads_later):
                    self._need(other, len(self.statements))
            if name in statement.binds:
                return
        if not (hasattr(builtins, name) or name.startswith("__")):
            self.unbound.add(name)


@dataclass(frozen=True)
class Saved:
    """A notebook's file."""

    code: dict[int, str]
    """The code cells' sources, by their place among all cells, from 1."""
    grade_ids: dict[int, str]

    @classmethod
    def read(cls, path: Path) -> Saved:
        """Raises `OSError`, or `ValueError` if it is no notebook."""
        try:
            cells = dict(enumerate(json.loads(path.read_text(encoding="utf-8-sig"))["cells"], 1))
            marks = {n: cell.get("metadata", {}).get("nbgrader", {}) for n, cell in cells.items()}
            return cls(
                {n: "".join(c["source"]) for n, c in cells.items() if c["cell_type"] == "code"},
                {n: each["grade_id"] for n, each in marks.items() if each.get("grade_id")},
            )
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(error) from None

    def copies(self) -> Iterator[str]:
        """Sentences on the cells at which nbgrader's Validate gives up, without naming them."""
        first: dict[str, int] = {}
        for number, grade_id in self.grade_ids.items():
            if first.setdefault(grade_id, number) != number:
                yield (
                    f"In the saved notebook, cells {first[grade_id]} and {number} from the top are "
                    f"copies of one given cell ({grade_id}). That costs no points, but Validate "
                    "cannot read it. Move the copy's text into a new cell, and delete the copy."
                )


class Handout:
    def __init__(self, path: Path) -> None:
        facts = json.loads(path.read_text(encoding="utf-8"))
        if facts.get("format") != HANDOUT_FORMAT:
            raise ValueError(f"{path.name} does not match the checks. Fetch the assignment again.")
        self.setup: str = facts["setup"]
        self._given = {"".join(source.split()) for source in (self.setup, *facts["skipped"])}
        statements = (each for source in facts["skipped"] for each in _statements(source))
        self._given_names = {name for each in statements for name in each.binds}
        self._packages = {*facts["packages"], *sys.stdlib_module_names}

    def is_own(self, source: str) -> bool:
        return "".join(source.split()) not in self._given

    def surprises(
        self,
        names: Collection[str],
        namespace: Mapping[str, Any],
        history: Sequence[str],
        saved: Saved | None,
    ) -> Iterator[str]:
        """Sentences on why the grader would not get the definitions of `names` that are here.

        `history` has the cells that made `namespace`, in the order in which they ran.
        """
        live = Run([self.setup, *filter(self.is_own, history)], names)
        for name in sorted(live.unbound & self._given_names):
            yield (
                f"Your answer uses `{name}`, which only a given cell sets. The grader skips that "
                f"cell, so it has no `{name}`. Use an argument, or set or import it in your cell."
            )
        used = {p for (name, _), each in live.needed.items() for p in _packages(each.node, name)}
        for package in sorted(used - self._packages):
            if not (Path(package).is_dir() or Path(f"{package}.py").is_file()):
                yield (
                    f"Your answer needs the package `{package}`, which is not among the grader's. "
                    "Do without it, or ask your instructor."
                )
        if saved:
            afresh = Run([self.setup, *filter(self.is_own, saved.code.values())], names)
            texts = {each.text for each in afresh.statements}
            # A file that lacks the latest edit of the answer says nothing about it.
            if all(each.text in texts for name in names for each in live.binding(name)[-1:]):
                yield from _differences(live, afresh, namespace)


def _differences(live: Run, afresh: Run, namespace: Mapping[str, Any]) -> Iterator[str]:
    for name in sorted((afresh.unbound - live.unbound).intersection(namespace)):
        if afresh.binding(name):
            yield (
                f"In the saved notebook, `{name}` is used above the cell that sets it. The grader "
                "runs the cells from top to bottom. Move that cell up, and save."
            )
        else:
            yield (
                f"Your answer uses `{name}`, which no cell of yours in the saved notebook sets. "
                "If you deleted that cell, put it back. Then save."
            )
    for (name, _), last in afresh.needed.items():
        here = [each.text for (n, _), each in live.needed.items() if n == name]
        above = [each for each in afresh.binding(name)[:-1] if each.text in here]
        if above and last.text not in here and _replaces(last, above[-1]):
            yield (
                f"Further down in the saved notebook, `{name}` is set again:\n"
                f"  {last.text.splitlines()[0][:100]}\n"
                "The grader runs all of your cells first, so it gets that one. Rename or delete it."
            )


def _replaces(later: Statement, earlier: Statement) -> bool:
    """The grader lets no stub, import or variable take the place of a function or a class."""
    if isinstance(later.node, _IMPORTS) or "raise NotImplementedError" in later.text:
        return False
    is_code = isinstance(earlier.node, (*_DEFINITIONS, *_IMPORTS))
    return isinstance(later.node, _DEFINITIONS) or not is_code
