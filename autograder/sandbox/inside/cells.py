"""Runs a student's cells top to bottom, one top-level statement at a time.

A failing statement keeps what came before it, as in Jupyter. If it failed for want of something
that the student's own machine had (a skipped demonstration's variable, a package, a file), the cell
goes on. After any other failure, the rest of the cell may only define names that are still free.
An untouched stub never replaces work.
"""

import __future__

import ast
import contextlib
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from autograder.cells import Role
from autograder.sandbox import protocol
from autograder.sandbox.inside import syntax
from autograder.sandbox.inside.calls import describe
from autograder.sandbox.inside.dependencies import needed_by
from autograder.sandbox.inside.missing_packages import MissingPackages
from autograder.sandbox.inside.restore_names import Overwrites, imports_from_library
from autograder.sandbox.inside.syntax import CELL_PREFIX, DEFINITIONS, IMPORTS, WRAPPING_MAGICS

_WORKED_AT_HOME = (NameError, ImportError, OSError, EOFError)


class CellRunner:
    def __init__(
        self,
        namespace: dict[str, Any],
        program: protocol.Program,
        omissions: protocol.Omissions | None,
        report: Callable[[protocol.Progress], None],
    ) -> None:
        """`omissions` is None on the first load, which runs everything."""
        self._namespace, self._program, self._report = namespace, program, report
        self._omissions = omissions
        self._graded = [name for names in program.graded.values() for name in names]
        self._needs: dict[protocol.Place, list[str]] = {}
        self._has_omitted = False
        self._stubs: dict[str, object] = {}
        self._borrowed: dict[str, object] = {}
        """Graded names that were imported from a library."""
        self._flags = 0
        self._overwrites = Overwrites(namespace, self._graded)
        self.missing = MissingPackages(namespace, self._is_free)

    def run(self) -> None:
        if self._omissions:
            self._find_needs(self._omissions)
        for index, cell in enumerate(self._program.cells):
            self._index, self._label, self._role = index, cell.label, cell.role
            self._new_names_only = cell.role == Role.LOCKED
            self._has_raise = "NotImplementedError" in cell.source  # Spares most cells a search.
            self._run_source(cell.source, cell.label)
        for name, index in self._overwrites.undo().items():
            undone = protocol.Raised("", f"It gave `{name}` another value, which was undone.")
            self._report(protocol.Progress(index, raised=undone))

    def _find_needs(self, omissions: protocol.Omissions) -> None:
        fatal = omissions.crashed | omissions.timed_out
        found = {
            (index, key): statement
            for index, cell in enumerate(self._program.cells)
            if (index, cell.label) not in fatal
            for key, statement in _plain_statements(cell.source, cell.label)
        }
        needs = needed_by(list(found.values()), self._program.graded)
        # The setup cell always runs, as does whatever else has no entry here.
        cells = self._program.cells
        pairs = zip(found, needs, strict=True)
        self._needs = {place: need for place, need in pairs if cells[place[0]].role != Role.SETUP}

    def _run_source(self, source: str, label: str) -> None:
        file = f"{CELL_PREFIX}{label}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        statements = syntax.cell_statements[file] = []
        self._attempt(label, _parse_into, statements, source, file)
        for statement in statements:
            if self._wanted(statement):
                self._attempt(_key(label, statement), self._execute, statement, file)

    def _attempt(self, key: str, action: Callable[..., None], *arguments: Any) -> None:
        place, omit = (self._index, key), self._omissions
        needs = self._needs.get(place, list(self._program.graded)) if omit else None
        if omit and place in omit.cell_ends:
            self._new_names_only = True
        if omit and not needs and (omit.experiments or place in omit.slow):
            self._has_omitted = True
            return
        self._report(protocol.Progress(*place, isinstance(arguments[0], IMPORTS), needs))
        if omit and (place in omit.crashed or place in omit.timed_out):
            self._has_omitted = True
            return
        try:
            action(*arguments)
        except BaseException as error:
            if needs or not self._has_omitted:  # Otherwise the omission may be its cause.
                ends_cell = not isinstance(error, _WORKED_AT_HOME)
                self._report(protocol.Progress(*place, False, needs, describe(error), ends_cell))
                self._new_names_only |= ends_cell

    def _execute(self, statement: ast.stmt, file: str) -> None:
        module = ast.Module([statement], type_ignores=[])
        code = compile(module, file, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        before = dict(self._namespace)
        try:
            exec(code, self._namespace)
        except BaseException as error:
            self.missing.observe(statement, error)
            raise
        finally:
            self._overwrites.observe(statement, self._index)
        self.missing.observe(statement, None)
        is_stub = self._role == Role.STUB or (self._has_raise and self._is_stub(statement))
        if is_stub or imports_from_library(statement):
            new = {n: v for n, v in self._namespace.items() if before.get(n, self) is not v}
            (self._stubs if is_stub else self._borrowed).update(new)

    def _wanted(self, statement: ast.stmt) -> bool:
        if isinstance(statement, IMPORTS):
            return True
        names = _bound_names(statement)
        if any(map(self._holds_work, names)) and self._is_stub(statement):
            return False
        if self._role == Role.SCRIPT or not self._new_names_only:
            return True
        return bool(names) and all(map(self._is_free, names))

    def _is_free(self, name: str) -> bool:
        return name not in self._namespace or self._namespace[name] is self._stubs.get(name, self)

    def _holds_work(self, name: str) -> bool:
        if self._is_free(name) or self._namespace[name] is self._borrowed.get(name, self):
            return False
        return name in self._graded or self._role == Role.STUB

    def _is_stub(self, statement: ast.stmt) -> bool:
        """A cell with two functions may hold the stub of one beside the work on the other."""
        if self._role == Role.STUB or getattr(statement, "name", "") not in self._graded:
            return self._role == Role.STUB
        stubs = (node for source in self._program.stubs for node in ast.parse(source).body)
        return syntax.outline(statement) in map(syntax.outline, stubs)

    # What IPython's transformer turns magics into. Only those that hold Python have an effect.

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in WRAPPING_MAGICS:
            self._run_source(body, _below(self._label, name))
        elif name in ("writefile", "file"):
            with Path(line.split()[-1]).open("a" if "-a" in line.split() else "w") as file:
                file.write(body)

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "time" and line.strip():
            caller, is_expression = sys._getframe(1), isinstance(ast.parse(line).body[0], ast.Expr)
            code = compile(line, "<timed>", "eval" if is_expression else "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name == "run":
            script = _script(line)
            self._run_source(script.read_text(encoding="utf-8-sig"), script.name)
        return None

    def system(self, *_: object, **__: object) -> list[str]:
        return []

    getoutput = magic = system


def _key(label: str, statement: ast.stmt) -> str:
    return f"{statement.lineno}:{statement.col_offset} {label[:150]}"


def _below(label: str, magic: str) -> str:
    return f"{label} (below %%{magic})"


def _script(line: str) -> Path:
    return Path(line.split()[-1].strip("'\"")).with_suffix(".py")


def _plain_statements(source: str, label: str, depth: int = 0) -> Iterator[tuple[str, ast.stmt]]:
    """The statements with their keys, and in place of a magic the Python that it holds."""
    statements: list[ast.stmt] = []
    with contextlib.suppress(Exception):
        _parse_into(statements, source, label)
    for statement in statements:
        call = getattr(statement, "value", None)
        method = getattr(getattr(call, "func", None), "attr", "")
        if not (isinstance(call, ast.Call) and method in ("run_cell_magic", "run_line_magic")):
            yield _key(label, statement), statement
            continue
        with contextlib.suppress(Exception):
            name, line, *body = map(ast.literal_eval, call.args)
            if body and name in WRAPPING_MAGICS:
                yield from _plain_statements(body[0], _below(label, name), depth)
            elif name == "time" and isinstance(statement, ast.Expr):
                yield _key(label, statement), ast.If(ast.Constant(1), ast.parse(line).body, [])
            elif name == "run" and not depth:
                text = _script(line).read_text(encoding="utf-8-sig")
                yield from _plain_statements(text, _script(line).name, depth + 1)


def _parse_into(statements: list[ast.stmt], source: str, file: str) -> None:
    """Raises on a syntax error, but first keeps the whole statements above it."""
    try:
        statements += parse_cell(source, file).body
    except SyntaxError as error:
        above = source.split("\n")[: error.lineno or 0]
        starts = [number for number, line in enumerate(above) if re.match(r"[^\s#]", line)]
        with contextlib.suppress(SyntaxError):
            statements += parse_cell("\n".join(above[: max(starts, default=0)]), file).body
        raise


def parse_cell(source: str, file: str, transform: Callable[[str], str] | None = None) -> ast.Module:
    try:
        return ast.parse(source, file)
    except SyntaxError:
        # The transformer drops leading blank lines; putting them back keeps line numbers true.
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        python = (transform or TransformerManager().transform_cell)(source)
        return ast.parse("\n" * blank + python, file)


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return [
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    ]
