"""The curvature of Adaline's loss, and the largest stable learning rate."""

import numpy as np
import pytest
from hypothesis import example, given, settings

from autograder.suite import Plot, Series, part_of, points

import limits_probes as probes

from .compare import call, compare, require_same
from .strategies import RARE_SHAPES, measurements, tables

RATE_TOLERANCE = 1e-3
EPOCHS = np.arange(13)


def compare_rate(work, X):
    expected = call(work.reference, "largest_stable_rate", X)
    if not 0 < expected < 1e9:
        return  # Only under `wrong-eigenvalue`: it has divided by the rounding error in a 0.
    if work.comparable:
        got = call(work, "largest_stable_rate", X)
    else:
        H = call(work.reference, "curvature", X)
        got = work.run(probes.rate_given_curvature, work.largest_stable_rate, X, H)

    def plots():
        with np.errstate(all="ignore"):
            factors = {"yours": 1 - 2 * got / expected, "expected": -1.0}
            series = [
                Series(kind, EPOCHS.tolist(), (factor**EPOCHS).clip(-5, 5).tolist(), kind)
                for kind, factor in factors.items()
            ]
        title = "At the limit, the swing keeps its size"
        return [Plot(title, "epoch", "offset in the steepest direction", series)]

    what = "The result of `largest_stable_rate`"
    require_same(got, expected, what, RATE_TOLERANCE, plots=plots)


@points(stability=2.5)
@settings(max_examples=4)
@given(X=tables())
@example(X=[[1, 2], [3, 0], [-2, 1], [2, 1]])
def test_curvature(work, X):
    """`curvature` gives the matrix H"""
    compare(work, "curvature", X)


@part_of(test_curvature)
@pytest.mark.parametrize(("rows", "columns"), RARE_SHAPES)
def test_curvature_on_rare_shapes(work, rows, columns):
    compare(work, "curvature", measurements(rows, columns))


@points(stability=2.5, after="curvature")
@settings(max_examples=4)
@given(X=tables())
@example(X=[[1, 2], [3, 0], [-2, 1], [2, 1]])
@example(X=[[0.5, 0], [-0.25, 0.25], [0, -0.5]])
def test_rate(work, X):
    """`largest_stable_rate` gives the rate at which Adaline begins to diverge"""
    compare_rate(work, X)


@part_of(test_rate)
@pytest.mark.parametrize(("rows", "columns"), RARE_SHAPES)
def test_rate_on_rare_shapes(work, rows, columns):
    compare_rate(work, measurements(rows, columns))
