"""What a fault does to a fit with the default arguments. That decides how much it costs."""

import numpy as np

from autograder.suite import close, essential, ordinary_use

import neurons_probes as probes

from .evidence import mixed_iris
from .learner import CLASSES, DEFAULTS, Learner
from .strategies import case_of, iris, labelled

ORDINARY_ROWS = 40
ORDER_MATTERS = 0.2
"""How far, as a share of the largest weight, the order of the rows may move SGD's result."""
LEARNT, BEATS_CHANCE = 0.75, 0.55
DIVERGED = 1e4
# On this pair, one random direction in three passes for learnt. Six in a row do not.
SHUFFLE_SEEDS = (42, 0, 1, 2, 3, 4)


@ordinary_use(*CLASSES)
def test_default_fit(work):
    """On standardised Iris, a default fit ends with the expected weights"""
    learner, (X, y) = Learner(work), mixed_iris()
    case = case_of(X[:ORDINARY_ROWS], y[:ORDINARY_ROWS], *DEFAULTS[work.exercise])
    assert learner.agrees(case, "weights") or learner.order_unknown(case)
    if work.exercise == "sgd":
        shuffled = learner.fit(case | {"shuffle": True})["weights"]
        assert close(shuffled, learner.expected_fit(case)["weights"], ORDER_MATTERS)


def accuracy(learner, X, y, seed):
    """That of the weights or of `predict`, whichever is better: each has lines of its own."""
    seen = learner.run(probes.default_fit, X.tolist(), labelled(y), seed)
    hits = [np.equal(seen["labels"], labelled(y))] if "labels" in seen else []
    if "weights" in seen:
        b, *w = seen["weights"]
        assert np.all(np.abs([b, *w]) < DIVERGED), "The weights grow without limit."
        hits.append(np.sign(X @ w + b - learner.threshold) == y)
    return max(map(np.mean, hits), default=0)


@essential(*CLASSES)
def test_learns(work):
    """With its default arguments, the model learns to tell setosa from versicolor"""
    learner, (X, y) = Learner(work), iris(0, True)
    for seed in SHUFFLE_SEEDS if work.exercise == "sgd" else SHUFFLE_SEEDS[:1]:
        found = accuracy(learner, X, y, seed)
        assert found >= LEARNT, f"With `seed={seed}`, its accuracy is {found:.0%}."
    assert accuracy(learner, X, -y, 42) >= BEATS_CHANCE, "It does not follow the labels."
