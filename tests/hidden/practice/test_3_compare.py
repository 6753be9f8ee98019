"""The perceptron beside logistic regression, and decisions from probabilities."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.suite import Mismatch, Table, points, show

import practice_probes as probes

from .measures import accuracy, agrees, usable
from .training import Training

COSTS = st.sampled_from([1, 2, 4, 9, 30])
PROBABILITIES = np.array([0.3, 0.7, 0.15, 0.85, 0.55, 0.45, 0.05, 0.95, 0.99, 0.01, 1.0, 0.0])
"""None is a tie for any of the costs."""


@points(compare=1)
def test_accuracies(work):
    """A `Perceptron` and a `LogisticRegression`, each with its accuracy on the test rows"""
    training = Training(work)
    for name, kind in zip(probes.COMPARED, ("Perceptron", "LogisticRegression"), strict=True):
        assert training.model(name)[name], f'There is no fitted `{kind}` under `"{name}"`.'
        training.reported(f"{name}_accuracy", f"accuracy ({name})", accuracy, name)


@points(compare=1.5)
def test_probability(work):
    """`"probability"` is the logistic model's probability of class 1 for each test row"""
    training = Training(work)
    seen, model = training.run(), training.model("logistic")
    got, (of_zero, expected) = usable(seen["probability"]), usable(seen["predict_proba"]).T
    if agrees(got, expected):
        return
    worst = np.argsort(-np.abs(got - expected))[:4]
    cells = [[show(got[row], 3), show(expected[row], 3)] for row in worst]
    evidence = Mismatch(
        "These are not your logistic model's probabilities of class 1.",
        lambda: [Table("Some test rows", ["yours", "your model's"], cells)],
    )
    if agrees(got, of_zero):
        work.blame("probability-of-class-0", evidence)
    elif any(agrees(got, training.problem.on("test", model[key])) for key in ("labels", "scores")):
        work.blame("not-a-probability", evidence)
    else:
        raise evidence


def decisions(side, probabilities, *costs):
    shape = probabilities.shape
    return side.run(probes.numbers_from, side.decide, "decide", shape, probabilities, *costs)


def check_decisions(work, miss_cost, alarm_cost):
    got, expected = (
        decisions(side, PROBABILITIES, miss_cost, alarm_cost) for side in (work, work.reference)
    )
    cells = [
        [show(each) for each in (p, p * miss_cost, (1 - p) * alarm_cost, yours, right)]
        for p, yours, right in zip(PROBABILITIES, got, expected, strict=True)
        if yours != right
    ]
    if cells:
        header = ["probability", "cost of 0", "cost of 1", "yours", "expected"]
        raise Mismatch("`decide` gives other answers.", lambda: [Table("", header, cells[:4])])


@points(compare=1)
@settings(max_examples=12)
@given(miss_cost=COSTS, alarm_cost=COSTS)
def test_decide(work, miss_cost, alarm_cost):
    """`decide` gives the answer with the lower expected cost"""
    check_decisions(work, miss_cost, alarm_cost)
