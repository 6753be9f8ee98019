"""Has Hypothesis draw and shrink cases for a `@given` test, without running the test's body.

No other module relies on Hypothesis's internals: here, `inner_test` and the examples.
"""

import contextlib
import functools
import inspect
from collections.abc import Callable
from typing import Any

from hypothesis.errors import Flaky

Case = dict[str, Any]


class _OutOfCalls(BaseException):
    """Hypothesis has no setting for a budget of calls, but lets a BaseException through."""


class _Fails(Exception):
    pass


def is_property(test: Any) -> bool:
    return hasattr(test, "hypothesis")


def body_of(test: Any) -> Callable[..., None]:
    """The function that takes all of a case's arguments."""
    body: Callable[..., None] = test.hypothesis.inner_test if is_property(test) else test
    is_unbound = is_property(test) and inspect.ismethod(test)
    return functools.partial(body, test.__self__) if is_unbound else body


def written_function(test: Any) -> Any:
    """A property as its author defined it."""
    return inspect.unwrap(test.hypothesis.inner_test)


def example_case(example: Any, test: Any) -> Case:
    """As for `given`, arguments without names are the test's last."""
    found = example._this_example
    names = list(inspect.signature(written_function(test)).parameters)
    return dict(zip(names[len(names) - len(found.args) :], found.args, strict=True)) | found.kwargs  # type: ignore[no-any-return]


def draw(test: Any, fixed: Case, take: Callable[[Case], object]) -> None:
    """Calls `take` with each case that Hypothesis would give the test, less the `fixed` part."""

    def body(*_: object, **arguments: Any) -> None:
        take({name: arguments[name] for name in arguments if name not in (*fixed, "work", "self")})

    original, test.hypothesis.inner_test = test.hypothesis.inner_test, body
    try:
        test(work=None, **fixed)
    finally:
        test.hypothesis.inner_test = original


def shrink(test: Any, fixed: Case, fails: Callable[[Case], bool], most_calls: int) -> None:
    """Offers `fails` ever smaller cases, for as long as it finds some that fail."""
    explicit, calls = len(getattr(test, "hypothesis_explicit_examples", ())), 0

    def attempt(case: Case) -> None:
        nonlocal calls
        calls += 1
        if calls > most_calls + explicit:
            raise _OutOfCalls
        # A failing explicit example would end the run before any shrinking.
        if calls > explicit and fails(case):
            raise _Fails

    with contextlib.suppress(_OutOfCalls, _Fails, Flaky):
        draw(test, fixed, attempt)
