"""The weights and the history that `fit` ends with. SGD is unshuffled here."""

import pytest
from hypothesis import given, settings

from autograder.suite import Mismatch, StudentError, part_of, points, show

import neurons_probes as probes

from . import evidence
from .learner import OPPOSITES, THREE_ROWS, Learner
from .strategies import (
    EVERY_ONE,
    classics,
    labelled,
    one_epoch,
    random_data,
    rare_shapes,
    several_epochs,
)


def blame_early_stop(learner, case):
    count = len(learner.fit(case)["history"])
    seen = f"With `n_epochs={case['n_epochs']}`, `losses_` ends after {count} epoch(s)."
    learner.work.blame("stops-at-small-loss", seen)


def compare_weights(work, case):
    learner = Learner(work)
    if estimator := work.once("library", lambda: learner.run(probes.borrowed_estimator)):
        work.blame("library-model", f"Training your class trains scikit-learn's `{estimator}`.")
    elif not learner.agrees(case, "weights") and not learner.order_unknown(case):
        if learner.stops_early(case):
            return blame_early_stop(learner, case)
        raise Mismatch(
            "`fit` does not end with the expected weights.",
            lambda: evidence.first_difference(learner, case),
            lambda: evidence.boundaries(learner),
        )
    elif not any(learner.start(case)) and learner.stalls_for_another_reason():
        raise Mismatch("`fit` never moves the weights.")


@points(perceptron=2.5, adaline=2.5, sgd=2.5, stage="training")
@settings(max_examples=12)
@given(case=one_epoch())
def test_update(work, case):
    """One epoch of `fit` moves the weights and the bias as the rule says"""
    compare_weights(work, case)


@points(perceptron=1, adaline=1, sgd=0.5, stage="training")
@settings(max_examples=8)
@given(case=several_epochs())
def test_epochs(work, case):
    """`fit` runs `n_epochs` epochs, on separable data and on data that is not"""
    compare_weights(work, case)


@part_of(test_epochs)
@settings(max_examples=6)
@given(case=random_data())
def test_epochs_on_random_data(work, case):
    compare_weights(work, case)


@part_of(test_epochs)
@pytest.mark.parametrize("case", OPPOSITES[:1])
def test_a_single_pass_is_no_sign_of_a_crash(work, case):
    """An iterator of rows is used up in one epoch, and cannot be shuffled. The error says more."""
    learner = Learner(work)
    if work.exercise == "sgd" and len(learner.expected_fit(case)["history"]) == 1:
        learner.fit(case | {"shuffle": True})


@points(perceptron=1, adaline=1, sgd=0.5, stage="training")
@given(case=classics)
def test_iris_and_xor(work, case):
    """`fit` is right on Iris (both pairs, raw and standardised) and on XOR"""
    compare_weights(work, case)


@points(perceptron=0.5, adaline=0.5, sgd=0.5, stage="training")
@EVERY_ONE
@given(case=rare_shapes)
def test_shapes(work, case):
    """`fit` is right for any valid data: one row, one class, any width, hundreds of rows"""
    compare_weights(work, case)


@part_of(test_shapes)
@pytest.mark.parametrize(
    "case", [THREE_ROWS | {"y": labelled(y)} for y in ([1, -1, 1], [1] * 3, [-1] * 3)]
)
def test_a_fitted_model_predicts_from_its_weights(work, case):
    learner, X = Learner(work), [[90.5, 7.25], [-90.5, -7.25], [3.25, -80.5], [-3.25, 80.5]]
    try:
        weights, got = learner.run(probes.fit_then_predict, case, X)
        when_set = learner.run(probes.outputs, "predict", weights, X, True)
    except StudentError:
        return  # Other lines are charged for a `fit` or a `predict` that raises.
    if got != when_set and got != learner.run_reference(probes.outputs, "predict", weights, X):
        raise Mismatch(
            f"After `fit`, `predict` gives {show(got)} for {show(X)}, "
            f"but `w_` = {show(weights[1:])} and `b_` = {show(weights[0])} give {show(when_set)}."
        )


def compare_history(work, case):
    learner = Learner(work)
    history = learner.fit(case)["history"]
    if isinstance(history, str):
        raise Mismatch(history)
    if work.comparable and learner.agrees(case, "history"):
        return
    if work.comparable and not learner.order_unknown(case):
        if learner.stops_early(case):
            expected = learner.expected_fit(case)["history"][: len(history)]
            if learner.same(history, expected, "history"):
                return blame_early_stop(learner, case)
        raise Mismatch(
            f"`{learner.history}` does not hold the expected values.",
            lambda: evidence.history_table(learner, case),
            lambda: evidence.learning_curves(learner),
        )
    # The updates are wrong, and charged elsewhere. Check what does not depend on them.
    learner.require_learning()
    stopped_early = work.exercise == "perceptron" and history[-1:] == [0]
    if len(history) != case["n_epochs"] and not stopped_early:
        raise Mismatch(f"`{learner.history}` has {len(history)} entries, not one for each epoch.")


@points(perceptron=1, adaline=1, sgd=0.5, after="training")
@settings(max_examples=8)
@given(case=several_epochs())
def test_history(work, case):
    """`errors_` or `losses_` records each epoch"""
    compare_history(work, case)


@part_of(test_history)
@given(case=classics)
def test_history_on_iris_and_xor(work, case):
    compare_history(work, case)


@part_of(test_history)
@EVERY_ONE
@given(case=rare_shapes)
def test_history_on_rare_shapes(work, case):
    compare_history(work, case)
