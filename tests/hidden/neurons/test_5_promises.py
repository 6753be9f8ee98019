"""What training promises, whatever it learns."""

import contextlib

import pytest
from hypothesis import given

from autograder.suite import Mismatch, StudentError, Table, part_of, points

import neurons_probes as probes

from .evidence import cells_apart
from .learner import Learner, same
from .strategies import EVERY_ONE, labelled, rare_shapes

TWO_BY_FIVE = {
    "X": [[1.0, 2.0], [-2.0, 1.0], [3.0, -1.0], [0.0, -2.0], [-1.0, -1.0]],
    "y": labelled([1, -1, -1, 1, -1]),
    "eta": 0.0625,
    "n_epochs": 3,
    "seed": 42,
}
ORDINARY = pytest.mark.parametrize(
    "case", [TWO_BY_FIVE, TWO_BY_FIVE | {"seed": 0, "y": labelled([1, 1, 1, -1, -1])}]
)
OTHER = {"X": [[-3.0, 1.0], [2.0, 2.0], [1.0, -2.0]], "y": [1, -1, 1]}


def every_way_to_train(learner, case):
    """What each training method did, by a description of the call."""
    learner.require_learning()
    seen = {"`fit`": learner.fit(case)}
    if learner.work.exercise == "sgd":
        seen["`fit` with `shuffle=True`"] = learner.fit(case | {"shuffle": True})
        with contextlib.suppress(StudentError):  # It has a line of its own.
            steps = learner.run(probes.train_in_steps, case, [("partial_fit", case)] * 2)
            seen |= {"`partial_fit`": steps[0], "a second `partial_fit`": steps[1]}
    return seen


def check_promise(work, trainings, promise, mistake, complaint):
    for call, seen in trainings.items():
        if not seen[promise]:
            work.blame(mistake, f"Here {call} {complaint}.")


def any_fit(learner, case):
    """A fit that raises has been charged already, on the line for its kind of data."""
    with contextlib.suppress(StudentError):
        return {"`fit`": learner.fit(case)}
    return {}


@points(perceptron=0.5, adaline=0.5, sgd=0.5)
@ORDINARY
def test_returns_self(work, case):
    """Training returns the model itself"""
    trainings = every_way_to_train(Learner(work), case)
    check_promise(work, trainings, "returned_self", "no-return-self", "returns something else")


@part_of(test_returns_self)
@EVERY_ONE
@given(case=rare_shapes)
def test_returns_self_on_rare_shapes(work, case):
    trainings = any_fit(Learner(work), case)
    check_promise(work, trainings, "returned_self", "no-return-self", "returns something else")


@points(perceptron=0.5, adaline=0.5, sgd=0.5)
@ORDINARY
def test_keeps_inputs(work, case):
    """Training leaves `X` and `y` unchanged"""
    trainings = every_way_to_train(Learner(work), case)
    check_promise(work, trainings, "inputs_kept", "mutates-input", "changes `X` or `y`")


@part_of(test_keeps_inputs)
@EVERY_ONE
@given(case=rare_shapes)
def test_keeps_inputs_on_rare_shapes(work, case):
    trainings = any_fit(Learner(work), case)
    check_promise(work, trainings, "inputs_kept", "mutates-input", "changes `X` or `y`")


@points(perceptron=0.5, adaline=0.5, sgd=0.5)
@ORDINARY
def test_starts_afresh(work, case):
    """Every `fit` starts afresh, and the same arguments give the same result"""
    learner = Learner(work)
    learner.require_learning()
    for options in ({"shuffle": False}, {"shuffle": True}) if work.exercise == "sgd" else ({},):
        first, second, again = learner.run(probes.refit, case | options, OTHER, learner.history)
        for name, seen in (("a second model", second), ("a second `fit` of the model", again)):
            if any(repr(seen[part]) != repr(first[part]) for part in ("weights", "history")):
                complaint = Mismatch(
                    f"With the same arguments and data, {name} gives another result.",
                    lambda first=first, seen=seen: [two_fits(learner, first, seen)],
                )
                for mistake in why_fits_differ(learner, case | options):
                    work.blame(mistake, complaint)
                return


@part_of(test_starts_afresh)
@pytest.mark.parametrize("case", [TWO_BY_FIVE | {"X": [[*x, 1.5] for x in TWO_BY_FIVE["X"]]}])
def test_a_second_fit_may_have_another_width(work, case):
    learner = Learner(work)
    case = learner.in_order(case)
    if any_fit(learner, case):
        learner.run(probes.train_in_steps, case, [("fit", OTHER), ("fit", case)])


def why_fits_differ(learner, case):
    """What is carried over depends on the data seen in between. Unseeded chance does not."""
    flipped = OTHER | {"y": [-label for label in OTHER["y"]]}
    first, second, again = learner.run(probes.refit, case, OTHER, learner.history)
    first_later, _, after_flipped = learner.run(probes.refit, case, flipped, learner.history)
    remembers = not same(again["weights"], after_flipped["weights"])
    models_share = not same(first["weights"], first_later["weights"])
    grows = len(again["history"]) > max(len(first["history"]), case["n_epochs"] + 1)
    by_chance = not same(second["weights"], first["weights"]) or (
        not remembers and not same(again["weights"], first["weights"])
    )
    if remembers or grows or not by_chance:
        yield "state-carried-over"
    if by_chance and not models_share:
        yield "seed-ignored"


def two_fits(learner, *fits):
    parts = [(seen["weights"][0], seen["weights"][1:], seen["history"]) for seen in fits]
    first, second = cells_apart(*parts)
    rows = [["first", *first], ["second", *second]]
    return Table("The two results", ["", "b", "w", learner.history], rows)
