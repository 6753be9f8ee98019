"""Compares what a function of the student's returns with what the reference's does."""

import numpy as np

from autograder.suite import Mismatch, Table, close, show, show_apart

import limits_probes as probes

TOLERANCE = 1e-5
SINGLE_TOLERANCE = 5e-5
"""Of the largest expected number, for a result that was worked out in float32."""


def call(side, name, *arguments):
    """Call the function `name` through its probe, on `work` or on `work.reference`."""
    return side.run(getattr(probes, name), getattr(side, name), *arguments)


def same(got, expected, tolerance=TOLERANCE):
    """Infinity equals infinity, and `nan` equals `nan`: a named mistake may give either."""
    if not isinstance(got, np.ndarray):
        return False
    if close(got, expected, tolerance, tolerance / 100, each=True, equal_nan=True):
        return True
    return probes.is_float32(got) and close(got, expected, SINGLE_TOLERANCE)


def require_shape(got, expected, what):
    if not isinstance(got, np.ndarray) or got.shape != expected.shape:
        found = probes.describe(got) if isinstance(got, str | np.ndarray) else show(got)
        raise Mismatch(f"{what} should be {probes.describe(expected)}, not {found}.")


def require_same(got, expected, what, tolerance=TOLERANCE, tables=list, plots=None):
    require_shape(got, expected, what)
    if not same(got, expected, tolerance):
        raise Mismatch(
            f"{what} is not as expected.", lambda: [side_by_side(got, expected), *tables()], plots
        )


def side_by_side(got, expected):
    if got.ndim < 2:
        return Table("The result", ["yours", "expected"], [list(show_apart(got, expected))])
    rows = [
        [str(number), *show_apart(yours, right)]
        for number, (yours, right) in enumerate(zip(got, expected, strict=True))
        if not same(yours, right)
    ]
    return Table("Rows that differ", ["row", "yours", "expected"], rows[:4])


def compare(work, name, *arguments, **details):
    got, expected = call(work, name, *arguments), call(work.reference, name, *arguments)
    require_same(got, expected, f"The result of `{name}`", **details)
