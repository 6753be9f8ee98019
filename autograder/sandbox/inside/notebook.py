"""Runs an ordinary notebook's cells as a Jupyter kernel would, and says how each one ended.

Cells are compiled and run here rather than by the shell, whose hooks an earlier cell could use to
hide an error or to rewrite a test.
"""

import __future__

import ast
import asyncio
import contextlib
import inspect
import io
import linecache
import pickle
import re
import sys
import traceback
import warnings
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import IO, Any, NoReturn

import msgspec
import numpy as np
from IPython.core.displayhook import DisplayHook

from autograder.files import Files, read_tree, write_tree
from autograder.sandbox import protocol
from autograder.sandbox.inside import determinism, libraries, syntax
from autograder.sandbox.inside.calls import describe
from autograder.sandbox.inside.candidates import Endless, StepCounter
from autograder.sandbox.inside.cells import parse_cell
from autograder.sandbox.inside.endless_loops import Examiner
from autograder.sandbox.inside.refusals import Refusals
from autograder.sandbox.inside.shell import OUTPUTS, SHELL, Stream

_CELL_FILE = re.compile(rf"{syntax.CELL_PREFIX}cell (\d+)>")
_FRAMES, _CAUSES = 50, 10


def serve(start: protocol.NotebookStart, requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    for name, content in start.files.items():
        with contextlib.suppress(OSError):  # A name that this file system cannot hold.
            write_tree(Path.cwd(), {name: content})
    folder, runner = Path.cwd(), _Runner()
    reply: object = True
    while True:
        protocol.send(replies, msgspec.msgpack.encode(reply))
        request = pickle.loads(protocol.receive(requests))
        reply = runner.run(request) if request else _changed(folder, start.files)


def _changed(folder: Path, given: Files) -> Files:
    return {name: data for name, data in read_tree(folder).items() if given.get(name) != data}


class _Runner:
    def __init__(self) -> None:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Stream("stdout"), Stream("stderr")
        # The zygote ignores all warnings. In a kernel, one makes a test fail.
        warnings.filters.remove(("ignore", None, Warning, None, 0))  # type: ignore[attr-defined]
        warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
        packages = (n for n, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(packages, 0), "")  # As in IPython.
        libraries.adapt()
        determinism.install()
        determinism.rewind()
        self._refusals, self._examiner = Refusals(), Examiner(self._on_endless, ())
        SHELL.on_command = self._refusals.on_command
        self._names, self._flags = SHELL.user_ns, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._checkpoint: dict[str, Any] | None = None

    def run(self, request: protocol.CellRequest) -> protocol.CellReply:
        if request.rewinds:
            self._checkpoint = self._checkpoint or dict(self._names)
            self._names.clear()
            self._names.update(self._checkpoint)
            determinism.rewind()
        reply = self._reply = protocol.CellReply()
        OUTPUTS.clear()
        self._refusals.found, SHELL.errors = "", []
        counter = StepCounter(request.most_steps, request.most_steps, request.with_coverage)
        try:
            with counter if request.most_steps else self._examiner:
                self._execute(request)
        except BaseException as error:
            SHELL.errors.append(error)
        if request.is_quiet and "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")
        SHELL.events.trigger("post_execute")
        if SHELL.errors:
            self._describe(SHELL.errors[0])
        reply.shown, reply.refused, reply.steps = OUTPUTS.shown, self._refusals.found, counter.steps
        reply.covered = _in_cells(list(counter.covered))
        return reply

    def _execute(self, request: protocol.CellRequest) -> None:
        source, file = request.source, f"{syntax.CELL_PREFIX}cell {request.index}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        syntax.cell_statements[file], parts = _compiled(source, file, self._flags, request.is_test)
        SHELL.history_manager.input_hist_parsed.append(source)  # Tests may search `In`.
        value = None
        for code in parts:
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            value = eval(code, self._names)
            if code.co_flags & inspect.CO_COROUTINE:
                value = asyncio.run(value)
        if value is not None and not DisplayHook.semicolon_at_end_of_expression(source):
            self._names["_"] = value
            # As a partial score, np.float64(0.5) means 0.5.
            is_score = request.is_test and isinstance(value, np.integer | np.floating)
            if request.is_test or not request.is_quiet:
                data, _ = SHELL.display_formatter.format(value.item() if is_score else value)
                OUTPUTS.display("result", data)

    def _on_endless(self, place: str) -> None:
        if not place:
            self._reply.is_overdue = True
            return
        self._reply.is_endless = True
        raise Endless

    def _describe(self, error: BaseException) -> None:
        reply, frames = self._reply, traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line or 0) for frame, line in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0))
        in_cells = _in_cells(places)
        reply.raised, reply.frames = describe(error), in_cells[:1] + in_cells[1:][-_FRAMES:]
        cause: BaseException | None = error
        for _ in range(_CAUSES):
            if cause is None:
                break
            self._refusals.on_error(cause)
            # A part that an installed package lacks is a slip.
            if isinstance(cause, ModuleNotFoundError) and cause.name and "." not in cause.name:
                reply.missing = cause.name
            cause = cause.__cause__ or cause.__context__


@lru_cache(maxsize=64)
def _compiled(
    source: str, file: str, flags: int, is_test: bool
) -> tuple[list[ast.stmt], list[CodeType]]:
    """The cell's statements, and their code. The last expression's gives its value."""
    body = parse_cell(source, file, None if is_test else SHELL.transform_cell).body
    last = body[-1] if body and isinstance(body[-1], ast.Expr) else None
    module = ast.Module(body[:-1] if last else body, type_ignores=[])
    parts = [compile(module, file, "exec", flags, dont_inherit=True)]
    if last:
        parts.append(compile(ast.Expression(last.value), file, "eval", flags, dont_inherit=True))
    return body, parts


def _in_cells(places: list[tuple[str, int]]) -> list[tuple[int, int]]:
    return [(int(cell[1]), line) for file, line in places if (cell := _CELL_FILE.fullmatch(file))]
