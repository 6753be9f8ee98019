"""Ends a child that overruns. Time spent waiting for a busy machine does not count against it."""

import contextlib
import threading
import time
from collections import defaultdict
from typing import NamedTuple

import psutil

TIME, DISK, STARVED = "time", "disk", "starved"
MAX_WRITTEN_BYTES = 512 * 2**20
_POLL_SECONDS = 0.05
_WALL_CLOCK_FACTOR = 100
_ACCOUNT_FACTOR = 10
# What the kernel spends, mostly on fresh memory, varies severalfold with the state of the machine.
_KERNEL_WEIGHT = 0.25


class Task(NamedTuple):
    process: psutil.Process
    seconds: float
    account: str


class Watchdog:
    """Set `task` before waiting on the child, and clear it after. `verdict` says why it was ended.

    Only tasks that outlast a poll are measured, so quick calls cost nothing. Each account (the
    cells, or an exercise) may use ten times `cpu_seconds` in all.
    """

    def __init__(self, cpu_seconds: float) -> None:
        self.task: Task | None = None
        self.verdict: str | None = None
        self.spent: defaultdict[str, float] = defaultdict(float)
        self._account_seconds = _ACCOUNT_FACTOR * cpu_seconds
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def overdrawn(self, account: str) -> bool:
        return self.spent[account] > self._account_seconds

    def _watch(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            if task := self.task:
                with contextlib.suppress(psutil.Error):
                    self._follow(task)

    def _follow(self, task: Task) -> None:
        started, used, cpu = time.monotonic(), 0.0, _cpu_seconds(task.process)
        while not self._closed.wait(_POLL_SECONDS) and self.task is task:
            before, cpu = cpu, _cpu_seconds(task.process)
            # A process that blocks for ever uses no CPU, but is not waiting for one either.
            blocked = cpu == before and task.process.status() == psutil.STATUS_SLEEPING
            step = _POLL_SECONDS if blocked else cpu - before
            used += step
            self.spent[task.account] += step
            if _written_bytes(task.process) > MAX_WRITTEN_BYTES:
                self.verdict = DISK
            elif used > task.seconds or self.overdrawn(task.account):
                self.verdict = TIME
            elif time.monotonic() - started > _WALL_CLOCK_FACTOR * task.seconds:
                # Only Linux tells a blocked process from one that waits for a CPU.
                self.verdict = STARVED if psutil.LINUX else TIME
            else:
                continue
            task.process.kill()
            return


def _cpu_seconds(process: psutil.Process) -> float:
    # On Windows a virtual environment's python.exe only launches the real interpreter.
    family = [process, *process.children()] if psutil.WINDOWS else [process]
    times = [member.cpu_times() for member in family]
    return float(sum(each.user + _KERNEL_WEIGHT * each.system for each in times))


def _written_bytes(process: psutil.Process) -> int:
    with contextlib.suppress(AttributeError, psutil.AccessDenied, OSError):
        return int(process.io_counters().write_chars)
    return 0
