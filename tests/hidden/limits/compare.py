"""Compares what a function of the student's returns with what the reference's does."""

import numpy as np

from autograder.suite import Mismatch, Table, show

import limits_probes as probes

TOLERANCE = 1e-5


def call(side, name, *arguments):
    """Call the function `name` through its probe, on `work` or on `work.reference`."""
    return side.run(getattr(probes, name), getattr(side, name), *arguments)


def same(got, expected, tolerance=TOLERANCE):
    """Infinity equals infinity, and `nan` equals `nan`: a named mistake may give either."""
    if not isinstance(got, np.ndarray) or got.shape != np.shape(expected):
        return False
    if got.tobytes() == np.asarray(expected).tobytes():
        return True
    return bool(np.allclose(got, expected, tolerance, tolerance / 100, equal_nan=True))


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
        return Table("The result", ["yours", "expected"], [[show(got), show(expected)]])
    rows = [
        [str(number), show(yours), show(right)]
        for number, (yours, right) in enumerate(zip(got, expected, strict=True))
        if not same(yours, right)
    ]
    return Table("Rows that differ", ["row", "yours", "expected"], rows[:4])


def compare(work, name, *arguments, **details):
    got, expected = call(work, name, *arguments), call(work.reference, name, *arguments)
    require_same(got, expected, f"The result of `{name}`", **details)
