"""Self-checks that compare the results of your own class with one another."""

import math
from itertools import product
from typing import Any

import numpy as np

from neurons_checks_basics import ALL
from neurons_checks_rules import (
    ADALINES,
    BATCH_X,
    BATCH_Y,
    SGD_X,
    SGD_Y,
    STEPS,
    descent_continues,
    each_row_updates,
    only_mistakes_update,
    updates_add_up,
)
from neurons_learner import Learner, Vector, describe, expect_on
from neurons_probes import Case, labelled
from selfcheck import Failed, Work, close, hint_for, self_check

LEARNS = [*STEPS, only_mistakes_update, updates_add_up, descent_continues, each_row_updates]


def _errors(model: Learner, weights: Vector, X: Any, y: Any) -> Vector:
    return np.array(np.subtract(labelled(y), model.outputs("net_input", weights.tolist(), X)))


def _errors_met(model: Learner, case: Case) -> tuple[Vector, Vector]:
    """For each epoch and row, the error before its update, and the error after the epoch."""
    X, y, epochs = case["X"], case["y"], range(1, case["n_epochs"] + 1)
    start = model.start(len(X[0]))
    ends = [model.weights(case | {"n_epochs": count}) for count in epochs]
    after = np.array([_errors(model, weights, X, y) for weights in ends])
    if model.exercise == "adaline":
        return np.array([_errors(model, start, X, y), *after[:-1]]), after
    X, y = X * len(epochs), y * len(epochs)
    so_far = [model.weights(model.case(X[:i], y[:i], case["eta"])) for i in range(1, len(y))]
    before = [_errors(model, w, [X[i]], [y[i]]) for i, w in enumerate([start, *so_far])]
    return np.reshape(before, after.shape), after


def _losses_for(errors: Vector) -> Vector:
    """By geometry: an epoch's errors are the sides of a box, whose diagonal gives the loss."""
    return np.array([(math.hypot(*sides) / math.sqrt(len(sides))) ** 2 for sides in errors])


def _loss_hint(got: list[float], *readings: Vector) -> str:
    known = []
    for errors in readings:
        right, n = _losses_for(errors), errors.shape[1]
        known += [
            (right * n, "The squares are added up, but not divided by the number of rows."),
            (right.cumsum(), "The total runs on across epochs. Start it from 0 in each."),
            (right.cumsum() / np.arange(1, len(right) + 1), "Earlier epochs are mixed in."),
            (errors.mean(axis=1), "The errors are not squared."),
            (errors.mean(axis=1) ** 2, "Square each error before you take the mean, not after."),
            (abs(errors).mean(axis=1), "Take the square of each error, not its absolute value."),
            (np.sqrt(right), "That is the square root of the loss."),
            (np.sqrt(right / n), "That uses the length of the errors' vector, not its square."),
        ]
    return hint_for(got, *known, *((wrong / 2, hint) for wrong, hint in known))


@self_check(*ADALINES, needs=LEARNS)
def losses_are_mean_squares(work: Work) -> None:
    """`losses_` holds each epoch's mean squared error."""
    model = Learner(work)
    X, y = (BATCH_X, BATCH_Y) if work.exercise == "adaline" else (SGD_X, SGD_Y)
    case = model.case(X, y, 0.125, n_epochs=3)
    before, after = _errors_met(model, case)
    readings = [before, after] if "loss-after" in work.accepted else [before]
    scales = [1, 0.5] if "half-loss" in work.accepted else [1]
    accepted = [scale * _losses_for(e) for e in readings for scale in scales]
    got = model.history(case)
    if not any(close(losses, got) for losses in accepted):
        expect_on(case, "`losses_`", accepted[0], got, _loss_hint(got, before, after))


def _expect_repeats_agree(model: Learner, X: list[Any], y: list[int], times: int) -> None:
    if model.exercise == "adaline":
        case = model.case(X, y, 2.0**-6, n_epochs=2)
        repeated, what = case, f"as with each row given {times} times"
        hint = "Repeating the rows does not change a mean over them."
    else:
        case = model.case(X, y, 2.0**-6, n_epochs=times)
        repeated, what = case | {"n_epochs": 1}, f"as after one epoch on {times} copies of the rows"
        hint = "Both make the same updates in the same order."
    expected = model.weights(repeated | {"X": X * times, "y": y * times})
    expect_on(case, f"[b, w1, ...], {what},", expected, model.weights(case), hint)


@self_check(*ALL, needs=LEARNS, max_lines=600_000)
def size_does_not_matter(work: Work) -> None:
    """The rule is the same for few rows and for many."""
    model = Learner(work)
    _expect_repeats_agree(model, [[1, 2], [3, -1]], [1, -1], 2)
    _expect_repeats_agree(model, [[1, 2], [3, -1], [1, 2]], [1, -1, -1], 101)
    generator = np.random.default_rng(0)
    for n, d in ((1, 1), (1, 3), (2, 4), (3, 1), (3, 3), (4, 2)):
        X, y = generator.integers(-3, 4, (n, d)), generator.choice([-1, 1], n)
        _expect_repeats_agree(model, X.tolist(), y.tolist(), 3)


@self_check("perceptron", needs=LEARNS)
def quiet_epoch_means_separated(work: Work) -> None:
    """Training goes on until every row is on its correct side."""
    model = Learner(work)
    # Only the bias can separate these rows.
    for X, y in product(([[0], [1]], [[1], [2]]), ([1, -1], [-1, 1])):
        case = model.case(X, y, 0.5, n_epochs=20)
        seen = model.fit(case)
        if seen["weights"] == model.weights(case | {"n_epochs": 21}).tolist():
            z = model.outputs("net_input", seen["weights"], case["X"])
            if min(np.multiply(y, z)) < -1e-9:
                problem = "Expected more updates, not a stop with a row on the wrong side."
                hint = "`fit` must judge each row by the same z as `predict`, bias included."
                raise Failed(f"With {describe(case)}:\n{problem}", hint)
