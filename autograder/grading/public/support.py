"""What a public test gets on the student's computer, in place of the kit, pytest and Hypothesis.

It is released with the kit's modules that it imports, so all must stay valid on Python 3.11.
"""

import contextlib
import copy
import numbers
import re
import sys
import traceback
from collections import namedtuple
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from autograder.harness.assertions import Mismatch, show
from autograder.sandbox.values.figures import close_figures, drawn_figure
from autograder.sandbox.values.sequences import ListedFrozenSet, ListedSet, ListedTuple

from selfcheck import CouldNotCheck, Failed

Table = namedtuple("Table", "caption header rows")
Plot = Series = SimpleNamespace
StudentError = Exception


class _Skipped(BaseException):
    pass


def skip(reason: str = "") -> None:
    raise _Skipped


def assume(condition: object) -> None:
    if not condition:
        raise _Skipped


def fail(reason: str = "") -> None:
    raise AssertionError(reason)


@contextlib.contextmanager
def raises(expected: Any, *, match: str | None = None) -> Iterator[SimpleNamespace]:
    caught = SimpleNamespace()
    try:
        yield caught
    except (NotImplementedError, CouldNotCheck):
        raise
    except expected as error:
        caught.value, caught.type = error, type(error)
        assert re.search(match or "", str(error)), f"The error's message should match {match!r}."
    else:
        fail(f"Your code should raise {getattr(expected, '__name__', 'an error')}.")


class approx:
    """With the tolerances of `pytest.approx`."""

    __array_ufunc__, __array_priority__, __pandas_priority__ = None, 100, 5000

    def __init__(self, expected: Any, rel: Any = None, abs: Any = None, nan_ok: bool = False):
        self._expected, self._nan_ok = expected, nan_ok
        self._rel = (1e-6 if abs is None else 0) if rel is None else rel
        self._abs = 1e-12 if abs is None else abs

    def __eq__(self, got: object) -> bool:
        return self._agree(got, self._expected)

    def _agree(self, got: Any, expected: Any) -> bool:
        if isinstance(expected, dict):
            is_alike = isinstance(got, dict) and got.keys() == expected.keys()
            return is_alike and all(self._agree(got[key], expected[key]) for key in expected)
        if np.ndim(expected):
            is_alike = np.shape(got) == np.shape(expected)
            return is_alike and all(map(self._agree, np.ravel(got), np.ravel(expected)))
        if np.ndim(got):
            return isinstance(got, np.ndarray) and all(self._agree(x, expected) for x in got.flat)
        if not (isinstance(got, numbers.Real) and isinstance(expected, numbers.Real)):
            return bool(got == expected)
        margin = (
            max(self._abs, self._rel * abs(float(expected))) if np.isfinite(float(expected)) else 0
        )
        return bool(np.isclose(float(got), float(expected), 0, margin, self._nan_ok))

    def __repr__(self) -> str:
        return f"about {show(self._expected)}"


class Recorded:
    """An object of the reference. It gives what the reference gave when the handout was made."""

    def __init__(self, replies: "list[tuple[str, Any]] | None" = None, name: str = "") -> None:
        vars(self).update(_replies=replies, _name=name)

    def _next(self, label: str) -> Any:
        for place, (recorded, value) in enumerate(self._replies):
            if recorded == label:
                del self._replies[place]
                return _as_graded(value, self._replies)
        raise AssertionError("The result is not the expected one.")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._next(f"call {self._name}")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._next(f"getattr {name}")

    def __setattr__(self, name: str, value: Any) -> None:
        pass

    def __getitem__(self, key: Any) -> Any:
        return self._next("getitem ")

    def __len__(self) -> int:
        return int(self._next("len "))

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return True


def _as_graded(value: Any, replies: Any = None) -> Any:
    """The value as a hidden test would get it."""
    if type(value) is Recorded:
        return Recorded(replies)
    if type(value) is dict:
        return {key: _as_graded(item, replies) for key, item in value.items()}
    if type(value) is list or isinstance(value, tuple):
        items = [_as_graded(item, replies) for item in value]
        return items if type(value) is list else ListedTuple(items, getattr(value, "_fields", ()))
    if isinstance(value, set | frozenset):
        return (ListedSet if isinstance(value, set) else ListedFrozenSet)(value)
    return _copied(value)


def _copied(value: Any) -> Any:
    """Data is copied on its way to the student's code and back, as in the grader."""
    if type(value) is _Function:
        return value.function
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) is list or type(value) is tuple or type(value) is ListedTuple:
        return (list if type(value) is list else tuple)(map(_copied, value))
    is_data = isinstance(value, np.ndarray | set) or type(value).__module__.startswith("pandas")
    return copy.deepcopy(value) if is_data else value


def _call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return _as_graded(function(*_copied(arguments), **_copied(keywords)))


class _Function:
    def __init__(self, function: Any) -> None:
        self.function = function

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        close_figures()
        return _call(self.function, *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.function, name)


class _Side:
    def __getitem__(self, name: str) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]


class _Reference(_Side):
    def __init__(self, replies: "list[tuple[str, Any]]") -> None:
        self._replies = replies

    def __getitem__(self, name: str) -> Any:
        return Recorded(self._replies, name)

    def run(self, probe: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return Recorded(self._replies)._next(f"{probe.__name__} ")


class Work(_Side):
    comparable = True
    run = staticmethod(_call)

    def __init__(self, work: Any, replies: "list[tuple[str, Any]]") -> None:
        self._work, self._facts = work, dict[Any, Any]()
        self.exercise, self.reference = work.exercise, _Reference(list(replies))

    def __getitem__(self, name: str) -> Any:
        value = self._work[name]
        return _Function(value) if callable(value) else _as_graded(value)

    def once(self, name: Any, find: Callable[[], Any]) -> Any:
        return self._facts[name] if name in self._facts else self._facts.setdefault(name, find())

    def accepts(self, variation_id: str) -> bool:
        return variation_id in self._work.accepted

    def blame(self, mistake_id: str, evidence: Any) -> None:
        if not self.accepts(mistake_id):
            raise Mismatch(evidence) if isinstance(evidence, str) else evidence


def figure_of(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(function) is Recorded:
        return function._next("drawn_figure ")
    return _call(drawn_figure, function, *arguments, **keywords)


def require_written(work: Any, *names: str) -> None:
    for name in names:
        value = work[name]
        for part in vars(value).values() if isinstance(value, type) else [value]:
            code = getattr(part, "__code__", None)
            if code and code.co_names == ("NotImplementedError",):
                raise NotImplementedError


def run_case(work: Any, test: Any, arguments: dict[str, Any], *recordings: Any) -> None:
    """There is a recording of the reference for each accepted way to answer. One has to fit."""
    failures = []
    for replies in recordings:
        try:
            with _figures_kept():
                return test(work=Work(work, replies), **_copied(arguments))  # type: ignore[no-any-return]
        except _Skipped:
            return None
        except AssertionError as error:
            failures.append(_in_words(error))
    case = [f"{name} = {_shown(value)}" for name, value in arguments.items()]
    raise Failed("\n".join([failures[0], *["This was tried with:"] * bool(case), *case]))


def _shown(value: Any) -> str:
    return f"\n{value}" if type(value).__module__.startswith("pandas") else show(value)


def _in_words(error: AssertionError) -> str:
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    lines = [str(error).strip() or f"This does not hold: {line.removeprefix('assert ')}"]
    for table in error.tables() if isinstance(error, Mismatch) and error.tables else ():
        lines += [": ".join(row) for row in table.rows]
    return "\n".join(lines)


@contextlib.contextmanager
def _figures_kept() -> Iterator[None]:
    """In Jupyter, `show` would close a figure before the test can look at it."""
    pyplot: Any = sys.modules.get("matplotlib.pyplot", SimpleNamespace(show=None))
    show_figures, pyplot.show = pyplot.show, lambda *_, **__: None
    try:
        yield
    finally:
        pyplot.show = show_figures
        close_figures()
