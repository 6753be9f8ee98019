"""Code under test, the student's or a reference's, behind one interface of plain data."""

from __future__ import annotations

import builtins
import hashlib
import itertools
import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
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

    memory: dict[Any, bytes]
    serial = 0

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        raise NotImplementedError

    def past_use(self, probe: str, how: str) -> Exception:
        return ReferenceFailed(how)


class SandboxedSubject(Subject):
    def __init__(self, session: Session, exercise: str) -> None:
        self._session, self._exercise = session, exercise
        self.memory = {}

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        return self._session.ask(self._exercise, probe, request)

    def past_use(self, probe: str, how: str) -> Exception:
        return self._session.abandon(self._exercise, probe, how)


class LocalSubject(Subject):
    """The course's own code, run in this process. Its replies are remembered across students."""

    memory = {}  # noqa: RUF012
    _serials = itertools.count(1)

    def __init__(self, source: str) -> None:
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


class Side:
    """What a test calls into: `side.name` is a class or function, and `side.run` runs a probe."""

    def __init__(
        self, subject: Subject, is_reference: bool = False, observed: dict[str, Any] | None = None
    ) -> None:
        self._subject, self._is_reference, self._observed = subject, is_reference, observed or {}
        self._remotes: dict[wire.Ref, Remote] = {}
        self._replies: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Remote(self, wire.Ref(name))

    def observing(self, **observed: Any) -> Side:
        """This side with the student's free choices, for the edits that read `observed`."""
        return Side(self._subject, self._is_reference, observed)

    def run(self, probe: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call `probe` beside the code under test. It must be in `probes.py` or a released file."""
        sent = [_unwrap(argument) for argument in arguments]
        named = {name: _unwrap(value) for name, value in keywords.items()}
        refs = [item.key for item in (*sent, *named.values()) if type(item) is wire.Ref]
        request = pickle.dumps((probe.__module__, probe.__name__, sent, named))
        subject = self._subject
        state = hashlib.sha1(request, usedforsecurity=False)
        if self._observed:
            state.update(pickle.dumps(self._observed))
        key = (subject.serial, state.digest())
        name = probe.__name__ if probe is not operator.call else f"call {refs[0]}"
        encoded = subject.memory.get(key) or subject.ask(name, request, self._observed)
        self._saw_object = any(isinstance(ref, int) for ref in refs)
        try:
            reply = self._decoder.decode(encoded)
        except (ValueError, TypeError, RecursionError):
            raise subject.past_use(name, "gave a reply that the grader cannot read") from None
        if reply.raised and reply.raised.kind.endswith("MemoryError"):
            raise subject.past_use(name, "ran out of memory")
        if not self._saw_object:
            subject.memory[key] = encoded
        if reply.raised:
            raise self._error(reply.raised)
        self._replies.append(reply.value)
        return reply.value

    @cached_property
    def _decoder(self) -> Any:
        return wire.reply_decoder(self._remote_for)

    def _remote_for(self, ref: wire.Ref) -> Remote:
        self._saw_object = True
        return self._remotes.setdefault(ref, Remote(self, ref))

    def _error(self, raised: wire.Raised) -> Exception:
        text = f"{raised.kind}: {raised.message}"
        if self._is_reference:
            return ReferenceFailed(text)
        error = _error_class(raised.kind)(text)
        error.raised = raised
        return error


def _unwrap(value: Any) -> Any:
    return value._ref if type(value) is Remote else value


class Remote:
    """An object that stays with the code under test, such as a fitted model.

    Calls, attributes and items go there; plain data comes back. It equals nothing but itself.
    """

    _side: Side
    _ref: wire.Ref

    def __init__(self, side: Side, ref: wire.Ref) -> None:
        vars(self).update(_side=side, _ref=ref)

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
        return (self[index] for index in range(min(self._side.run(len, self), _MAX_ITEMS)))

    def __repr__(self) -> str:
        return "an object that is not plain data"
