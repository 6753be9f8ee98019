"""One submission's time in the sandbox, seen from the trusted side.

A child that crashes or overruns is replaced: the cells run again, less the fatal statement.
"""

import pickle
import time
from collections import Counter
from types import TracebackType
from typing import Annotated, Self

import msgspec
import psutil

from autograder.sandbox import watchdog, wire
from autograder.sandbox.launcher import Launcher, Process, SandboxFailure
from autograder.settings import Limits

_CELLS = "(cells)"
_KILLED = -9
_IMPORT_FACTOR = 5
_MAX_FATAL_STATEMENTS = 8
_MAX_STOPS_PER_EXERCISE = 3
_MAX_PROGRESS_MESSAGES = 200_000
_REPLIES = Annotated[list[bytes], msgspec.Meta(min_length=1)]
_BROKEN = (EOFError, OSError, wire.ReplyTooLarge, msgspec.DecodeError)


class Stopped(Exception):
    """The student's code had to be stopped, or ended its own process. The message says how."""

    def __init__(self, how: str, timed_out: bool = False) -> None:
        super().__init__(how)
        self.timed_out = timed_out


class Session:
    def __init__(self, launcher: Launcher, limits: Limits, program: wire.Program) -> None:
        self.cell_problems: dict[int, wire.Raised] = {}
        """The first failure of each cell that had one, by the cell's index."""
        self._launcher, self._limits, self._program = launcher, limits, program
        self._watchdog = watchdog.Watchdog(limits.cpu_seconds)
        self._process: Process | None = None
        self._fatal: set[tuple[int, int]] = set()
        self._definitions_only = False
        self._unloadable: Stopped | None = None
        self._stops: dict[str, dict[str, Stopped]] = {}
        self._timeouts: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._watchdog.close()
        if self._process:
            self._launcher.end(self._process)

    def ask(self, exercise: str, probe: str, request: bytes) -> bytes:
        """Raises `Stopped`. A probe that was stopped once is not run again for that exercise."""
        stops = self._stops.setdefault(exercise, {})
        if probe in stops or len(stops) >= _MAX_STOPS_PER_EXERCISE:
            raise stops.get(probe) or next(iter(stops.values()))
        try:
            return self._exchange(exercise, [request])[0]
        except Stopped as stop:
            stops[probe] = stop
            raise

    def ask_ahead(self, exercise: str, requests: list[bytes]) -> list[bytes]:
        """The replies in order. There are none if one of the requests stops the child."""
        self._stops.setdefault(exercise, {})
        replies: list[bytes] = []
        try:
            while len(replies) < len(requests):
                replies += self._exchange(exercise, requests[len(replies) :])
                # Running out of memory is slow, and would happen again for each request.
                if sum(map(len, replies)) > wire.MAX_REPLY_BYTES or b"MemoryError" in replies[-1]:
                    break
        except Stopped:
            self._watchdog.spent[exercise] = 0
            return []
        return replies

    def _exchange(self, exercise: str, requests: list[bytes]) -> list[bytes]:
        process = self._process or self._load()
        try:
            self._watch(exercise)
            wire.send(process.requests, pickle.dumps(requests))
            message = wire.receive(process.replies, wire.MAX_REPLY_BYTES)
            return msgspec.msgpack.decode(message, type=_REPLIES)
        except _BROKEN as error:
            raise self._stopped(process, error, exercise) from None
        finally:
            self._watchdog.task = None

    def abandon(self, exercise: str, probe: str, how: str) -> Stopped:
        """End a child that is alive but past use: out of memory, or answering nonsense."""
        if self._process:
            process, self._process = self._process, None
            self._launcher.end(process)
        return self._stops[exercise].setdefault(probe, Stopped(how))

    def _watch(self, account: str, factor: float = 1) -> None:
        # After one endless loop the next is likely, so it is given less time.
        factor /= 4 if self._timeouts[account] else 1
        seconds = self._limits.cpu_seconds * factor
        self._watchdog.task = watchdog.Task(self._watched, seconds, account)

    def _load(self) -> Process:
        while not self._unloadable:
            process = self._process = self._launcher.start()
            self._watched = psutil.Process(process.pid)
            self._watchdog.spent[_CELLS] = 0
            self._place = (0, 0)
            try:
                self._run_cells(process)
                return process
            except _BROKEN as error:
                stop = self._stopped(process, error, _CELLS)
            finally:
                self._watchdog.task = None
            self.cell_problems.setdefault(self._place[0], wire.Raised("", f"It {stop}."))
            self._fatal.add(self._place)
            if len(self._fatal) > 2 * _MAX_FATAL_STATEMENTS or self._place[1] == 0:
                self._unloadable = stop
            elif len(self._fatal) >= _MAX_FATAL_STATEMENTS or self._watchdog.overdrawn(_CELLS):
                self._definitions_only = True
        raise self._unloadable

    def _run_cells(self, process: Process) -> None:
        load = (self._program, self._fatal, self._definitions_only)
        self._watch(_CELLS, _IMPORT_FACTOR)
        wire.send(process.requests, pickle.dumps(load))
        for _ in range(_MAX_PROGRESS_MESSAGES):
            message = wire.receive(process.replies, wire.MAX_REPLY_BYTES)
            step = msgspec.msgpack.decode(message, type=wire.Progress)
            if step.cell == -1:
                return
            if not 0 <= step.cell < len(self._program.cells):
                break
            if step.raised:
                self.cell_problems.setdefault(step.cell, step.raised)
            self._place = (step.cell, step.statement)
            self._watch(_CELLS, _IMPORT_FACTOR if step.importing else 1)
        raise EOFError

    def _stopped(self, process: Process, error: Exception, account: str) -> Stopped:
        self._watchdog.task, self._process = None, None
        ended_itself = psutil.LINUX and isinstance(error, EOFError) and _has_ended(self._watched)
        status = self._launcher.end(process)
        verdict, self._watchdog.verdict = self._watchdog.verdict, None
        if verdict == watchdog.STARVED:
            raise SandboxFailure("The machine is too busy to run student code. Grade again.")
        if verdict == watchdog.TIME:
            self._timeouts[account] += 1
            return Stopped("was still running when its time was up", timed_out=True)
        if verdict == watchdog.DISK:
            return Stopped(f"wrote more than {watchdog.MAX_WRITTEN_BYTES // 2**20} MB")
        if isinstance(error, wire.ReplyTooLarge):
            return Stopped(f"gave a result of more than {wire.MAX_REPLY_BYTES // 2**20} MB")
        if ended_itself and status == _KILLED:  # Confined code cannot send signals.
            raise SandboxFailure("Something outside the grader killed the sandbox. Grade again.")
        return Stopped("crashed or ended the Python process")


def _has_ended(process: psutil.Process) -> bool:
    """A dying process closes its pipes a moment before it is seen to be dead."""
    for _ in range(200):
        if process.status() == psutil.STATUS_ZOMBIE:
            return True
        time.sleep(0.002)
    return False
