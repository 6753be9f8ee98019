"""What a test holds in place of the objects of the code under test."""

import builtins
import importlib
import operator
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from autograder.harness.code_under_test import CodeUnderTest, ReferenceFailed, StudentError
from autograder.sandbox import protocol
from autograder.sandbox.inside.calls import value_of
from autograder.sandbox.values.figures import drawn_figure
from autograder.sandbox.values.packing import DRAWINGS, Ref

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


def _refuse_objects(_: Ref) -> object:
    raise _HoldsObject


_PLAIN_DECODER = protocol.reply_decoder(_refuse_objects)


class Side:
    """What a test calls into: `side.name` is a class, a function or a variable's value, and
    `side.run` runs a probe. With `old_values`, replies are as in release 0.1."""

    def __init__(
        self,
        code: CodeUnderTest,
        is_reference: bool = False,
        observed: dict[str, Any] | None = None,
        is_variable: Callable[[str], bool] = lambda name: False,
        old_values: bool = False,
    ) -> None:
        self._is_variable, self._old_values = is_variable, old_values
        self._code, self._is_reference, self._observed = code, is_reference, observed or {}
        self._remotes: dict[Ref, Remote] = {}
        self._replies: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        # Hypothesis looks for `_repr_pretty_` when it prints the arguments of an @example.
        if name.startswith(("__", "_repr_")):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Any:
        """Also for a name that this class uses itself, such as `run`."""
        remote = self._remote_for(Ref(name))
        is_value = self._is_variable(name) and not self._old_values
        return self.run(value_of, remote) if is_value else remote

    def observing(self, **observed: Any) -> Side:
        """This side with the student's free choices, for the edits that read `observed`."""
        return Side(self._code, self._is_reference, observed, self._is_variable, self._old_values)

    def run(self, probe: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call `probe` beside the code under test. It must be in `probes.py` or a released file."""
        code, values, refs, plain = self._code, [*arguments, *keywords.values()], [], True
        for place, value in enumerate(values):
            if type(value) is Remote:
                values[place] = value._key
                refs.append(place)
                plain = plain and type(value._key) is str
        name = probe.__name__
        parts = (probe.__module__, name, values, list(keywords), refs, self._old_values)
        request = pickle.dumps(parts, protocol=4)  # With 5, a stored case's array stays read-only.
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

    def _remote_for(self, ref: Ref) -> Remote:
        if ref not in self._remotes:
            self._remotes[ref] = Remote(self, *ref)
        return self._remotes[ref]

    def _error(self, probe: str, raised: protocol.Raised) -> Exception:
        text = f"{raised.kind}: {raised.message}"
        if raised.kind.endswith("MemoryError"):
            return self._code.past_use(probe, "ran out of memory")
        error = (
            ReferenceFailed(text)
            if self._is_reference
            else _error_class(raised.kind)(raised.message)
        )
        error.raised = raised
        return error


class Remote:
    """An object that stays with the code under test, such as a fitted model.

    Calls, attributes and items go there; plain data comes back. It equals nothing but itself.
    """

    _side: Side
    _key: str | int
    _drawing: str

    def __init__(self, side: Side, key: str | int, drawing: str = "") -> None:
        vars(self).update(_side=side, _key=key, _drawing=drawing if drawing in DRAWINGS else "")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So `isinstance` knows a figure, or its axes."""
        name = self._drawing
        return getattr(importlib.import_module(DRAWINGS[name]), name) if name else Remote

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
        return (
            f"a matplotlib {self._drawing}" if self._drawing else "an object that is not plain data"
        )


def figure_of(function: Remote, /, *arguments: Any, **keywords: Any) -> Any:
    """Call the function, and give the figure that it returns or draws on, or else None."""
    return function._side.run(drawn_figure, function, *arguments, **keywords)
