"""What a test holds in place of the objects of the code under test."""

import builtins
import operator
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from autograder.harness.code_under_test import CodeUnderTest, ReferenceFailed, StudentError
from autograder.sandbox import protocol

_MAX_ITEMS = 100_000


@cache
def _error_class(kind: str) -> type[StudentError]:
    builtin = getattr(builtins, kind, None)
    simple = isinstance(builtin, type) and issubclass(builtin, Exception)
    if simple and not kind.startswith(("Unicode", "ExceptionGroup", "Stop")):
        return type(kind, (StudentError, builtin), {})  # type: ignore[arg-type]
    return StudentError


class _HoldsObject(Exception):
    pass


def _refuse_objects(_: protocol.Ref) -> object:
    raise _HoldsObject


_PLAIN_DECODER = protocol.reply_decoder(_refuse_objects)


class Side:
    """What a test calls into: `side.name` is a class or function, and `side.run` runs a probe."""

    def __init__(
        self,
        code: CodeUnderTest,
        is_reference: bool = False,
        observed: dict[str, Any] | None = None,
    ) -> None:
        self._code, self._is_reference, self._observed = code, is_reference, observed or {}
        self._remotes: dict[protocol.Ref, Remote] = {}
        self._replies: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        # Hypothesis looks for `_repr_pretty_` when it prints the arguments of an @example.
        if name.startswith(("__", "_repr_")):
            raise AttributeError(name)
        remote = vars(self)[name] = Remote(self, name)
        return remote

    def observing(self, **observed: Any) -> Side:
        """This side with the student's free choices, for the edits that read `observed`."""
        return Side(self._code, self._is_reference, observed)

    def run(self, probe: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call `probe` beside the code under test. It must be in `probes.py` or a released file."""
        code, values, refs, plain = self._code, [*arguments, *keywords.values()], [], True
        for place, value in enumerate(values):
            if type(value) is Remote:
                values[place] = value._key
                refs.append(place)
                plain = plain and type(value._key) is str
        name = probe.__name__
        request = pickle.dumps((probe.__module__, name, values, list(keywords), refs))
        key = code.key(request + pickle.dumps(self._observed) if self._observed else request)
        if probe is operator.call:
            name = f"call {values[0]}"
        encoded = code.memory.get(key) or code.ask(name, request, self._observed)
        try:
            try:
                reply = _PLAIN_DECODER.decode(encoded)
            except _HoldsObject:
                reply, plain = protocol.reply_decoder(self._remote_for).decode(encoded), False
        except ValueError, TypeError, RecursionError:
            raise code.past_use(name, "gave a reply that the grader cannot read") from None
        if plain:
            code.memory[key] = encoded
        else:
            code.memory.pop(key, None)
        if reply.missing:
            code.missing_modules.add(reply.missing)
        if reply.raised:
            raise self._error(name, reply.raised)
        self._replies.append(reply.value)
        return reply.value

    def _remote_for(self, ref: protocol.Ref) -> Remote:
        return self._remotes.setdefault(ref, Remote(self, ref.key))

    def _error(self, probe: str, raised: protocol.Raised) -> Exception:
        text = f"{raised.kind}: {raised.message}"
        if raised.kind.endswith("MemoryError"):
            return self._code.past_use(probe, "ran out of memory")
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
