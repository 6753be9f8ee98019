"""The microcontroller's predictor. Any integers that decide as the float model does are right."""

from functools import cache
from typing import NamedTuple

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.suite import Mismatch, StudentError, Table, part_of, points, show

import practice_probes as probes

FLOAT_MODELS = (
    ((0.02, -0.05), 4.0),
    ((0.5, 0.3, -0.2), -80.0),
    ((-900.0, 350.0, 120.0), 60000.0),
    ((-0.0004, -0.001, -0.0007, -0.0002), 0.3),
    ((2.5, 0.0, 1.5, -1.0, 0.4), -430.0),
    ((0.7, -0.7), 0.0),
    ((-6.0,), 500.0),
)
HUGE = 2**56
"""Beside this, a float cannot tell 1 from 0, but can tell 1024 from 0."""


@cache
def clear_rows(weights, bias):
    """Rows of bytes outside the band in which the handout allows disagreement."""
    X = np.random.default_rng(7).integers(0, 256, (2000, len(weights)))
    return X[np.abs(X @ weights + bias) > np.abs(weights).max() * (X.sum(axis=1) + 1) / 50]


class Quantised(NamedTuple):
    weights: tuple
    bias: float
    whole: np.ndarray
    offset: float

    @property
    def scale(self):
        return self.whole @ self.weights / np.dot(self.weights, self.weights)

    @property
    def in_range(self):
        return self.whole.min() >= -128 and self.whole.max() <= 127 and abs(self.offset) < 2**31

    @property
    def in_proportion(self):
        return (
            self.scale >= 0 and np.abs(self.whole - self.scale * np.array(self.weights)).max() < 2
        )

    @property
    def wraps(self):
        """Whether the weights, stretched as the bias was, overflowed 8 bits."""
        stretched = np.array(self.weights) * (self.offset / self.bias if self.bias else 0)
        gaps = np.abs(stretched - self.whole)
        return gaps.max() > 128 and bool(np.all(np.abs((gaps + 128) % 256 - 128) < 2))

    def differing_rows(self):
        X = clear_rows(self.weights, self.bias)
        return X[(X @ self.whole + self.offset > 0) != (X @ self.weights + self.bias > 0)]

    def evidence(self):
        models = {"float": (self.weights, self.bias), "yours": (self.whole, self.offset)}
        header, cells = ["", "weights", "bias"], [[n, *map(show, m)] for n, m in models.items()]
        message = "Your integers do not fit into 8 bits for a weight and 32 for the bias."
        if self.in_range:
            rows, count = self.differing_rows(), len(clear_rows(self.weights, self.bias))
            message = f"Your integers decide {len(rows)} of {count} clear rows differently."
            header.append(f"z for {show(rows[0])}")
            for row, (weights, bias) in zip(cells, models.values(), strict=True):
                row.append(show(rows[0] @ weights + bias))
        return Mismatch(message, lambda: [Table("", header, cells)])


def quantised(work, models):
    return [Quantised(*m, *work.run(probes.quantised, work.quantise, *m)) for m in models]


@points(integer=2.5)
def test_agreement(work):
    """`quantise` gives integers in range that agree with the float model on every clear row"""
    every = quantised(work, FLOAT_MODELS)
    wrong = [each for each in every if not each.in_range or len(each.differing_rows())]
    if not wrong:
        return
    too_large = [each for each in wrong if each.whole.min() < -128 or each.whole.max() > 127]
    if too_large:
        return work.blame("weights-out-of-range", too_large[0].evidence())
    if wrapped := [each for each in wrong if each.wraps]:
        message = "A weight outside -128 to 127 has wrapped around, as it does in an `int8`."
        return work.blame("weights-out-of-range", Mismatch(message, wrapped[0].evidence().tables))
    evidence = wrong[0].evidence()
    if not all(each.in_proportion for each in every) or not any(e.whole.any() for e in every):
        raise evidence
    if all(each.offset == 0 for each in every):
        work.blame("bias-dropped", evidence)
    elif all(abs(each.offset - each.bias) < 1 for each in every):
        work.blame("bias-not-scaled", evidence)
    elif all(np.abs(each.whole).max() < 60 for each in wrong):
        work.blame("weights-too-coarse", evidence)
    else:
        raise evidence


def labels(side, cases):
    return side.run(probes.integer_labels, side.predict_integer, cases)


def check_around_zero(work, weights, x, totals=(1, -1, 0, 300, -300, 100_000, -100_000)):
    """The biases put z at each of the `totals`."""
    cases = [(weights, z - int(np.dot(weights, x)), x) for z in totals]
    found = zip(cases, totals, labels(work, cases), labels(work.reference, cases), strict=True)
    cells = [[show(n) for n in (c[1], z, got, right)] for c, z, got, right in found if got != right]
    if cells:
        table = Table("", ["bias", "z", "yours", "expected"], cells)
        raise Mismatch("`predict_integer` gives other labels than expected.", lambda: [table])


@st.composite
def weights_and_row(draw):
    size = draw(st.integers(1, 4))
    weights = st.lists(st.integers(-9, 9).filter(bool), min_size=size, max_size=size)
    x = st.lists(st.integers(0, 9), min_size=size, max_size=size)
    return {"weights": draw(weights), "x": draw(x)}


@points(integer=1.5)
@settings(max_examples=8)
@given(case=weights_and_row())
def test_predict_integer(work, case):
    """`predict_integer` gives 1 where z > 0, and 0 elsewhere"""
    check_around_zero(work, **case)


@part_of(test_predict_integer)
def test_predict_integer_with_large_sums(work):
    check_around_zero(work, [127, -128, 100, 127] * 16, [255, 3, 200, 254] * 16)


def follows_its_input(work):
    """Whether a z far above 0 gets another label than one far below, by the row or by the bias."""
    by_row = [([3, -2], 0, [200, 1]), ([3, -2], 0, [1, 200])]
    by_bias = [([3, -2], bias, [7, 4]) for bias in (90_000, -90_000)]
    return any(len(set(labels(work, pair))) == 2 for pair in (by_row, by_bias))


@points(integer=1)
def test_integers_only(work):
    """`predict_integer` computes without floats"""

    def tells_apart(base, step):
        cases = [([1, -1], 0, [base + step, base]), ([1, -1], 0, [base, base + step])]
        above, below = labels(work, cases)
        return above != below

    if not tells_apart(100, 1):  # A wrong sum has its own line, and shows nothing about floats.
        assert follows_its_input(work), "`predict_integer` gives the same label whatever z is."
        return
    try:
        rounds = tells_apart(HUGE, 1024) and not tells_apart(HUGE, 1)
    except StudentError:
        return  # It may insist on the device's sizes, which are all that the handout promises.
    if rounds:
        evidence = "It loses the last digit of a 17-digit number. Floats do that; integers do not."
        work.blame("float-arithmetic", evidence)
