"""Runs an ordinary notebook's cells in a confined child, seen from the trusted side.

The child gets each cell only when its turn has come, so it holds no test before then.
"""

import pickle
from typing import TypeVar

import msgspec

from autograder.files import Files
from autograder.sandbox import protocol
from autograder.sandbox.supervisor import BROKEN, TIME_UP, Stopped, Supervisor, Uncertainty
from autograder.sandbox.watchdog import Task

Reply = TypeVar("Reply")
_EXAMINATION_SECONDS = 3
_SOONER_AFTER_A_LOOP = 10


class Kernel(Supervisor):
    """Its methods raise `Stopped`, after which `start` gives a new child."""

    _has_looped = False

    @property
    def is_out_of_time(self) -> bool:
        return self._watchdog.spent > self._budget

    def start(self, files: Files) -> None:
        """A fresh child, in a folder that holds these files."""
        self._end_child()
        if self.is_out_of_time:
            raise Stopped(TIME_UP, doubt=Uncertainty.SLOW)
        self._start_child()
        self._ask(protocol.NotebookStart(files), bool)

    def run(self, request: protocol.CellRequest) -> protocol.CellReply:
        reply = self._ask(request, protocol.CellReply)
        self._has_looped |= reply.is_endless
        reply.is_overdue |= not reply.is_endless and self._task.used > self._limits.cpu_seconds
        return reply

    def written_files(self) -> Files:
        """What the cells have made or changed in their folder."""
        return self._ask(None, dict[str, bytes])

    def _ask(self, request: object, kind: type[Reply]) -> Reply:
        assert self._process
        seconds, watchdog = self._limits.cpu_seconds, self._watchdog
        watchdog.deadline = min(self._budget, watchdog.spent + seconds + _EXAMINATION_SECONDS)
        self._task = Task(seconds / (_SOONER_AFTER_A_LOOP if self._has_looped else 1), True)
        self._begin(self._task)
        try:
            protocol.send(self._process.requests, pickle.dumps(request))
            message = protocol.receive(self._process.replies, protocol.MAX_REPLY_BYTES)
            reply = msgspec.msgpack.decode(message, type=kind)
        except BROKEN as error:
            raise self._stopped(watchdog.finish(), error) from None
        if overrun := watchdog.finish():
            raise self._stopped(overrun, None)
        return reply
