"""`partial_fit`. Each call is compared from the weights that the student's model had before it."""

import numpy as np
import pytest
from hypothesis import given, settings

from autograder.suite import Mismatch, part_of, points, show

import neurons_probes as probes

from . import evidence
from .learner import Learner
from .strategies import rare_streams, several_epochs


def some_rows(case, cut):
    return {"X": case["X"][cut], "y": case["y"][cut]}


def weights_after(learner, case, steps):
    return [seen["weights"] for seen in learner.run(probes.train_in_steps, case, steps)]


def forgets(learner, case, first_call):
    """Two different pasts lead to the same weights, on data where that is no accident."""
    rows = {"X": [[1.0, 2.0], [-2.0, 1.0]], "y": [1, -1]}
    pasts = [{"X": [[0.7, -1.3], [-0.9, 1.1]], "y": labels} for labels in ([1, -1], [-1, 1])]
    case = case | {"eta": 0.0625, "n_epochs": 2}
    one, other = (
        weights_after(learner, case, [(first_call, past), ("partial_fit", rows)]) for past in pasts
    )
    return one[0] != other[0] and one[1] == other[1]


def own_starts(learner, case):
    """`partial_fit` may make its fresh start in another way than `fit` does."""
    methods = ["fit", "partial_fit"] if learner.work.accepts("any-start") else ["fit"]
    return [learner.start(case, method) for method in methods]


def compare_call(learner, case, data, starts, got, when):
    step = [("partial_fit", data)]
    runs = (learner.run_reference(probes.train_in_steps, case, step, start) for start in starts)
    expected = [run[0]["weights"] for run in runs]
    agrees = any(learner.same(got, weights) for weights in expected)
    if not agrees and not learner.order_unknown(data):
        caption = f"`partial_fit` on X = {show(data['X'])}, y = {show(data['y'])}, {when}"
        raise Mismatch(
            "`partial_fit` does not end with the expected weights.",
            lambda: [evidence.step_table(caption, starts[0], got, expected[0])],
        )


def compare_with_own_fit(learner, case, data, got):
    """The rule is wrong, and charged elsewhere. One pass should at least equal one epoch."""
    learner.require_learning()
    epoch = learner.fit(case | data | {"n_epochs": 1, "shuffle": False})["weights"]
    if not learner.same(got, epoch) and not learner.order_unknown(data):
        rows = {"your partial_fit": got, "your fit": epoch}
        raise Mismatch(
            "On a new model, `partial_fit` differs from one unshuffled epoch of `fit`.",
            lambda: [evidence.weights_table("With the rows in reverse", **rows)],
        )


def compare_partial_fits(work, case, first_call):
    """`first_call` on the case's rows, then `partial_fit` on them backwards, then on one row."""
    learner, case = Learner(work), case | {"shuffle": first_call != "fit"}
    whole, backwards, one = (some_rows(case, cut) for cut in np.s_[:, ::-1, :1])
    steps = [(first_call, whole), ("partial_fit", backwards), ("partial_fit", one)]
    got = weights_after(learner, case, steps)
    (alone,) = weights_after(learner, case, steps[1:2])
    if got[1] == alone and forgets(learner, case, first_call):
        seen = f"After `{first_call}`, `partial_fit` gives the same weights as on a new model."
        work.blame("partial-fit-resets", seen)
    elif not work.comparable:
        compare_with_own_fit(learner, case, backwards, alone)
    else:
        if first_call == "partial_fit":
            compare_call(learner, case, whole, own_starts(learner, case), got[0], "on a new model")
        compare_call(learner, case, backwards, got[:1], got[1], f"after `{first_call}`")
        compare_call(learner, case, one, got[1:2], got[2], "as the third call")


@points(sgd=1, after="training")
@pytest.mark.parametrize("first_call", ["partial_fit", "fit"])
@settings(max_examples=4)
@given(case=several_epochs())
def test_partial_fit(work, first_call, case):
    """`partial_fit` makes one pass in order, from the current weights"""
    compare_partial_fits(work, case, first_call)


@part_of(test_partial_fit)
@given(case=rare_streams)
def test_partial_fit_on_rare_shapes(work, case):
    compare_partial_fits(work, case, "partial_fit")
