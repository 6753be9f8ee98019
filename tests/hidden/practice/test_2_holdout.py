"""A split, a regularised perceptron and its report."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.suite import Mismatch, Table, part_of, points

import practice_probes as probes

from .measures import report
from .training import ALPHA, Training


def held_out(work, class_sizes, test_size, seeds):
    """The labels, sorted by class, and for each seed the numbers of the test rows."""
    y = np.repeat(np.arange(len(class_sizes)), class_sizes)
    X = np.column_stack([np.arange(len(y)), np.arange(len(y)) % 7]).astype(float)
    found = []
    for X_train, X_test, y_train, y_test in work.run(
        probes.splits, work.split_rows, X, y, test_size, seeds
    ):
        for rows, labels in ((X_train, y_train), (X_test, y_test)):
            if labels.ndim != 1 or rows.shape != (len(labels), 2):
                raise Mismatch(
                    "The shapes do not fit the order `X_train, X_test, y_train, y_test`: they are "
                    f"{X_train.shape}, {X_test.shape}, {y_train.shape} and {y_test.shape}."
                )
        rows, labels = np.vstack([X_train, X_test]), np.concatenate([y_train, y_test])
        order = np.argsort(rows[:, 0])
        if not np.array_equal(rows[order], X):
            raise Mismatch("Each row of `X` must be in exactly one of the two parts, unchanged.")
        if not np.array_equal(labels[order], y):
            raise Mismatch("After your split, some rows no longer have their own label.")
        # Every share is a whole number, so rounding can cost a row in a few classes at most.
        if abs(len(y_test) - test_size * len(y)) > min(len(class_sizes), 3.5):
            raise Mismatch(
                f"With `test_size={test_size}`, you hold out {len(y_test)} of {len(y)} rows."
            )
        found.append(sorted(X_test[:, 0].astype(int)))
    return y, found


@points(holdout=1)
@settings(max_examples=3)
@given(
    class_sizes=st.lists(st.sampled_from([20, 40, 100]), min_size=2, max_size=3),
    test_size=st.sampled_from([0.2, 0.25, 0.4]),
    seed=st.integers(0, 9),
)
def test_split(work, class_sizes, test_size, seed):
    """`split_rows` holds out the right share of each class, at random as `seed` decides"""
    check_shares(work, class_sizes, test_size, [seed])


@part_of(test_split)
def test_split_follows_the_seed(work):
    first, again, other = check_shares(work, [400, 200, 100, 300], 0.3, [0, 0, 1])
    if first != again:
        work.blame("split-ignores-seed", "Two calls with `seed=0` hold out different rows.")
    elif first == other:
        work.blame("split-ignores-seed", "`seed=0` and `seed=1` hold out the same rows.")


def check_shares(work, class_sizes, test_size, seeds):
    y, found = held_out(work, class_sizes, test_size, seeds)
    expected = test_size * np.array(class_sizes)
    counts = [np.bincount(y[rows], minlength=len(class_sizes)) for rows in found]
    worst = max(counts, key=lambda count: np.abs(count - expected).max())
    if np.abs(worst - expected).max() > 1.5:
        cells = [[f"{n:g}" for n in row] for row in zip(class_sizes, worst, expected, strict=True)]
        table = Table("Each class", ["rows", "you hold out", "expected"], cells)
        evidence = Mismatch("The classes are held out unevenly.", lambda: [table])
        work.blame("split-not-stratified", evidence)
    return found


@points(holdout=1)
def test_settings(work):
    """The model is a `Perceptron` with an L2 penalty of strength `alpha`, and early stopping"""
    found = Training(work).model()["perceptron"]
    assert found, "There is no fitted `Perceptron` in your model."
    if not found["early_stopping"]:
        work.blame("no-early-stopping", "Its `early_stopping` is False.")
    if found["penalty"] is None:
        work.blame("alpha-without-penalty", "Its `penalty` is None.")
    else:
        assert found["penalty"] == "l2", f"The penalty is {found['penalty']!r}, not 'l2'."
        assert math.isclose(found["alpha"], ALPHA, rel_tol=1e-5), (
            f"Called with `alpha={ALPHA}`, you train with `alpha={found['alpha']:g}`."
        )


@points(holdout=1)
def test_report(work):
    """The report is that of your model on the test rows"""
    swapped = {"truth-and-prediction-swapped": [lambda truth, labels: report(labels, truth)]}
    Training(work).reported("report", "precision, recall and F1", report, mistakes=swapped)
