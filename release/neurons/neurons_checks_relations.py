"""Self-checks that compare the results of your own class with one another."""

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
from neurons_probes import Case
from selfcheck import Failed, Work, close, for_all, self_check

LEARNS = [*STEPS, only_mistakes_update, updates_add_up, descent_continues, each_row_updates]


def _errors(model: Learner, weights: Vector, X: Any, y: Any) -> Vector:
    return np.array(np.subtract(y, model.outputs("net_input", weights.tolist(), X)))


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


def _loss_hint(got: list[float], *readings: Vector) -> str:
    for errors in readings:
        means = np.square(errors).mean(axis=1)
        for wrong, hint in [
            (means * errors.shape[1], "That is the sum over the rows. Record the mean."),
            (means.cumsum(), "The total runs on across epochs. Start it from 0 in each."),
            (means.cumsum() / np.arange(1, len(means) + 1), "Earlier epochs are mixed in."),
            (errors.mean(axis=1), "Square each error before you take the mean."),
            (abs(errors).mean(axis=1), "Take the square of each error, not its absolute value."),
        ]:
            if close(wrong, got) or close(wrong / 2, got):
                return hint
    return "Square each y - z of this epoch, taken before its update, and record their mean."


@self_check(*ADALINES, needs=LEARNS)
def losses_are_mean_squares(work: Work) -> None:
    """`losses_` holds each epoch's mean squared error."""
    model = Learner(work)
    X, y = (BATCH_X, BATCH_Y) if work.exercise == "adaline" else (SGD_X, SGD_Y)
    case = model.case(X, y, 0.125, n_epochs=3)
    before, after = _errors_met(model, case)
    readings = [before, after] if "loss-after" in work.accepted else [before]
    scales = [1, 0.5] if "half-loss" in work.accepted else [1]
    accepted = [scale * np.square(e).mean(axis=1) for e in readings for scale in scales]
    got = model.history(case)
    if not any(close(losses, got) for losses in accepted):
        expect_on(case, "`losses_`", accepted[0], got, _loss_hint(got, before, after))


def small_data() -> Any:
    """A Hypothesis strategy for (X, y), with up to four rows and features."""
    from hypothesis import strategies as st

    def rows(d: int) -> Any:
        features = st.lists(st.integers(-3, 3), min_size=d, max_size=d)
        labelled = st.lists(st.tuples(features, st.sampled_from([-1, 1])), min_size=1, max_size=4)
        return labelled.map(lambda pairs: tuple(map(list, zip(*pairs, strict=True))))

    return st.integers(1, 4).flatmap(rows)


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
    hint += " Does your code treat some sizes, labels or epochs differently?"
    expect_on(case, f"[b, w1, ...], {what},", expected, model.weights(case), hint)


@self_check(*ALL, needs=LEARNS, max_lines=600_000)
def size_does_not_matter(work: Work) -> None:
    """The rule is the same for few rows and for many."""
    model = Learner(work)
    _expect_repeats_agree(model, [[1, 2], [3, -1]], [1, -1], 2)
    _expect_repeats_agree(model, [[1, 2], [3, -1], [1, 2]], [1, -1, -1], 101)
    for_all(small_data(), lambda data: _expect_repeats_agree(model, data[0], data[1], 3))


@self_check("perceptron", needs=LEARNS)
def quiet_epoch_means_separated(work: Work) -> None:
    """Training goes on until every row is on its correct side."""
    model = Learner(work)
    # Only the bias can separate these rows.
    for y in ([1, -1], [-1, 1]):
        case = model.case([[0], [1]], y, 0.5, n_epochs=20)
        seen = model.fit(case)
        if seen["weights"] == model.weights(case | {"n_epochs": 21}).tolist():
            z = model.outputs("net_input", seen["weights"], case["X"])
            if min(np.multiply(y, z)) < -1e-9:
                problem = "Expected more updates, not a stop with a row on the wrong side."
                hint = "`fit` must judge each row by the same z as `predict`, bias included."
                raise Failed(f"With {describe(case)}:\n{problem}", hint)
