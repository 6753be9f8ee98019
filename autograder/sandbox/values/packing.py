"""Values as MessagePack, with extension types for what it lacks. Unpacking runs no foreign code."""

import contextlib
import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
from msgspec import msgpack

from autograder.sandbox.values import frames
from autograder.sandbox.values.sequences import ListedFrozenSet, ListedSet, ListedTuple

_ARRAY, _HANDLE, _TUPLE, _SET, _FROZEN_SET, _TIME, _PANDAS = range(1, 8)
_SIMPLE = frozenset({float, int, str, bool, bytes, type(None), np.ndarray, np.float64, np.int64})
_CLOCKS: dict[str, Any] = {"datetime": datetime, "date": date, "time": time}
_MOST_BYTES_IN_A_FRAME = 8 * 2**20
DRAWINGS = {"Figure": "matplotlib.figure", "Axes": "matplotlib.axes"}
"""The classes that a handle can own to, and their modules."""


class Ref(NamedTuple):
    """An object on the student's side: a global by its name, or a handle by its number."""

    key: str | int
    drawing: str = ""


class _Tagged:
    def __init__(self, code: int, content: object) -> None:
        self.code, self.content = code, content


def tagged(value: Any) -> Any:
    """Marks what MessagePack would silently turn into a list or into text."""
    if type(value) in _SIMPLE:
        return value
    if isinstance(value, list):
        return value if _SIMPLE.issuperset(map(type, value)) else list(map(tagged, value))
    if isinstance(value, dict):  # As a key, a tuple stays a tuple.
        return {k if isinstance(k, str | tuple) else tagged(k): tagged(v) for k, v in value.items()}
    if isinstance(value, tuple):
        return _Tagged(_TUPLE, [tagged(list(value)), getattr(value, "_fields", ())])
    if isinstance(value, set | frozenset):
        return _Tagged(_SET if isinstance(value, set) else _FROZEN_SET, tagged(list(value)))
    if frames.is_from_pandas(value):
        return _Tagged(_PANDAS, value)
    if isinstance(value, timedelta):
        return _Tagged(_TIME, ["span", [value.days, value.seconds, value.microseconds]])
    for name, clock in _CLOCKS.items():
        if isinstance(value, clock):
            return _Tagged(_TIME, [name, value.isoformat()])
    return value


def pack(message: object, handle_for: Callable[[object], int], old_values: bool = False) -> bytes:
    """With `old_values`, NumPy's dates become Python's or numbers, as in release 0.1."""

    def extension(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            is_time = value.dtype.kind in "mM" and not old_values
            if not (is_time or (isinstance(value, np.ndarray) and value.dtype.kind in "biuf")):
                return value.tolist() if old_values else tagged(value.tolist())
            parts = (value.dtype.str, value.shape, value.tobytes())
            return msgpack.Ext(_ARRAY, msgpack.encode(parts))
        if type(value) is _Tagged:
            if value.code != _PANDAS:
                return msgpack.Ext(value.code, msgpack.encode(value.content, enc_hook=extension))
            value = value.content
            with contextlib.suppress(frames.NotPlain):
                packed = pack(tagged(frames.to_parts(value)), _refuse)
                if len(packed) <= _MOST_BYTES_IN_A_FRAME:
                    return msgpack.Ext(_PANDAS, packed)
        return msgpack.Ext(_HANDLE, msgpack.encode((handle_for(value), _drawing(value))))

    return msgpack.encode(message, enc_hook=extension)


def _refuse(_: object) -> Any:
    raise frames.NotPlain


def _drawing(value: object) -> str:
    for name, module in DRAWINGS.items():
        if isinstance(value, getattr(sys.modules.get(module), name, ())):
            return name
    return ""


def unpacker(proxy_for: Callable[[Ref], object]) -> Callable[[int, memoryview], object]:
    """An `ext_hook`. For nonsense it raises `ValueError`, `TypeError` or `RecursionError`."""

    def extension(code: int, data: memoryview) -> object:
        if code == _ARRAY:
            return _array(*msgpack.decode(data, type=tuple[str, list[int], bytes]))
        if code == _HANDLE:
            return proxy_for(Ref(*msgpack.decode(data, type=tuple[int, str])))
        if code == _TUPLE:
            return ListedTuple(
                *msgpack.decode(data, type=tuple[list[Any], list[str]], ext_hook=extension)
            )
        if code in (_SET, _FROZEN_SET):
            items = msgpack.decode(data, type=list[Any], ext_hook=extension)
            frozenset(items)  # Raises unless a set can hold them.
            return (ListedSet if code == _SET else ListedFrozenSet)(items)
        try:
            content = msgpack.decode(data, ext_hook=unpacker(_refuse))
            if code == _TIME:
                name, form = content
                return timedelta(*form) if name == "span" else _CLOCKS[name].fromisoformat(form)
            return frames.from_parts(content)
        except Exception as error:
            raise ValueError("a table or a time cannot be read") from error

    return extension


def _array(dtype: str, shape: list[int], content: bytes) -> Any:
    if dtype[1:2] not in ("b", "i", "u", "f", "m", "M"):
        raise ValueError("an array must hold numbers or times")
    array = np.frombuffer(content, dtype).reshape(shape).copy()
    return array[()] if array.dtype.kind in "mM" else array
