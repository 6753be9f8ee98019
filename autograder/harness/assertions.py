"""How a hidden test tells a student what differs.

Public tests take this file to students, so it must stay valid on Python 3.11.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.results import Plot, Table

_SHOWN_ITEMS = 8


class Mismatch(AssertionError):
    """A failed check. `tables` and `plots` are called only for the case that the student sees."""

    def __init__(
        self,
        message: str,
        tables: Callable[[], Iterable[Table]] | None = None,
        plots: Callable[[], Iterable[Plot]] | None = None,
    ) -> None:
        super().__init__(message)
        self.tables, self.plots = tables, plots


def close(
    got: Any,
    expected: Any,
    tolerance: float = 1e-6,
    margin: float = 1e-12,
    *,
    each: bool = False,
    equal_nan: bool = False,
) -> bool:
    """Equal in shape, and in value to within `margin` plus `tolerance` of the largest expected
    number, or of `each` expected number."""
    if not each and _are_plain_lists(got, expected):  # Most calls. NumPy is slow on short lists.
        if got == expected:
            return True
        margin += tolerance * max(map(abs, expected))
        return all(abs(a - b) <= margin for a, b in zip(got, expected, strict=True))
    try:
        got, expected = np.asarray(got), np.asarray(expected)
        if got.dtype.kind not in "biuf" or got.shape != expected.shape:
            return False
    except ValueError:
        return False
    if (got == expected).all():
        return True
    if not each:
        margin += tolerance * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    return bool(np.allclose(got, expected, tolerance if each else 0, margin, equal_nan))


def _are_plain_lists(got: Any, expected: Any) -> bool:
    """Whether they are flat lists of as many finite numbers."""
    if not (type(got) is type(expected) is list and len(got) == len(expected)):
        return False
    try:
        total = sum(got, sum(expected, 0.0))
    except (TypeError, ValueError, OverflowError):
        return False
    return type(total) is float and math.isfinite(total)


def expect_close(got: Any, expected: Any, what: str, tolerance: float = 1e-6) -> None:
    if not close(got, expected, tolerance):

        def tables() -> list[Table]:
            yours, right = show_apart(got, expected)
            return [Table("", ["", what], [["yours", yours], ["expected", right]])]

        raise Mismatch(f"{what} is not as expected.", tables)


def show_apart(got: Any, expected: Any) -> tuple[str, str]:
    """`show` for two values. If that hides how they differ, the largest difference is spelt out."""
    texts = show(got), show(expected)
    if texts[0] != texts[1]:
        return texts
    try:
        pair = np.array([got, expected], dtype=float)
    except (TypeError, ValueError, OverflowError):
        return repr(got)[-200:], repr(expected)[-200:]
    if np.array_equal(pair[0], pair[1], equal_nan=True):
        return texts
    with np.errstate(all="ignore"):
        gaps = np.where(pair[0] == pair[1], 0, abs(pair[0] - pair[1]))
    place = np.unravel_index(gaps.argmax(), gaps.shape)
    a, b = pair[0][place], pair[1][place]
    digits = next((n for n in range(6, 17) if show(a, n) != show(b, n)), 17)
    start = f"{texts[0]}, where {list(map(int, place))} is " if place else ""
    return start + show(a, digits), start + show(b, digits)


def show(value: Any, digits: int = 6) -> str:
    """A short text for a number, a list or an array."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value).__name__ in ("DataFrame", "Series") and hasattr(value, "iloc"):
        value = dict(value.items()) if value.ndim == 1 else {k: list(v) for k, v in value.items()}
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, list | tuple):
        more = [f"… {len(value)} in all"] if len(value) > _SHOWN_ITEMS else []
        return f"[{', '.join([*(show(item, digits) for item in value[:_SHOWN_ITEMS]), *more])}]"
    if isinstance(value, dict):
        items = list(value.items())[:_SHOWN_ITEMS]
        return ", ".join(f"{key} = {show(item, digits)}" for key, item in items)
    return repr(value)[:200]
