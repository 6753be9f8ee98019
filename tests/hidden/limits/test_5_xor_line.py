"""The best accuracy of any line on the corners of the square."""

from itertools import product

import pytest
from hypothesis import example, given, settings

from autograder.suite import part_of, points

from limits_xor import CORNERS, XOR

from .compare import compare
from .strategies import corner_rows

XOR_AND_OPPOSITE = [XOR, [-label for label in XOR]]
SEPARABLE = [list(y) for y in product([-1, 1], repeat=4) if list(y) not in XOR_AND_OPPOSITE]


@points(xor_line=0.5, stage="line")
@pytest.mark.parametrize(("X", "y"), [(CORNERS, y) for y in XOR_AND_OPPOSITE])
def test_xor_accuracy(work, X, y):
    """`best_accuracy` is right on XOR and on its opposite"""
    compare(work, "best_accuracy", X, y)


@points(xor_line=3, stage="line")
@pytest.mark.parametrize(("X", "y"), [(CORNERS, y) for y in SEPARABLE])
def test_best_line(work, X, y):
    """It finds the best line for any labels, with corners in any order, missing or repeated"""
    compare(work, "best_accuracy", X, y)


@part_of(test_best_line)
@settings(max_examples=4)
@given(case=corner_rows())
@example(case={"X": [[1, 0]], "y": [-1]})
@example(case={"X": [[1, 1], [0, 1], [0, 0], [1, 0]], "y": [1, -1, 1, -1]})
@example(case={"X": [*CORNERS, [0, 0], [0, 1], [1, 1]], "y": [*XOR, -1, 1, -1]})
def test_best_line_on_any_rows(work, case):
    compare(work, "best_accuracy", case["X"], case["y"])


@part_of(test_best_line)
def test_best_line_on_many_rows(work):
    X, y = CORNERS * 40 + [[0, 1]] * 47, XOR * 40 + [-1] * 47
    compare(work, "best_accuracy", X, y)


@points(xor_line=0.5, stage="line")
@pytest.mark.parametrize(("X", "y"), [([[1, 1]] * 7, [1, -1, 1, 1, 1, -1, 1])])
def test_share(work, X, y):
    """The accuracy is a share of the rows"""
    compare(work, "best_accuracy", X, y)
