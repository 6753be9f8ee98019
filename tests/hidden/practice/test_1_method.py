"""What the four exercises with training and test rows have in common."""

import numpy as np

from autograder.suite import Mismatch, Plot, Series, points

from practice_probes import same_models

from .measures import GOOD
from .training import Training

FEATURE_LEAKS = {"spam": "test-messages-in-vocabulary", "tuning": "test-rows-in-search"}


@points(holdout=1, compare=1, tuning=1, spam=1)
def test_learns(work):
    """Given raw data that it has not seen, a model reaches a balanced accuracy of 80%"""
    training = Training(work)
    found = f"On new rows, the balanced accuracy is {training.raw_quality:.0%}."
    if training.needs_scaling:
        better = f"If the grader standardises all rows first, it is {training.quality:.0%}."
        work.blame("model-does-not-scale", f"{found} {better}")
    elif training.quality < GOOD:
        raise Mismatch(f"{found} It should be at least {GOOD:.0%}.")


@points(holdout=1, compare=0.5, tuning=1.5, spam=1.5)
def test_no_leak(work):
    """The test data has no influence on what is learned"""
    training = Training(work)
    problem = training.problem
    first, second = training.run(), training.run(problem.other_test)
    if same_models(first, second):
        return
    if not same_models(first, training.run(again=True)):
        seen = "Two calls with the same arguments give different models, so a leak could hide."
        return work.blame("not-repeatable", seen)
    evidence = Mismatch(
        "With the same training data and other test data, your function returns another model.",
        plots=lambda: [moved_scores(problem, first, second)],
    )
    if work.exercise != "tuning" and training.uses_test_labels():
        work.blame("trained-on-test-rows", evidence)
    else:
        work.blame(FEATURE_LEAKS.get(work.exercise, "test-rows-in-scaler"), evidence)


def moved_scores(problem, *runs):
    pairs = [
        [problem.on("fresh", seen["models"][name]["scores"]).ravel() for seen in runs]
        for name in runs[0]["models"]
    ]
    before, after = max(pairs, key=lambda pair: np.abs(pair[0] - pair[1]).max())
    ends = [float(before.min()), float(before.max())]
    series = [
        Series("new rows", before.tolist(), after.tolist(), "points"),
        Series("without a leak", ends, ends, "expected"),
    ]
    return Plot("Your model's net input z", "with one test set", "with another", series)
