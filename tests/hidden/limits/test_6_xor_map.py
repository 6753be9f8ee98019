"""A feature map for XOR. Any map that works is right, so nothing is compared with the reference."""

import contextlib

import numpy as np
import pytest

from autograder.suite import Mismatch, StudentError, Table, points, show

from limits_xor import CORNERS, XOR, features_problem, rescaled, separates_xor

from .compare import call, require_same

ALL = [0, 1, 2, 3]


def mapped(work, chosen):
    return call(work, "xor_features", [CORNERS[index] for index in chosen])


def is_transposed(work):
    """Two sizes, as a table with as many features as rows looks the same either way."""
    with contextlib.suppress(StudentError):
        shapes = [np.shape(mapped(work, chosen)) for chosen in (ALL, [*ALL, 0])]
        return [shape[1:] for shape in shapes] == [(4,), (5,)] and shapes[0][0] == shapes[1][0]
    return False


def features(work, chosen):
    found = mapped(work, chosen)
    if is_transposed(work):
        found = np.transpose(found)
    if problem := features_problem(found, len(chosen)):
        raise Mismatch(problem)
    return found


def has_new_feature(table):
    """Constants and the inputs themselves are no attempt at one."""
    inputs = np.transpose(CORNERS).tolist()
    varying = [column.tolist() for column in table.T if np.ptp(column)]
    return len(varying) > len(inputs) or any(column not in inputs for column in varying)


def require_same_features(work, chosen):
    rows = [CORNERS[index] for index in chosen]
    what = f"A corner must always get the same features, but the table for {rows}"
    require_same(features(work, chosen), features(work, ALL)[chosen], what)


@points(xor_map=2.5)
def test_separable(work):
    """A boundary separates XOR in the new features, in any order of the corners"""
    table = features(work, ALL)
    if separates_xor(table):
        require_same_features(work, [2, 0, 3, 1])
        return
    rows = [[show(x), show(f), f"{y:+d}"] for x, f, y in zip(CORNERS, table, XOR, strict=True)]
    evidence = Mismatch(
        "No boundary separates the two classes in your features.",
        lambda: [Table("The corners", ["x", "your features", "label"], rows)],
    )
    # A feature is linear on the corners just when both diagonals have the same midpoint.
    if not np.allclose(XOR @ rescaled(table), 0, atol=1e-5) or not has_new_feature(table):
        raise evidence
    work.blame("linear-features", evidence)


@points(xor_map=0.5)
@pytest.mark.parametrize("corners", [[3], [2, 1], [0, 3, 3, 1, 0, 2, 3]])
def test_row_by_row(work, corners):
    """Any number of rows works, and a row's features depend on that row alone"""
    if is_transposed(work):
        shape = mapped(work, [*ALL, 0]).shape
        work.blame("features-transposed", f"For 5 rows, it has shape {shape}.")
    require_same_features(work, corners)
    if not rescaled(features(work, ALL)).any():
        raise Mismatch("Every corner gets the same features.")
