"""Code under test, the student's or a reference's, behind one interface of plain data."""

from __future__ import annotations

import builtins
import hashlib
import itertools
import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.interpreter import Interpreter
from autograder.sandbox.session import Session

_REMEMBERED_REFERENCE_REPLIES = 50_000
_MAX_ITEMS = 100_000


class StudentError(Exception):
    """The student's code raised. It is also of the built-in type raised, for `pytest.raises`."""

    raised: wire.Raised


class ReferenceFailed(Exception):
    """A varied reference raised. With the plain reference, that is a fault of the suite."""


@cache
def _error_class(kind: str) -> type[StudentError]:
    builtin = getattr(builtins, kind, None)
    simple = isinstance(builtin, type) and issubclass(builtin, Exception)
    if simple and not kind.startswith(("Unicode", "ExceptionGroup", "Stop")):
        return type(kind, (StudentError, builtin), {})  # type: ignore[arg-type]
    return StudentError


class Subject:
    """Equal requests that involve no live object are answered from memory."""

    memory: dict[tuple[int, bytes], bytes]
    serial = 0

    def __init__(self) -> None:
        self.facts: dict[Any, Any] = {}
        self.missing_modules: set[str] = set()

    def require_time(self) -> None:
        """Raises `Stopped` if no more time may be spent on this subject."""

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        raise NotImplementedError

    def past_use(self, probe: str, how: str) -> Exception:
        return ReferenceFailed(how)

    def key(self, request: bytes) -> tuple[int, bytes]:
        return self.serial, hashlib.sha1(request, usedforsecurity=False).digest()


class SandboxedSubject(Subject):
    def __init__(self, session: Session, exercise: str, likely: list[bytes]) -> None:
        """The `likely` requests are sent ahead in bulk, which saves a round trip for each."""
        super().__init__()
        self._session, self._exercise = session, exercise
        replies = session.ask_ahead(exercise, likely)
        self.memory = {self.key(ask): reply for ask, reply in zip(likely, replies, strict=False)}

    def require_time(self) -> None:
        self._session.require_time(self._exercise)

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        return self._session.ask(self._exercise, probe, request)

    def past_use(self, probe: str, how: str) -> Exception:
        return self._session.abandon(self._exercise, probe, how)


class LocalSubject(Subject):
    """The course's own code, run in this process. Its replies are remembered across students."""

    memory = {}  # noqa: RUF012
    _serials = itertools.count(1)

    def __init__(self, source: str) -> None:
        super().__init__()
        self.serial = next(self._serials)
        self.namespace: dict[str, Any] = {"__name__": "reference"}
        exec(compile(source, "<reference>", "exec", optimize=2), self.namespace)
        self.interpreter = Interpreter(
            self.namespace, lambda module, name: getattr(sys.modules[module], name)
        )

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        if len(self.memory) > _REMEMBERED_REFERENCE_REPLIES:
            self.memory.clear()
        self.namespace["observed"] = observed
        with np.errstate(all="ignore"):
            return self.interpreter.answer(request)


class RecordingSubject(LocalSubject):
    """The reference in a student's place. What the tests ask of it, they will likely ask of all."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.memory = {}
        self._requests: list[bytes] = []

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        self._requests.append(request)
        return super().ask(probe, request, observed)

    def plain_requests(self) -> list[bytes]:
        return [request for request in self._requests if self.key(request) in self.memory]


class _HoldsObject(Exception):
    pass


def _refuse_objects(_: wire.Ref) -> object:
    raise _HoldsObject


_PLAIN_DECODER = wire.reply_decoder(_refuse_objects)


class Side:
    """What a test calls into: `side.name` is a class or function, and `side.run` runs a probe."""

    def __init__(
        self, subject: Subject, is_reference: bool = False, observed: dict[str, Any] | None = None
    ) -> None:
        self._subject, self._is_reference, self._observed = subject, is_reference, observed or {}
        self._remotes: dict[wire.Ref, Remote] = {}
        self._replies: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        # Hypothesis looks for `_repr_pretty_` when it prints the arguments of an @example.
        if name.startswith(("__", "_repr_")):
            raise AttributeError(name)
        remote = vars(self)[name] = Remote(self, name)
        return remote

    def observing(self, **observed: Any) -> Side:
        """This side with the student's free choices, for the edits that read `observed`."""
        return Side(self._subject, self._is_reference, observed)

    def run(self, probe: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call `probe` beside the code under test. It must be in `probes.py` or a released file."""
        subject, values, refs, plain = self._subject, [*arguments, *keywords.values()], [], True
        for place, value in enumerate(values):
            if type(value) is Remote:
                values[place] = value._key
                refs.append(place)
                plain = plain and type(value._key) is str
        name = probe.__name__
        request = pickle.dumps((probe.__module__, name, values, list(keywords), refs))
        key = subject.key(request + pickle.dumps(self._observed) if self._observed else request)
        if probe is operator.call:
            name = f"call {values[0]}"
        encoded = subject.memory.get(key) or subject.ask(name, request, self._observed)
        try:
            try:
                reply = _PLAIN_DECODER.decode(encoded)
            except _HoldsObject:
                reply, plain = wire.reply_decoder(self._remote_for).decode(encoded), False
        except (ValueError, TypeError, RecursionError):
            raise subject.past_use(name, "gave a reply that the grader cannot read") from None
        if plain:
            subject.memory[key] = encoded
        else:
            subject.memory.pop(key, None)
        if reply.missing:
            subject.missing_modules.add(reply.missing)
        if reply.raised:
            raise self._error(name, reply.raised)
        self._replies.append(reply.value)
        return reply.value

    def _remote_for(self, ref: wire.Ref) -> Remote:
        return self._remotes.setdefault(ref, Remote(self, ref.key))

    def _error(self, probe: str, raised: wire.Raised) -> Exception:
        text = f"{raised.kind}: {raised.message}"
        if raised.kind.endswith("MemoryError"):
            return self._subject.past_use(probe, "ran out of memory")
        if self._is_reference:
            return ReferenceFailed(text)
        error = _error_class(raised.kind)(raised.message)
        error.raised = raised
        return error


class Remote:
    """An object that stays with the code under test, such as a fitted model.

    Calls, attributes and items go there; plain data comes back. It equals nothing but itself.
    """

    _side: Side
    _key: str | int

    def __init__(self, side: Side, key: str | int) -> None:
        vars(self).update(_side=side, _key=key)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._side.run(operator.call, self, *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._side.run(getattr, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._side.run(setattr, self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._side.run(operator.getitem, self, key)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(min(len(self), _MAX_ITEMS)))

    def __len__(self) -> int:
        return int(self._side.run(len, self))

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return "an object that is not plain data"
