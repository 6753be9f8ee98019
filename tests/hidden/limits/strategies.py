"""The cases. Small ones use whole numbers, so that a student can follow them on paper."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from limits_xor import CORNERS

WHOLE = st.sampled_from([1, 2, -1, -2, 3, 0, -3, 4])
NOT_ZERO = st.sampled_from([1, 2, -1, -2, 3])
LABELS = st.sampled_from([1, -1])
WIDTHS = st.sampled_from([2, 1, 3])
# Rows and columns: one row, a square, more columns than rows, and hundreds of rows.
RARE_SHAPES = [(1, 1), (1, 3), (3, 3), (2, 6), (300, 4)]


def lists(elements, size):
    return st.lists(elements, min_size=size, max_size=size)


@st.composite
def tables(draw):
    return draw(st.lists(lists(WHOLE, draw(WIDTHS)), min_size=2, max_size=5))


@st.composite
def boundaries(draw, separating):
    X = draw(tables())
    w, b = draw(lists(NOT_ZERO, len(X[0]))), draw(NOT_ZERO) / 2
    b += 0.5 * np.sign(b) * (b % 1 == 0)  # An odd number of halves, so that no z is 0.
    y = np.sign(np.dot(X, w) + b).astype(int).tolist()
    if not separating:
        y[draw(st.integers(0, len(X) - 1))] *= -1
    return {"X": X, "y": y, "w": w, "b": float(b)}


@st.composite
def splits(draw):
    """No column is constant in either table."""
    d = draw(WIDTHS)

    def table(n):
        columns = lists(WHOLE, n).filter(lambda column: len(set(column)) > 1)
        return np.transpose(draw(lists(columns, d))).tolist()

    return {"X_train": table(draw(st.integers(2, 5))), "X_test": table(draw(st.integers(2, 3)))}


@st.composite
def corner_rows(draw):
    X = draw(st.lists(st.sampled_from(CORNERS), min_size=3, max_size=8))
    return {"X": X, "y": draw(lists(LABELS, len(X)))}


@cache
def measurements(n, d):
    """Decimals in mixed units, away from the origin. The last row is the longest."""
    spread = np.resize([1.0, 0.25, 12.0], d)
    X = (np.random.RandomState(100 * n + d).normal(2, 1, (n, d)) * spread).round(3)
    return X[np.argsort(np.linalg.norm(X, axis=1))]
