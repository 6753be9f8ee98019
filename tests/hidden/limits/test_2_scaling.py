"""Standardising. Once the training or test rows are wrong, later lines ask only for their own
property, so that one slip is not charged again."""

import numpy as np
import pytest
from hypothesis import example, given, settings

from autograder.suite import Mismatch, Plot, Series, part_of, points

import limits_probes as probes

from .compare import call, require_same, require_shape, same, side_by_side
from .strategies import measurements, splits

ORDINARY = {"X_train": [[1, 8], [2, 0], [6, 4], [3, 8]], "X_test": [[7, 2], [0, 4], [4, 12]]}
TABLES = ("The scaled `X_train`", "The scaled `X_test`")
TRAIN, TEST = 0, 1
# Loose enough for a tiny number added to the standard deviation: that has a line of its own.
TOLERANCE = 1e-4
HUGE = 1000


def scaled(side, case, part):
    pair = call(side, "standardise", *case.values())
    if not isinstance(pair, list):
        raise Mismatch(f"`standardise` should return a pair of tables, not {pair}.")
    require_shape(pair[part], np.asarray([*case.values()][part]), TABLES[part])
    return pair[part]


def compare_table(work, case, part):
    got, expected = scaled(work, case, part), scaled(work.reference, case, part)
    raw = np.asarray([*case.values()][part])

    def plots():
        column = next(j for j in range(raw.shape[1]) if not same(got[:, j], expected[:, j]))
        order = np.argsort(raw[:, column])
        series = [
            Series(kind, raw[order, column].tolist(), table[order, column].tolist(), kind)
            for kind, table in (("yours", got), ("expected", expected))
        ]
        return [Plot(f"Column {column} of {[*case][part]}", "as given", "scaled", series)]

    require_same(got, expected, TABLES[part], TOLERANCE, plots=plots)


def is_otherwise_right(work):
    """Raises for an answer that measures nothing: it has not earned the lesser lines."""
    train = scaled(work, ORDINARY, TRAIN)
    with_outlier = scaled(work, ORDINARY | {"X_train": [*ORDINARY["X_train"], [40, -30]]}, TRAIN)
    if same(with_outlier[:-1], train) or not np.ptp(train, axis=0).any():
        raise Mismatch("`standardise` does not scale the training rows.")
    got = call(work, "standardise", *ORDINARY.values())
    expected = call(work.reference, "standardise", *ORDINARY.values())
    return all(same(*tables, TOLERANCE) for tables in zip(got, expected, strict=True))


@points(scaling=2)
@settings(max_examples=5)
@given(case=splits())
@example(case=ORDINARY)
def test_training_rows(work, case):
    """Each training column gets mean 0 and standard deviation 1"""
    compare_table(work, case, TRAIN)


@part_of(test_training_rows)
def test_by_hand(work):
    if work.run(probes.calls_a_scaler, work.standardise, *ORDINARY.values()):
        work.blame("library-scaler", "A function of scikit-learn or SciPy ran during the call.")


@points(scaling=2.5, after="training_rows")
@settings(max_examples=5)
@given(case=splits())
@example(case=ORDINARY)
def test_test_rows(work, case):
    """The test rows are scaled like the training rows, and play no part in the fit"""
    if work.comparable:
        compare_table(work, case, TEST)
        return
    is_otherwise_right(work)
    train, copies = scaled(work, case, TRAIN), case | {"X_test": case["X_train"][:1] * 2}
    what = "With two copies of the first training row as `X_test`, the scaled"
    require_same(scaled(work, copies, TRAIN), train, f"{what} `X_train`")
    require_same(scaled(work, copies, TEST), train[[0, 0]], f"{what} `X_test`")


@points(scaling=1.5)
@pytest.mark.parametrize(
    ("X_train", "X_test"),
    [
        ([[5, 1], [5, 5]], [[5, 2], [5, 4]]),
        ([[1, -4], [5, -4], [6, -4], [0, -4]], [[2, -1], [4, -6]]),
        ([[0, 2, 3], [0, 8, 3]], [[2, 5, 3], [0, 1, 4]]),
        ([[2], [2]], [[3], [-2]]),
    ],
)
def test_constant_column(work, X_train, X_test):
    """A column that is constant in the training rows is only shifted"""
    strict, case = is_otherwise_right(work), {"X_train": X_train, "X_test": X_test}
    constant = np.ptp(X_train, axis=0) == 0
    for part in (TRAIN, TEST):
        got, expected = scaled(work, case, part), scaled(work.reference, case, part)
        if not (np.abs(got[:, constant]) < HUGE).all():
            is_finite = np.isfinite(got[:, constant]).all()
            evidence = Mismatch(
                f"{TABLES[part]} is of no use to a model.",
                lambda got=got, expected=expected: [side_by_side(got, expected)],
            )
            name = "constant-column-blows-up" if is_finite else "constant-column-divided"
            work.blame(name, evidence)
            return
        if strict:
            compare_table(work, case, part)


@points(scaling=0.5)
@pytest.mark.parametrize(
    ("training_rows", "test_rows", "columns"), [(4, 1, 1), (3, 3, 3), (2, 5, 6), (300, 40, 4)]
)
def test_any_shape(work, training_rows, test_rows, columns):
    """Any valid tables work: one test row, one column, mixed units, hundreds of rows"""
    X = measurements(training_rows + test_rows, columns)
    case = {"X_train": X[:training_rows], "X_test": X[training_rows:]}
    check = compare_table if is_otherwise_right(work) else scaled
    for part in (TRAIN, TEST):
        check(work, case, part)


@points(scaling=0.5)
def test_keeps_inputs(work):
    """`standardise` leaves its arguments unchanged"""
    if not work.run(probes.keeps_inputs, work.standardise, *ORDINARY.values()):
        work.blame("mutates-input", "After the call, `X_train` or `X_test` holds other numbers.")
    else:
        is_otherwise_right(work)
