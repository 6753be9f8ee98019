"""Counts what a submission costs, and ends a child that overruns.

Time spent waiting for a busy machine does not count. Time spent blocked does.
"""

import contextlib
import os
import signal
import threading
import time
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import psutil

from autograder.sandbox.scratch import holds_more_than

MAX_WRITTEN_BYTES = 512 * 2**20
# Removing files costs more than making them. They are counted as the kernel's time grows.
MAX_FILES, _KERNEL_SECONDS_PER_COUNT = 10_000, 0.2
_POLL_SECONDS = 0.05
_WALL_CLOCK_FACTOR = 100
# What the kernel spends, mostly on fresh memory, varies severalfold with the state of the machine.
_KERNEL_WEIGHT = 0.25


class Overrun(Enum):
    TIME = auto()
    """The task ran past its own limit."""
    DEADLINE = auto()
    EXPERIMENTS = auto()
    DISK = auto()
    FILES = auto()
    STARVED = auto()


@dataclass
class Task:
    """One wait for the child. It is timed from its first poll, so quick ones cost nothing."""

    seconds: float
    is_examined: bool = False
    """Past `seconds`, and at each doubling, the child looks for an endless loop and may go on."""
    examinations: int = 0
    is_experiment: bool = False
    used: float = 0
    blocked: float = 0
    """For how long the child has not run at all."""
    started: float = 0


class Watchdog:
    def __init__(self, experiment_seconds: float, started: float, scratch: Path) -> None:
        """`started` is this process's CPU time when it took up the submission."""
        self.deadline = float("inf")
        """The value of `spent` at which a task is ended, whatever its own limit."""
        self.experiment_seconds = experiment_seconds
        """What is left of them."""
        self.failure: BaseException | None = None
        self._settled, self._scratch = -started, scratch
        self._kernel_at_count = 0.0
        self._task: Task | None = None
        self._overrun_found: Overrun | None = None
        self._child: psutil.Process | None = None
        self._user = self._kernel = 0.0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._total()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def attach(self, child: psutil.Process) -> None:
        with self._lock:
            self._child, self._user, self._kernel = child, 0.0, 0.0
            self._kernel_at_count = 0.0

    def detach(self) -> float:
        """Returns the child's CPU time as last seen. Pass that, or a later reading, to `charge`."""
        with self._lock:
            seconds = self._user + self._kernel
            self._child, self._user, self._kernel = None, 0.0, 0.0
            return seconds

    def charge(self, seconds: float) -> None:
        with self._lock:
            self._settled += seconds
            self._total()

    def begin(self, task: Task) -> None:
        with self._lock:
            if (
                not self._overrun_found
            ):  # Otherwise the child is being ended, and `finish` says why.
                self._task, task.started = task, time.monotonic()

    def finish(self) -> Overrun | None:
        """Why the child was ended, if it was."""
        with self._lock:
            overrun, self._overrun_found, self._task = self._overrun_found, None, None
            return overrun

    def _total(self) -> None:
        self.spent = self._settled + time.process_time() + self._user + self._kernel

    def _watch(self) -> None:
        try:
            followed = None
            while not self._closed.wait(_POLL_SECONDS):
                with self._lock:
                    if self._child:
                        self._poll(self._child, is_timed=self._task is followed)
                    self._total()
                    followed = self._task
        except BaseException as error:
            with self._lock:
                self.failure = error
                if self._child:
                    _kill(self._child)

    def _poll(self, child: psutil.Process, is_timed: bool) -> None:
        user, kernel = _cpu_seconds(child) or (self._user + _POLL_SECONDS, self._kernel)
        step = user - self._user + _KERNEL_WEIGHT * (kernel - self._kernel)
        cost = user - self._user + kernel - self._kernel
        self._user, self._kernel = user, kernel
        if not (task := self._task):
            return
        # A process that blocks uses no CPU, but is not waiting for one either.
        if step == 0 and _is_sleeping(child):
            step = cost = _POLL_SECONDS
            task.blocked += step
            self._settled += step
        elif step:
            task.blocked = 0
        task.used += step * is_timed
        self.experiment_seconds -= cost * task.is_experiment
        if overrun := self._overrun(child, task):
            self._overrun_found, self._task = overrun, None
            _kill(child)
        elif task.used > task.seconds * 2**task.examinations:
            task.examinations += 1
            is_blocked = task.blocked > task.seconds / 2
            _signal(child, signal.SIGUSR2 if is_blocked else signal.SIGUSR1)

    def _overrun(self, child: psutil.Process, task: Task) -> Overrun | None:
        if _written_bytes(child) > MAX_WRITTEN_BYTES:
            return Overrun.DISK
        if self._kernel > self._kernel_at_count + _KERNEL_SECONDS_PER_COUNT:
            self._kernel_at_count = self._kernel
            if holds_more_than(self._scratch, MAX_FILES):
                return Overrun.FILES
        if task.used > task.seconds and not (task.is_examined and hasattr(signal, "SIGUSR1")):
            return Overrun.TIME
        if self.spent > self.deadline:
            return Overrun.DEADLINE
        if task.is_experiment and self.experiment_seconds <= 0:
            return Overrun.EXPERIMENTS
        if time.monotonic() - task.started > _WALL_CLOCK_FACTOR * max(task.seconds, task.used):
            # Only Linux tells a blocked process from one that waits for a CPU.
            return Overrun.STARVED if psutil.LINUX else Overrun.TIME
        return None


def _kill(child: psutil.Process) -> None:
    _signal(child, getattr(signal, "SIGKILL", signal.SIGTERM))


def _signal(child: psutil.Process, number: int) -> None:
    # Not through psutil, which reads /proc first. The id is safe: an attached child is not reaped.
    with contextlib.suppress(ProcessLookupError):
        os.kill(child.pid, number)


# Kernels that imitate Linux, such as gVisor, lack some counters or garble them. psutil then raises
# whatever its parser runs into.


def _cpu_seconds(child: psutil.Process) -> tuple[float, float] | None:
    with contextlib.suppress(Exception):
        # On Windows a virtual environment's python.exe only launches the real interpreter.
        family = [child, *child.children()] if psutil.WINDOWS else [child]
        times = [member.cpu_times() for member in family]
        return sum(each.user for each in times), sum(each.system for each in times)
    return None


def _is_sleeping(child: psutil.Process) -> bool:
    with contextlib.suppress(Exception):
        return bool(child.status() == psutil.STATUS_SLEEPING)
    return True


def _written_bytes(child: psutil.Process) -> int:
    with contextlib.suppress(Exception):
        return int(child.io_counters().write_chars)
    return 0
