"""How a hidden test tells a student what differs."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.grading.results import Plot, Table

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


def close(got: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Equal in shape, and in value to within `tolerance` of the largest expected number."""
    try:
        got, expected = np.asarray(got), np.asarray(expected)
        if got.dtype.kind not in "biuf" or got.shape != expected.shape:
            return False
    except ValueError:
        return False
    margin = 1e-12 + tolerance * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    return bool(np.allclose(got, expected, rtol=0, atol=margin))


def expect_close(got: Any, expected: Any, what: str, tolerance: float = 1e-6) -> None:
    if not close(got, expected, tolerance):
        rows = [["yours", got], ["expected", expected]]
        raise Mismatch(
            f"{what} is not as expected.",
            lambda: [Table("", ["", what], [[who, show(value)] for who, value in rows])],
        )


def show(value: Any, digits: int = 6) -> str:
    """A short text for a number, a list or an array."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, list | tuple):
        more = [f"… {len(value)} in all"] if len(value) > _SHOWN_ITEMS else []
        return f"[{', '.join([*(show(item, digits) for item in value[:_SHOWN_ITEMS]), *more])}]"
    if isinstance(value, dict):
        items = list(value.items())[:_SHOWN_ITEMS]
        return ", ".join(f"{key} = {show(item, digits)}" for key, item in items)
    return repr(value)[:200]
