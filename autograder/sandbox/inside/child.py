"""The student's side of the sandbox: load the cells, then answer requests until the pipe closes.

Nothing here is trusted once the first cell has run.
"""

import builtins
import contextlib
import importlib
import io
import operator
import os
import pickle
import re
import sys
import time
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import msgspec
import threadpoolctl

from autograder.cells import Role
from autograder.files import Files, write_tree
from autograder.sandbox import protocol
from autograder.sandbox.inside import calls, determinism, endless_loops, sklearn_shortcuts, syntax
from autograder.sandbox.inside.calls import Interpreter
from autograder.sandbox.inside.candidates import Candidates
from autograder.sandbox.inside.cells import CellRunner
from autograder.sandbox.inside.stand_ins import Replacer
from autograder.sandbox.scratch import empty_folder
from autograder.sandbox.values import figures

_BATCH_SECONDS, _BATCH_REPLY_BYTES = 0.05, 20_000
_KIT_PROBES = {each.__name__: each for each in (calls, figures)}
_probe_modules: dict[str, types.ModuleType] = {"builtins": builtins, "_operator": operator}


class _Discard(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


def preload(imports: list[str], files: Files) -> None:
    """Import libraries, and the course's own modules out of `files`, before any student."""
    warnings.simplefilter("ignore")
    threadpoolctl.ThreadpoolController.__init__ = _find_no_thread_pools
    folder = Path.cwd()
    write_tree(folder, files)
    sys.path.append(str(folder))
    for name in imports:
        # A name that ends in "?" was read from a notebook, and may be no module.
        with contextlib.suppress(*[Exception] * name.endswith("?")):
            _probe_modules[name] = importlib.import_module(name.removesuffix("?"))
    sklearn_shortcuts.install()
    sys.dont_write_bytecode = True
    empty_folder(folder)
    sys.path_importer_cache.pop(str(folder), None)


def _find_no_thread_pools(controller: Any) -> None:
    """scikit-learn would have it read /proc to limit the threads, of which there is one anyway."""
    controller.lib_controllers = []


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    load = pickle.loads(protocol.receive(requests))
    if isinstance(load, protocol.NotebookStart):
        from autograder.sandbox.inside import notebook  # Its zygote has loaded it.

        notebook.serve(load, requests, replies)
    program, omissions, endless_places = load
    for files in (program.support_files, program.own_files):
        with contextlib.suppress(OSError):  # A name that this file system cannot hold.
            write_tree(Path.cwd(), files)
    given = program.support_files.keys() - program.own_files.keys()
    syntax.course_files.update(str(Path.cwd() / name) for name in (*given, "probes.py"))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    namespace = vars(main)
    replacer, cell = None, 0

    def report(step: protocol.Progress) -> None:
        nonlocal cell
        protocol.send(replies, protocol.encode(step))
        if step.cell != cell:
            cell = step.cell
            figures.close_figures()
        if replacer:
            replacer.before_statement(step.cell)

    def prepare(name: str) -> None:
        if replacer:
            replacer.bind_definitions()
        if name not in namespace and _is_unwritten_variable(name, program):
            raise NotImplementedError

    runner = CellRunner(namespace, program, omissions, report)
    _imitate_notebook(runner)
    determinism.install()
    determinism.stop_clock()
    determinism.rewind()
    if program.stand_ins:
        replacer = Replacer(namespace, program.stand_ins)
        determinism.rewind()
    runner.run()
    report(protocol.Progress(cell=-1))

    def report_endless(place: str) -> None:
        protocol.send(replies, msgspec.msgpack.encode(place))
        os._exit(0)

    examiner = endless_loops.Examiner(report_endless, endless_places)
    own_files = frozenset(program.own_files)
    interpreter = Interpreter(namespace, _find_probe, own_files, runner.missing, prepare)
    candidates = Candidates(namespace, program, interpreter)
    while True:
        batch: list[bytes | protocol.CandidateCall] = pickle.loads(protocol.receive(requests))
        answers, until = [], time.process_time() + _BATCH_SECONDS
        for request in batch:
            determinism.rewind()
            if isinstance(request, protocol.CandidateCall):
                answers.append(candidates.answer(request))
                continue
            with examiner:
                answers.append(interpreter.answer(request))
            # Reporting back restarts the time limit, which is meant for one call.
            if time.process_time() > until or len(answers[-1]) > _BATCH_REPLY_BYTES:
                break
        protocol.send(replies, msgspec.msgpack.encode(answers))


def _is_unwritten_variable(name: str, program: protocol.Program) -> bool:
    """Whether it is an answer that no stub defines, and that none of the student's code sets."""
    word = re.escape(name)
    own = (cell.source for cell in program.cells if cell.role in (Role.OWN, Role.SCRIPT))
    return (
        any(name in names for names in program.graded.values())
        and not any(re.search(rf"\b(?:def|class) +{word}\b", stub) for stub in program.stubs)
        and not any(re.search(rf"(?m)^[^#\n]*\b{word}\b[^\n]*=", source) for source in own)
        and any(cell.role == Role.STUB for cell in program.cells)
    )


def _find_probe(module: str, name: str) -> Callable[..., Any]:
    found = _KIT_PROBES.get(module) or _probe_modules[module.rpartition(".")[2]]
    probe: Callable[..., Any] = getattr(found, name)
    return probe


def _imitate_notebook(shell: CellRunner) -> None:
    discard, real_print = _Discard(), print

    def quiet_print(*values: object, file: Any = None, **options: Any) -> None:
        """Output that nobody will read is not even formatted: printing costs no CPU time."""
        target = sys.stdout if file is None else file
        if target is not discard:
            real_print(*values, file=target, **options)

    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), discard, discard
    vars(builtins).update(
        print=quiet_print, display=lambda *_, **__: None, get_ipython=lambda: shell
    )


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)
