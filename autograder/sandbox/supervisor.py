"""Keeps one submission's children within its limits, one at a time, and says why one ended."""

import contextlib
import time
from enum import Enum, auto
from types import TracebackType
from typing import Self

import msgspec
import psutil

from autograder.sandbox import memory, protocol
from autograder.sandbox.launcher import Launcher, Process, SandboxFailure
from autograder.sandbox.watchdog import MAX_FILES, MAX_WRITTEN_BYTES, Overrun, Task, Watchdog
from autograder.settings import Limits

BROKEN = (EOFError, OSError, protocol.ReplyTooLarge, msgspec.DecodeError)
TIME_UP = "was still running when its time was up"
_KILLED = -9


class Uncertainty(Enum):
    """Why an exercise may have failed through no fault of the answer's logic."""

    SLOW = auto()
    SLOW_STATEMENT = auto()
    MEMORY = auto()
    LARGE_RESULTS = auto()


class Stopped(Exception):
    """The student's code had to be stopped, or ended its own process. The message says how."""

    def __init__(
        self, how: str, is_endless: bool = False, doubt: Uncertainty | None = None
    ) -> None:
        super().__init__(how)
        self.is_endless, self.doubt = is_endless, doubt


class Supervisor:
    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        started: float,
        budget: float,
        for_experiments: float = 0,
    ) -> None:
        """`started` is this process's CPU time when it took up the submission."""
        self._launcher, self._limits, self._budget = launcher, limits, budget
        self._watchdog = Watchdog(for_experiments, started, launcher.scratch)
        self._watchdog.deadline = budget
        self._process: Process | None = None
        self._has_less_memory = False
        self._child_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._watchdog.close()
        self._end_child()
        if not error:
            self._require_watchdog()

    @property
    def is_out_of_time(self) -> bool:
        return self._watchdog.spent > self._watchdog.deadline

    def _begin(self, task: Task) -> None:
        self._watchdog.begin(task)
        self._require_watchdog()

    def _require_watchdog(self) -> None:
        if failure := self._watchdog.failure:
            raise SandboxFailure(f"The time limit could not be kept ({failure!r}).")

    def _memory_doubt(self) -> Uncertainty | None:
        return Uncertainty.MEMORY if self._has_less_memory else None

    def _start_child(self) -> Process:
        memory_mb = memory.affordable_mb(self._limits.memory_mb)
        self._has_less_memory |= memory_mb < self._limits.memory_mb
        self._process = self._launcher.start(memory_mb)
        self._watched = psutil.Process(self._process.pid)
        self._watchdog.attach(self._watched)
        return self._process

    def _end_child(self) -> int:
        """Returns its exit code, or -signal."""
        if not self._process:
            return 0
        process, self._process, seen = self._process, None, self._watchdog.detach()
        status, seconds = self._launcher.end(process)
        self._watchdog.charge(max(seconds, seen))
        self._child_seconds += max(seconds, seen)
        return status

    def _stopped(self, overrun: Overrun | None, error: Exception | None) -> Stopped:
        ended_itself = psutil.LINUX and isinstance(error, EOFError) and _has_ended(self._watched)
        status = self._end_child()
        self._require_watchdog()
        if overrun is Overrun.STARVED:
            raise SandboxFailure("The machine is too busy to run student code. Grade again.")
        if overrun is Overrun.DISK:
            return Stopped(f"wrote more than {MAX_WRITTEN_BYTES // 2**20} MB")
        if overrun is Overrun.FILES:
            return Stopped(f"made more than {MAX_FILES:,} files")
        if overrun:
            return Stopped(TIME_UP, doubt=Uncertainty.SLOW)
        if isinstance(error, protocol.ReplyTooLarge):
            return Stopped(f"gave a result of more than {protocol.MAX_REPLY_BYTES // 2**20} MB")
        if ended_itself and status == _KILLED:  # Confined code cannot send signals.
            raise SandboxFailure("Something outside the grader killed the sandbox. Grade again.")
        return Stopped("crashed or ended the Python process", doubt=self._memory_doubt())


def _has_ended(process: psutil.Process) -> bool:
    """A dying process closes its pipes a moment before it is seen to be dead."""
    for _ in range(200):
        with contextlib.suppress(Exception):  # As in the watchdog, the counter may be unreadable.
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        time.sleep(0.002)
    return False
