"""One submission's time in the sandbox, seen from the trusted side.

A child that crashes or overruns is replaced. The cells then run again, less the fatal statement
and the slow experiments. Each exercise may use what is left of the submission's budget, but for a
share that is kept for each exercise after it.
"""

import contextlib
import copy
import pickle
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import msgspec
from msgspec.structs import replace

from autograder.sandbox import protocol
from autograder.sandbox.launcher import Launcher, Process, SandboxFailure
from autograder.sandbox.supervisor import BROKEN, TIME_UP, Stopped, Supervisor, Uncertainty
from autograder.sandbox.watchdog import Overrun, Task
from autograder.settings import Limits

__all__ = ["Session", "Stopped", "Uncertainty"]

# In multiples of `cpu_seconds`. The promise is 15; the rest is for starting and clearing up.
_SUBMISSION_FACTOR = 13
_EXPERIMENTS_FACTOR = 3
_IMPORT_FACTOR = 5
_KEPT_SHARE = 0.6
_MAX_FATAL_STATEMENTS = 8
_MAX_STOPS_PER_EXERCISE = 3
_MAX_PROGRESS_MESSAGES = 200_000
_MAX_BYTES_PER_EXERCISE = 4 * protocol.MAX_REPLY_BYTES
_REPLIES_OR_ENDLESS_PLACE = msgspec.msgpack.Decoder(
    Annotated[list[bytes], msgspec.Meta(min_length=1)] | str
)


class Session(Supervisor):
    def __init__(
        self, launcher: Launcher, limits: Limits, program: protocol.Program, started: float
    ) -> None:
        """`started` is this process's CPU time when it took up the submission."""
        seconds = limits.cpu_seconds
        super().__init__(
            launcher, limits, started, _SUBMISSION_FACTOR * seconds, _EXPERIMENTS_FACTOR * seconds
        )
        self.cell_problems: dict[int, protocol.Raised] = {}
        """The first failure of each cell that had one, by the cell's index."""
        self.doubts: dict[str, Uncertainty] = {}
        self.omissions = protocol.Omissions()
        self.program = program
        self._is_first_load = True
        self._unloadable: Stopped | None = None
        self._stops: dict[str, dict[str, Stopped]] = {name: {} for name in program.graded}
        self._given_up: dict[str, Stopped] = {}
        self._endless_places: set[str] = set()
        self._looping: set[str] = set()
        self._received: Counter[str] = Counter()

    @contextlib.contextmanager
    def sibling(self, sources: Mapping[int, str]) -> Iterator[Session]:
        """A session for these cells changed, without experiments, and within the same budget.

        It has a child of its own. This session's child ends, and another starts when it is needed.
        """
        self._end_child()
        started = time.process_time() - self._watchdog.spent
        other = Session(self._launcher, self._limits, self.program.with_sources(sources), started)
        other.omissions = replace(copy.deepcopy(self.omissions), experiments=True)
        other._is_first_load, other._endless_places = False, set(self._endless_places)
        try:
            with other:
                yield other
        finally:
            self._watchdog.charge(other._child_seconds)
            self._child_seconds += other._child_seconds

    def ask_candidate(self, call: protocol.CandidateCall) -> bytes:
        """Raises `Stopped`, which is held against that candidate alone."""
        exercise = next(iter(self.program.graded))
        self._received.clear()
        return self._exchange(exercise, [call], Task(self._limits.cpu_seconds / 2))[0]

    def keep_time_for(self, exercises: int) -> None:
        """Sets how far the work from now on may go, given how many exercises come after it."""
        kept = _KEPT_SHARE * exercises / len(self.program.graded)
        self._watchdog.deadline = self._budget * (1 - kept)

    def require_time(self, exercise: str) -> None:
        """Raises `Stopped` once the exercise is given up, even where a reply is remembered.

        So the score so far ends at a whole stage, and hardly depends on the machine's speed.
        """
        if exercise not in self._given_up and self.is_out_of_time:
            self._record(exercise, "", Stopped(TIME_UP, doubt=Uncertainty.SLOW))
            self._end_child()  # It may have threads running.
        if stop := self._given_up.get(exercise):
            raise stop.with_traceback(None)

    def ask(self, exercise: str, probe: str, request: bytes) -> bytes:
        """Raises `Stopped`. A probe that was stopped once is not run again for that exercise."""
        self.require_time(exercise)
        stops = self._stops[exercise]
        if probe in stops or len(stops) >= _MAX_STOPS_PER_EXERCISE:
            raise (stops.get(probe) or next(iter(stops.values()))).with_traceback(None)
        # After one endless loop the next is likely, so it is examined sooner.
        seconds = self._limits.cpu_seconds / (4 if exercise in self._looping else 1)
        try:
            return self._exchange(exercise, [request], Task(seconds, is_examined=True))[0]
        except Stopped as stop:
            self._record(exercise, probe, stop)
            raise

    def ask_ahead(self, exercise: str, requests: list[bytes]) -> list[bytes]:
        """The replies to the first of the requests, for as long as they come quickly."""
        replies: list[bytes] = []
        with contextlib.suppress(Stopped):
            self._process = self._process or self._load()
            until = min(self._watchdog.spent + self._limits.cpu_seconds, self._watchdog.deadline)
            while len(replies) < len(requests) and self._watchdog.spent < until:
                task = Task(self._limits.cpu_seconds / 4)
                replies += self._exchange(exercise, requests[len(replies) :], task)
                # Running out of memory is slow, and would happen again for each request.
                if (
                    self._received[exercise] > protocol.MAX_REPLY_BYTES
                    or b"MemoryError" in replies[-1]
                ):
                    break
        # Handles to objects in a child that has since ended would lead nowhere.
        return replies if self._process else []

    def abandon(self, exercise: str, probe: str, how: str) -> Stopped:
        """End a child that is alive but past use: out of memory, or answering nonsense."""
        self._end_child()
        return self._record(exercise, probe, Stopped(how, doubt=self._memory_doubt()))

    def _record(self, exercise: str, probe: str, stop: Stopped) -> Stopped:
        if stop.doubt:
            self.doubts.setdefault(exercise, stop.doubt)
        if stop.doubt in (Uncertainty.SLOW, Uncertainty.LARGE_RESULTS):
            self._given_up[exercise] = stop
        return self._stops[exercise].setdefault(probe, stop)

    def _exchange(
        self, exercise: str, requests: Sequence[bytes | protocol.CandidateCall], task: Task
    ) -> list[bytes]:
        process = self._process or self._load()
        self._begin(task)
        try:
            protocol.send(process.requests, pickle.dumps(requests))
            message = protocol.receive(process.replies, protocol.MAX_REPLY_BYTES)
            replies: list[bytes] | str = _REPLIES_OR_ENDLESS_PLACE.decode(message)
        except BROKEN as error:
            raise self._stopped(self._watchdog.finish(), error) from None
        overrun = self._watchdog.finish()
        if isinstance(replies, str) and task.examinations:
            self._end_child()
            if not replies:
                raise Stopped(TIME_UP, doubt=Uncertainty.SLOW)
            self._endless_places.add(replies[:1000])
            self._looping.add(exercise)
            raise Stopped(TIME_UP, is_endless=True)
        if overrun or isinstance(replies, str):
            raise self._stopped(overrun, None)
        self._received[exercise] += len(message)
        if self._received[exercise] > _MAX_BYTES_PER_EXERCISE:
            how = f"gave results of more than {_MAX_BYTES_PER_EXERCISE // 2**20} MB in all"
            raise Stopped(how, doubt=Uncertainty.LARGE_RESULTS)
        return replies

    # Loading the cells

    def _load(self) -> Process:
        while not self._unloadable:
            if self.is_out_of_time:
                raise Stopped(TIME_UP, doubt=Uncertainty.SLOW)
            process, error = self._start_child(), None
            try:
                self._run_cells(process)
            except BROKEN as broken:
                error = broken
            self._is_first_load = False
            overrun = self._watchdog.finish()
            if not (overrun or error):
                return process
            self._omit_culprit(overrun, self._stopped(overrun, error))
        raise self._unloadable.with_traceback(None)

    def _run_cells(self, process: Process) -> None:
        seconds, omissions = self._limits.cpu_seconds, self.omissions
        self._place: protocol.Place = (0, "")
        self._begin(task := Task(_IMPORT_FACTOR * seconds))
        load = (self.program, None if self._is_first_load else omissions, self._endless_places)
        protocol.send(process.requests, pickle.dumps(load))
        for _ in range(_MAX_PROGRESS_MESSAGES):
            message = protocol.receive(process.replies, protocol.MAX_REPLY_BYTES)
            step = msgspec.msgpack.decode(message, type=protocol.Progress)
            if task.used:
                omissions.slow.add(self._place)
            if step.cell == -1:
                return
            if not 0 <= step.cell < len(self.program.cells):
                break
            self._place = (step.cell, step.statement[:200])
            self._note(step)
            is_experiment = not (step.needed_by or step.importing)
            task = Task(
                seconds * (_IMPORT_FACTOR if step.importing else 1), is_experiment=is_experiment
            )
            self._begin(task)
        raise EOFError

    def _note(self, step: protocol.Progress) -> None:
        doubt = Uncertainty.SLOW_STATEMENT if self._place in self.omissions.timed_out else None
        if self._place in self.omissions.crashed:
            doubt = self._memory_doubt()
        if step.ends_cell:
            self.omissions.cell_ends.add(self._place)
        if step.raised:
            self.cell_problems.setdefault(step.cell, step.raised)
            if step.raised.kind.endswith("MemoryError"):
                doubt = self._memory_doubt()
        if doubt:
            for exercise in self.program.graded:
                if step.needed_by is None or exercise in step.needed_by:
                    self.doubts.setdefault(exercise, doubt)

    def _omit_culprit(self, overrun: Overrun | None, stop: Stopped) -> None:
        omissions = self.omissions
        if overrun in (Overrun.EXPERIMENTS, Overrun.DEADLINE):
            omissions.experiments = True
            return
        if overrun is Overrun.TIME:
            omissions.timed_out.add(self._place)
        else:
            omissions.crashed.add(self._place)
            omissions.cell_ends.add(self._place)
        fatal = len(omissions.timed_out) + len(omissions.crashed)
        omissions.experiments |= fatal >= _MAX_FATAL_STATEMENTS
        if self._place[1]:
            self.cell_problems.setdefault(self._place[0], protocol.Raised("", f"It {stop}."))
        elif overrun is not Overrun.TIME:
            raise SandboxFailure(f"Before any cell ran, the sandbox {stop}.")
        if fatal > 2 * _MAX_FATAL_STATEMENTS or not self._place[1]:
            self._unloadable = stop
