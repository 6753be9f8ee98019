"""Tuples and sets, as a test gets them.

Each passes for what it was. It is also a list, which is what suites for release 0.1 expect, and
what lets a student return a list where the reference returns a tuple. Public tests take this file
to students, so it must stay valid on Python 3.11.
"""

import operator
from typing import Any


class _Listed(list[Any]):
    kind: Any

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self.kind

    def original(self) -> Any:
        return self.kind(list(self))

    def __eq__(self, other: object) -> Any:
        if isinstance(other, tuple) and self.kind is tuple:
            return list(self) == list(other)
        if isinstance(other, set | frozenset) and self.kind is not tuple:
            return set(self) == set(other)
        return list.__eq__(self, other)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.original())

    def __reduce_ex__(self, _: object) -> Any:
        return self.kind, (list(self),)

    def __repr__(self) -> str:
        return repr(self.original())


class ListedTuple(_Listed):
    """`fields` are a named tuple's."""

    kind = tuple

    def __init__(self, items: Any, fields: Any = ()) -> None:
        super().__init__(items)
        self._fields = list(fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields[: len(self)]:
            raise AttributeError(name)
        return self[self._fields.index(name)]

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return ListedTuple(found) if isinstance(key, slice) else found


class ListedSet(_Listed):
    kind: Any = set

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(frozenset, name):
            raise AttributeError(name)
        return getattr(self.original(), name)


class ListedFrozenSet(ListedSet):
    kind = frozenset


def _as_original(operation: Any, is_reflected: bool) -> Any:
    def method(self: _Listed, other: Any) -> Any:
        if type(other) is list:
            pair = [list(self), other]
        else:
            pair = [self.original(), other.original() if isinstance(other, _Listed) else other]
        return operation(*(pair[::-1] if is_reflected else pair))

    return method


for _name in ("lt", "le", "gt", "ge", "and", "or", "sub", "xor"):
    _operation = getattr(operator, f"__{_name}__")
    setattr(_Listed, f"__{_name}__", _as_original(_operation, False))
    setattr(_Listed, f"__r{_name}__", _as_original(_operation, True))
