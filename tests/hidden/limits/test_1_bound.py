"""The radius, the margin and the mistake bound."""

import numpy as np
import pytest
from hypothesis import example, given, settings

from autograder.suite import Table, part_of, points, show

from .compare import call, compare, same
from .strategies import RARE_SHAPES, boundaries, measurements, tables


def compare_margin(work, X, y, w, b):
    def rows():
        z = np.dot(X, w) + b
        worst = np.argsort(y * z)[:4]
        lines = [[show(X[i]), show(y[i]), show(z[i]), show(y[i] * z[i])] for i in worst]
        return [Table("The rows, worst first", ["x", "y", "z", "y·z"], lines)]

    compare(work, "margin", X, y, w, b, tables=rows)


@points(bound=1.5)
@settings(max_examples=4)
@given(X=tables())
@example(X=[[1, 0], [-4, -2], [3, 1]])
@example(X=[[0.5, 0], [0, 0.25], [0, 0]])
def test_radius(work, X):
    """`radius` gives the length of the longest extended row"""
    compare(work, "radius", X)


@part_of(test_radius)
@pytest.mark.parametrize(("rows", "columns"), RARE_SHAPES)
def test_radius_on_rare_shapes(work, rows, columns):
    compare(work, "radius", measurements(rows, columns))


@points(bound=2, stage="margin")
@settings(max_examples=4)
@given(case=boundaries(separating=True))
@example(case={"X": [[3, 1], [0, 2], [2, 4]], "y": [1, -1, -1], "w": [2, -1], "b": -2})
@example(case={"X": [[4, 1], [-6, 2], [5, 0]], "y": [1, -1, 1], "w": [0.25, 0], "b": 0})
def test_margin(work, case):
    """`margin` is right for a boundary that separates the classes"""
    compare_margin(work, **case)


@part_of(test_margin)
@pytest.mark.parametrize(("rows", "columns"), RARE_SHAPES)
def test_margin_on_rare_shapes(work, rows, columns):
    X, w = measurements(rows, columns), np.resize([-0.5, 0.25, -1.5], columns)
    b = -0.75 - (X @ w).max()
    order = np.argsort(X @ w)  # The last row is the nearest.
    compare_margin(work, X[order], np.full(rows, -1), w, float(b))


@points(bound=1, stage="margin")
@settings(max_examples=3)
@given(case=boundaries(separating=False))
@example(case={"X": [[1], [3], [-4]], "y": [-1, -1, -1], "w": [2], "b": 1})
@example(case={"X": [[1, 1], [3, 0]], "y": [-1, 1], "w": [2, -1], "b": -1})
def test_wrong_side(work, case):
    """`margin` is negative with a row on the wrong side, and 0 with one on the boundary"""
    compare_margin(work, **case)


@points(bound=1)
@pytest.mark.parametrize(("R", "gamma"), [(5, 2), (3, 0.25), (7.5, 7.5), (9.25, 2**-14)])
def test_mistake_bound(work, R, gamma):
    """`mistake_bound` gives (R/γ)²"""
    compare(work, "mistake_bound", R, gamma)


@points(bound=0.5)
@pytest.mark.parametrize(("R", "gamma"), [(5, -2), (3, -0.25), (2, 0)])
def test_no_bound(work, R, gamma):
    """`mistake_bound` is infinite unless the margin is positive"""
    got = call(work, "mistake_bound", R, gamma)
    finite = isinstance(got, np.ndarray) and got.ndim == 0 and np.isfinite(got)
    if gamma < 0 and finite and same(call(work, "mistake_bound", R, -gamma), got):
        work.blame("bound-without-separation", f"It gives {show(got)}, in place of infinity.")
    else:
        compare(work, "mistake_bound", R, gamma)
