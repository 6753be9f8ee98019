"""Code under test, the student's or a reference's, behind one interface of plain data."""

import hashlib
import itertools
import marshal
import sys
from collections import deque
from pathlib import PurePath
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from autograder.harness.earlier_code import EarlierCode
from autograder.sandbox import protocol
from autograder.sandbox.inside.calls import Interpreter
from autograder.sandbox.session import Session, Stopped
from autograder.sandbox.values.figures import close_figures

_REMEMBERED_REFERENCE_REPLIES = 50_000


class StudentError(Exception):
    """The student's code raised. It is also of the built-in type raised, for `pytest.raises`."""

    raised: protocol.Raised


class ReferenceFailed(Exception):
    """A varied reference raised. With the plain reference, that is a fault of the suite."""

    raised: protocol.Raised | None = None


class CodeUnderTest:
    """Equal requests that involve no live object are answered from memory."""

    memory: dict[tuple[int, bytes], bytes]
    serial = 0

    def __init__(self) -> None:
        self.facts: dict[Any, Any] = {}
        self.missing_modules: set[str] = set()

    def require_time(self) -> None:
        """Raises `Stopped` if no more time may be spent on this code."""

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        raise NotImplementedError

    def past_use(self, probe: str, how: str) -> Exception:
        return ReferenceFailed(how)

    def key(self, request: bytes) -> tuple[int, bytes]:
        return self.serial, hashlib.sha1(request, usedforsecurity=False).digest()


class Question(NamedTuple):
    probe: str
    request: bytes


class StudentCode(CodeUnderTest):
    def __init__(self, session: Session, exercise: str, likely: list[bytes]) -> None:
        """The `likely` requests are sent ahead in bulk, which saves a round trip for each."""
        super().__init__()
        self._session, self._exercise = session, exercise
        replies = session.ask_ahead(exercise, likely)
        self.memory = {self.key(ask): reply for ask, reply in zip(likely, replies, strict=False)}
        self.transcript: list[tuple[Question, bytes]] = []
        """What was asked after those, with the replies."""
        self.was_stopped = len(replies) < len(likely)
        self._unread: deque[tuple[Question, bytes]] = deque()

    def rewind(self) -> None:
        """The questions so far will come again. To run them twice might change the answers."""
        self._unread, self.transcript = deque(self.transcript), []

    def require_time(self) -> None:
        self._session.require_time(self._exercise)

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        question = Question(probe, request)
        if self._unread and self._unread[0][0] == question:
            reply = self._unread.popleft()[1]
        else:
            try:
                reply = self._session.ask(self._exercise, probe, request)
            except Stopped:
                self.was_stopped = True
                raise
        self.transcript.append((question, reply))
        return reply

    def past_use(self, probe: str, how: str) -> Exception:
        self.was_stopped = True
        return self._session.abandon(self._exercise, probe, how)


class ReferenceCode(CodeUnderTest):
    """The course's own code, run in this process. Its replies are remembered across students."""

    memory = {}  # noqa: RUF012
    _serials = itertools.count(1)

    def __init__(self, source: str, earlier: EarlierCode | None = None) -> None:
        super().__init__()
        self.serial = next(self._serials)
        self._earlier = earlier or EarlierCode()
        self._bytecode = marshal.dumps(compile(source, self._earlier.file, "exec", optimize=2))
        self.namespace: dict[str, Any] = {}
        self._interpreter: Interpreter | None = self._start()

    def forget_objects(self) -> None:
        if self._interpreter:
            self._interpreter.forget_objects()

    def unload(self) -> None:
        """Frees most of its memory. It loads again for a request whose reply is not remembered."""
        self.namespace.clear()
        self._interpreter = None

    def _start(self) -> Interpreter:
        self.namespace["__name__"] = "reference"
        self._load()
        files = (self._earlier.file, *(cell.file for cell in self._earlier.above))
        return Interpreter(
            self.namespace,
            lambda module, name: getattr(sys.modules[module], name),
            frozenset(PurePath(file).name for file in files),
            prepare=self._provide,
        )

    def _load(self) -> None:
        self._loaded = self._earlier.used
        for code in (*(cell.code for cell in self._loaded), marshal.loads(self._bytecode)):
            close_figures()
            exec(code, self.namespace)

    def _provide(self, name: str) -> None:
        """A test may use a name from the setup cell or an earlier exercise."""
        if name not in self.namespace:
            self._earlier.provide(name)
            if self._earlier.used != self._loaded:
                self._load()

    def is_variable(self, name: str) -> bool:
        self._provide(name)
        value = self.namespace.get(name, callable)
        return not (callable(value) or isinstance(value, ModuleType))

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        if len(self.memory) > _REMEMBERED_REFERENCE_REPLIES:
            self.memory.clear()
        self._interpreter = self._interpreter or self._start()
        self.namespace["observed"] = observed
        with np.errstate(all="ignore"):
            return self._interpreter.answer(request)


class RecordingReference(ReferenceCode):
    """The reference in a student's place. What the tests ask of it, they will likely ask of all."""

    def __init__(self, source: str, earlier: EarlierCode | None = None) -> None:
        super().__init__(source, earlier)
        self.memory = {}
        self._requests: list[bytes] = []

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        self._requests.append(request)
        return super().ask(probe, request, observed)

    def plain_requests(self) -> list[bytes]:
        return [request for request in self._requests if self.key(request) in self.memory]
