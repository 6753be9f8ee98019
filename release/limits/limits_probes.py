"""Calls your functions as the handout describes, and turns what they return into float arrays.

The self-checks and the grader both call through here. A result that is not numbers comes back as a
few words that say what it was.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Numbers = Array | str
Function = Callable[..., Any]

_SCALER_MODULES = ("sklearn.preprocessing", "scipy.stats")


def _floats(values: ArrayLike) -> Array:
    return np.array(values, dtype=float)


def _numbers(value: Any) -> Numbers:
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":  # `np.linalg.eig` may leave a speck of an imaginary part.
            array = np.real_if_close(array, tol=1e-9)
        if array.dtype.kind in "biuf":
            return _floats(array)
        if array.dtype.kind == "O":
            return _floats([item.__float__() for item in array.flat]).reshape(array.shape)
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    return "None" if value is None else f"the {type(value).__name__} {repr(value)[:60]}"


def _one_number(value: Any) -> Numbers:
    found = _numbers(value)
    return found.reshape(()) if not isinstance(found, str) and found.size == 1 else found


def _pair(value: Any) -> list[Numbers] | str:
    is_stack = isinstance(value, np.ndarray) and value.ndim == 3
    if (is_stack or isinstance(value, list | tuple)) and len(value) == 2:
        return [_numbers(part) for part in value]
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    return describe(_numbers(value))


@np.errstate(over="ignore")
def is_float32(found: Array) -> bool:
    """Whether the numbers end where those of float32 do. Round ones, such as 0.5, show nothing."""
    is_round = np.array_equal(found, found.round(4))
    return np.array_equal(found, found.astype(np.float32)) and not is_round


def describe(found: Numbers) -> str:
    if isinstance(found, str):
        return found
    return f"an array of shape {found.shape}" if found.ndim else "one number"


# Each function has its own probe: the grader gives up on a probe that has run out of time.


def radius(function: Function, X: ArrayLike) -> Numbers:
    return _one_number(function(_floats(X)))


def margin(function: Function, X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float) -> Numbers:
    return _one_number(function(_floats(X), np.array(y), _floats(w), float(b)))


def mistake_bound(function: Function, R: float, gamma: float) -> Numbers:
    return _one_number(function(float(R), float(gamma)))


def standardise(function: Function, X_train: ArrayLike, X_test: ArrayLike) -> list[Numbers] | str:
    return _pair(function(_floats(X_train), _floats(X_test)))


def keeps_inputs(function: Function, X_train: ArrayLike, X_test: ArrayLike) -> bool:
    train, test = _floats(X_train), _floats(X_test)
    function(train, test)
    return np.array_equal(train, X_train) and np.array_equal(test, X_test)


def calls_a_scaler(function: Function, X_train: ArrayLike, X_test: ArrayLike) -> bool:
    modules = set()

    def note(frame: FrameType, event: str, _: object) -> None:
        modules.add(str(frame.f_globals.get("__name__")))

    standardise(function, X_train, X_test)  # Only importing a library is not using it.
    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        standardise(function, X_train, X_test)
    finally:
        sys.setprofile(previous)
    return any(module.startswith(_SCALER_MODULES) for module in modules)


def curvature(function: Function, X: ArrayLike) -> Numbers:
    return _numbers(function(_floats(X)))


def largest_stable_rate(function: Function, X: ArrayLike) -> Numbers:
    return _one_number(function(_floats(X)))


def rate_given_curvature(function: Function, X: ArrayLike, H: ArrayLike) -> Numbers:
    """The rate while `curvature` answers H, so that a fault there does not count twice."""
    names = getattr(function, "__globals__", {})
    own = names.get("curvature")
    names["curvature"] = lambda *_, **__: _floats(H)
    try:
        return largest_stable_rate(function, X)
    finally:
        names["curvature"] = own


def best_accuracy(function: Function, X: ArrayLike, y: ArrayLike) -> Numbers:
    return _one_number(function(_floats(X), np.array(y)))


def xor_features(function: Function, X: ArrayLike) -> Numbers:
    """A flat array with a number for each row is one feature."""
    rows = _floats(X)
    found = _numbers(function(rows.copy()))
    return found[:, None] if not isinstance(found, str) and found.shape == (len(rows),) else found


def xor_network(function: Function) -> list[Numbers] | str:
    return _pair(function())
