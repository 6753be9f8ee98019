"""What a fault does on ordinary input. That decides how much it costs.

A function is of some use if its result follows its input in the right direction.
"""

from itertools import product

import numpy as np

from autograder.suite import essential, ordinary_use

import limits_probes as probes
from limits_xor import XOR, separates_xor

from .compare import call, compare, require_shape
from .test_2_scaling import ORDINARY, TEST, TRAIN, compare_table, scaled
from .test_3_stability import compare_rate
from .test_6_xor_map import ALL, features, is_transposed, require_same_features
from .test_7_xor_net import labels, network

ROWS = np.array([[3.5, 1.0], [0.5, 2.5], [2.0, 4.5], [4.0, -1.5], [-1.0, 1.5]])
LABELS, W, B = [1, -1, -1, 1, -1], [1.5, -1.0], -0.75
NEAR_ORIGIN = (ROWS - 1) / 2
MIXED_UNITS = np.array([100, 5000]) + np.array([5, 400]) * ROWS
SCALED_AT_MOST = 50
RATE_FACTOR = 10
CORNERS = [[1, 0], [0, 0], [1, 1], [0, 1]]
LABELLINGS = [list(y) for y in product([-1, 1], repeat=4)]
BOTH_XORS = [[1, -1, -1, 1], [-1, 1, 1, -1]]
CONTRADICTORY = ([[0, 0], [1, 1], [0, 0], [1, 1]], [1, -1, -1, 1])


def number(found, name):
    require_shape(found, np.zeros(()), f"The result of `{name}`")
    return float(found)


def rises(work, name, *calls):
    """Whether the results are positive and finite, and grow from each call to the next."""
    results = [number(call(work, name, *arguments), name) for arguments in calls]
    return bool(np.all(np.diff([0, *results, np.inf]) > 0))


@ordinary_use("bound")
def test_ordinary_bound(work):
    """The radius, the margin and the bound are right for a separating boundary"""
    compare(work, "radius", ROWS)
    compare(work, "margin", ROWS, LABELS, W, B)
    compare(work, "mistake_bound", 6.5, 0.75)


@essential("bound", stages=["radius", "bias_coordinate"])
def test_radius_grows(work):
    """`radius` is larger for longer rows"""
    assert rises(work, "radius", [ROWS], [2 * ROWS], [5 * ROWS])


@essential("bound", stages=["margin"])
def test_margin_grows(work):
    """`margin` is positive for a separating boundary, and grows as the classes move apart"""
    apart = np.outer(LABELS, W)
    assert rises(work, "margin", *([ROWS + gap * apart, LABELS, W, B] for gap in (0, 1, 3)))


@essential("bound", stages=["mistake_bound", "no_bound"])
def test_bound_grows(work):
    """`mistake_bound` grows as the margin narrows"""
    assert rises(work, "mistake_bound", [6.5, 1.5], [6.5, 0.75], [6.5, 0.125])


@ordinary_use("scaling")
def test_ordinary_scaling(work):
    """Both tables are right where every column varies"""
    for part in (TRAIN, TEST):
        compare_table(work, ORDINARY, part)


@essential("scaling")
def test_scales(work):
    """The training columns are centred or brought to a common size, and keep their order"""
    train = scaled(work, {"X_train": MIXED_UNITS, "X_test": MIXED_UNITS[:3] + 1}, TRAIN)
    in_order = np.take_along_axis(train, MIXED_UNITS.argsort(axis=0), axis=0)
    assert np.all(np.diff(in_order, axis=0) > 0)
    assert np.all(abs(train) < SCALED_AT_MOST) or np.all(abs(train.mean(axis=0)) < 1e-3)


@ordinary_use("stability")
def test_ordinary_stability(work):
    """The curvature and the rate are right for features of a moderate size"""
    compare(work, "curvature", ROWS)
    compare_rate(work, NEAR_ORIGIN)


@essential("stability", stages=["curvature", "bias_coordinate"])
def test_curvature_grows(work):
    """`curvature` gives a square matrix, with larger entries for longer rows"""
    small, large = (call(work, "curvature", X) for X in (ROWS, 3 * ROWS))
    for H in (small, large):
        assert np.ndim(H) == 2 and len(H) == len(H.T) > 1
    assert 0 < np.trace(small) < np.trace(large) < np.inf


@essential("stability", stages=["rate"])
def test_rate_is_near(work):
    """`largest_stable_rate` is within a factor of ten of the limit"""
    for X in (NEAR_ORIGIN / 4, 2 * ROWS + 8):
        H, name = call(work.reference, "curvature", X), "largest_stable_rate"
        got = number(work.run(probes.rate_given_curvature, work.largest_stable_rate, X, H), name)
        assert 1 / RATE_FACTOR < got / call(work.reference, name, X) < RATE_FACTOR


@ordinary_use("xor_line")
def test_ordinary_lines(work):
    """`best_accuracy` is right for four rows"""
    for X, y in [CONTRADICTORY, *((CORNERS, y) for y in LABELLINGS)]:
        compare(work, "best_accuracy", X, y)


@essential("xor_line")
def test_tells_xor_apart(work):
    """`best_accuracy` is lower where no line fits the labels than where one does"""

    def accuracy(X, y):
        return number(call(work, "best_accuracy", X, y), "best_accuracy")

    best = max(accuracy(CORNERS, y) for y in LABELLINGS if y not in BOTH_XORS)
    assert 0 < accuracy(*CONTRADICTORY) <= max(accuracy(CORNERS, y) for y in BOTH_XORS) < best


def require_separable(work):
    assert separates_xor(features(work, ALL))
    require_same_features(work, [3, 0, 1, 2])


@ordinary_use("xor_map")
def test_ordinary_map(work):
    """The table for the four corners separates XOR"""
    require_separable(work)
    assert not is_transposed(work)


@essential("xor_map")
def test_map_separates(work):
    """The new features let a line separate XOR"""
    require_separable(work)


# The network has no input, so a fault always shows in ordinary use.
@essential("xor_net")
def test_network_gives_xor(work):
    """The network gives XOR"""
    assert labels(*network(work)) == XOR
