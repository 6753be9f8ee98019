"""Tries many changed versions of an answer in one child, and counts the steps that each takes.

A step is a line of the student's own, or a call of any function that is written in Python. Unlike
time, that count is the same on every machine.
"""

import __future__

import ast
import linecache
import re
import sys
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from autograder.sandbox import protocol
from autograder.sandbox.inside.calls import Interpreter, describe
from autograder.sandbox.inside.syntax import CELL_PREFIX, DEFINITIONS, IMPORTS

_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.M)


class Endless(BaseException):
    """It is no `Exception`, so that the student's `except Exception` does not swallow it."""


class Candidates:
    def __init__(
        self, namespace: dict[str, Any], program: protocol.Program, interpreter: Interpreter
    ) -> None:
        self._namespace, self._cells, self._interpreter = namespace, program.cells, interpreter
        self._as_loaded: dict[str, Any] | None = None
        self._defined: dict[int, str] | None = None

    def answer(self, call: protocol.CandidateCall) -> bytes:
        counter = StepCounter(call.most_lines, call.most_steps, call.with_coverage)
        try:
            with counter:
                if call.cells != self._defined:
                    self._define(call.cells)
                reply = self._interpreter.answer(call.request)
        except BaseException as error:
            reply = protocol.encode(protocol.Reply(raised=describe(error)))
        labels = {f"{CELL_PREFIX}{self._cells[index].label}>": index for index in call.cells}
        covered = [(labels[file], line) for file, line in counter.covered if file in labels]
        return protocol.encode(protocol.CandidateReply(reply, counter.steps, covered))

    def _define(self, cells: dict[int, str]) -> None:
        """Runs their definitions anew, and whatever else in them has changed."""
        self._as_loaded, self._defined = self._as_loaded or dict(self._namespace), None
        self._namespace.clear()
        self._namespace.update(self._as_loaded)
        self._interpreter.forget_objects()
        for index, source in cells.items():
            cell = self._cells[index]
            file = f"{CELL_PREFIX}{cell.label}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            exec(_compiled(source, cell.source, file), self._namespace)
        self._defined = cells


@lru_cache(maxsize=16)
def _compiled(source: str, original: str, file: str) -> CodeType:
    """From text, which takes half as long as from a syntax tree."""
    has_magics, statements = _run_once(original)
    known = set(original.split("\n"))
    # An import that the student never used may not have been run.
    in_use = set(re.findall(r"\w+", "\n".join(set(source.split("\n")) - known)))
    text = f"\n{_without_magics(source) if has_magics else source}\n"
    for lines, imported in statements:
        if in_use.isdisjoint(imported):
            text = text.replace(lines, "\n" * lines.count("\n"))
    lazy = __future__.annotations.compiler_flag * ("import annotations" in original)
    code: CodeType = compile(text[1:], file, "exec", lazy, dont_inherit=True)
    return code


@lru_cache(maxsize=16)
def _run_once(cell: str) -> tuple[bool, list[tuple[str, set[str]]]]:
    """Whether it has magics, and its statements other than definitions: each as whole lines
    between line ends, with the names that it imports."""
    try:
        module, has_magics = ast.parse(cell), False
    except SyntaxError:
        module, has_magics = ast.parse(cell := _without_magics(cell)), True
    lines = cell.split("\n")
    return has_magics, [
        (
            "\n".join(["", *lines[node.lineno - 1 : node.end_lineno], ""]),
            {n.asname or n.name for n in node.names} if isinstance(node, IMPORTS) else set(),
        )
        for node in module.body
        if not isinstance(node, DEFINITIONS)
    ]


def _without_magics(source: str) -> str:
    return _MAGIC.sub(r"\1pass", source)


class StepCounter:
    def __init__(self, most_lines: int, most_steps: int, with_coverage: bool) -> None:
        self.covered: set[tuple[str, int]] = set()
        self.steps = 0
        self._limits, self._with_coverage = (most_lines, most_steps), with_coverage

    def __enter__(self) -> None:
        # Closures, because these run for every step.
        (most_lines, most_steps), lines, calls = self._limits, 0, 0

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal lines
            lines += 1
            if lines > most_lines:
                raise Endless
            return on_line

        def on_covered_line(frame: FrameType, event: str, _: Any) -> Any:
            self.covered.add((frame.f_code.co_filename, frame.f_lineno))
            on_line(frame, event, None)
            return on_covered_line

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal calls
            calls += 1
            if calls > most_steps:
                raise Endless
            return local if frame.f_code.co_filename.startswith(CELL_PREFIX) else None

        local = on_covered_line if self._with_coverage else on_line
        self._count = lambda: lines + calls
        sys.settrace(on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)
        self.steps = self._count()
