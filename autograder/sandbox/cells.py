"""Runs a student's cells top to bottom, one top-level statement at a time.

A failing statement keeps what came before it, as in Jupyter. If it failed for want of something
that the student's own machine had (a skipped demonstration's variable, a package, a file), the cell
goes on. After any other failure, the rest of the cell may only define names that are still free.
"""

import __future__

import ast
import contextlib
import linecache
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from autograder.sandbox import wire
from autograder.sandbox.interpreter import CELL_PREFIX, describe
from autograder.sandbox.overwrites import Overwrites

_WORKED_AT_HOME = (NameError, ImportError, OSError, EOFError)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (ast.ClassDef, ast.FunctionDef)
_WRAPPING_MAGICS = {"time", "timeit", "capture", "prun"}


class CellRunner:
    def __init__(
        self,
        namespace: dict[str, Any],
        report: Callable[[wire.Progress], None],
        fatal: Collection[tuple[int, int]],
        definitions_only: bool,
    ) -> None:
        """`fatal` holds the (cell, statement) pairs that ended an earlier process."""
        self._namespace = namespace
        self._report = report
        self._fatal = fatal
        self._definitions_only = definitions_only
        self._stubs: dict[str, object] = {}
        self._flags = 0

    def run(self, program: wire.Program) -> None:
        self._overwrites = Overwrites(self._namespace, program.graded_names)
        for index, cell in enumerate(program.cells):
            self._run_cell(index, cell)
        for name, index in self._overwrites.undo().items():
            undone = wire.Raised("", f"It gave `{name}` another value, which was undone.")
            self._report(wire.Progress(index, raised=undone))

    def _run_cell(self, index: int, cell: wire.Cell) -> None:
        self._index, self._statement, self._label = index, 0, cell.label
        self._always_go_on = cell.role == "script"
        self._new_names_only = cell.role == "locked"
        before = set(self._namespace)
        self._run_source(cell.source, cell.label)
        if cell.role == "stub":
            self._stubs |= {name: self._namespace[name] for name in set(self._namespace) - before}

    def _run_source(self, source: str, label: str) -> None:
        file = f"{CELL_PREFIX}{label}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        statements: list[ast.stmt] = []
        self._attempt(_parse_into, statements, source, file)
        for statement in statements:
            if self._wanted(statement):
                self._attempt(self._execute, statement, file)

    def _attempt(self, action: Callable[..., None], *arguments: Any) -> None:
        self._statement += 1
        place = (self._index, self._statement)
        if place in self._fatal:
            self._new_names_only = True
            return
        self._report(wire.Progress(*place, any(isinstance(item, _IMPORTS) for item in arguments)))
        try:
            action(*arguments)
        except BaseException as error:
            self._report(wire.Progress(*place, raised=describe(error)))
            self._new_names_only |= not isinstance(error, _WORKED_AT_HOME)

    def _execute(self, statement: ast.stmt, file: str) -> None:
        module = ast.Module([statement], type_ignores=[])
        code = compile(module, file, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        try:
            exec(code, self._namespace)
        finally:
            self._overwrites.observe(statement, self._index)

    def _wanted(self, statement: ast.stmt) -> bool:
        if isinstance(statement, _IMPORTS):
            return True
        if self._definitions_only and not _is_definition(statement):
            return False
        if self._always_go_on or not self._new_names_only:
            return True
        names = _bound_names(statement)
        return bool(names) and all(map(self._is_free, names))

    def _is_free(self, name: str) -> bool:
        return name not in self._namespace or self._namespace[name] is self._stubs.get(name)

    # What IPython's transformer turns magics into. Only those that hold Python have an effect.

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in _WRAPPING_MAGICS:
            self._run_source(body, f"{self._label} (below %%{name})")
        elif name in ("writefile", "file"):
            with Path(line.split()[-1]).open("a" if "-a" in line.split() else "w") as file:
                file.write(body)

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "time" and line.strip():
            caller, is_expression = sys._getframe(1), isinstance(ast.parse(line).body[0], ast.Expr)
            code = compile(line, "<timed>", "eval" if is_expression else "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name == "run":
            script = Path(line.split()[-1].strip("'\"")).with_suffix(".py")
            self._run_source(script.read_text(encoding="utf-8-sig"), script.name)
        return None

    def system(self, *_: object, **__: object) -> list[str]:
        return []

    getoutput = magic = system


def _parse_into(statements: list[ast.stmt], source: str, file: str) -> None:
    """Raises on a syntax error, but first keeps the whole statements above it."""
    try:
        statements += _parse(source, file).body
    except SyntaxError as error:
        above = source.split("\n")[: error.lineno or 0]
        starts = [number for number, line in enumerate(above) if re.match(r"[^\s#]", line)]
        with contextlib.suppress(SyntaxError):
            statements += _parse("\n".join(above[: max(starts, default=0)]), file).body
        raise


def _parse(source: str, file: str) -> ast.Module:
    try:
        return ast.parse(source, file)
    except SyntaxError:
        # The transformer drops leading blank lines; putting them back keeps line numbers true.
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        return ast.parse("\n" * blank + TransformerManager().transform_cell(source), file)


def _is_definition(statement: ast.stmt) -> bool:
    calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, _DEFINITIONS) or (isinstance(statement, ast.Assign) and not calls)


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return [
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    ]
