"""The two-stage image filter. Tables of scores stand in for the models of `cascade_predict`."""

from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.suite import Mismatch, Table, part_of, points, show

import practice_probes as probes
from practice_data import digit_split

from .measures import balanced_accuracy

GOOD_FOR_DIGITS = 0.7
CLASSES = (3, 5, 8, 9)
# The leads are 1, 5, 2, 7 and 3, so the thresholds pass on none, the first, some and all.
SCORES = ((4, 5, -1, 0), (-9, -2, -7, -8), (0, -3, 2, -1), (9, 1, 2, -4), (1, -2, 0, 4))
THRESHOLDS = (0, 1.5, 2.5, 4, 10)
# Two and three classes share first place, and then two share second place.
TIED_SCORES = ((6, -2, 6, 1), (-1, -1, -8, -1), (7, 2, 2, -3))


@cache
def disguised_digits():
    """With the pixels and the labels in another order, no model made beforehand fits them."""
    rng, digits = np.random.default_rng(5), digit_split()
    pixels, names = rng.permutation(64), rng.permutation(10)
    train, fresh = np.split(rng.permutation(len(digits.y_train))[:600], [300])
    X, y = digits.X_train[:, pixels], names[digits.y_train]
    return X[train], y[train], X[fresh], y[fresh]


@points(cascade=1)
def test_first_stage(work):
    """The first stage is a `Perceptron` with a balanced accuracy of 70% on new images"""
    *arguments, truth = disguised_digits()
    seen = work.run(probes.first_stage, work.train_first_stage, *arguments)
    assert seen["perceptron"], "There is no fitted `Perceptron` in your first stage."
    quality = balanced_accuracy(truth, seen["labels"])
    assert quality >= GOOD_FOR_DIGITS, f"On new images, the balanced accuracy is {quality:.0%}."


def score_tables(class_count):
    row = st.lists(st.integers(-9, 9), min_size=class_count, max_size=class_count, unique=True)
    return st.lists(row, min_size=1, max_size=5)


def classes(scores):
    return (*CLASSES, *range(10, 20))[: len(scores[0])]


def route(side, scores, threshold):
    return side.run(probes.cascade, side.cascade_predict, scores, classes(scores), threshold)


def compared(scores, threshold, what, got, expected):
    cells = [
        [show(row), show(yours), show(right)]
        for row, yours, right in zip(scores, got, expected, strict=True)
    ]
    header = [f"scores for {show(classes(scores))}", "yours", "expected"]
    return Mismatch(
        f"With `threshold={threshold}`, `{what}` is not as expected.",
        lambda: [Table(f"`{what}`", header, cells)],
    )


def check_passing(work, scores, threshold):
    got, expected = (route(side, scores, threshold)["passed"] for side in (work, work.reference))
    if not np.array_equal(got, expected):
        raise compared(scores, threshold, "passed", got, expected)


@points(cascade=2)
@settings(max_examples=15)
@given(scores=st.sampled_from([3, 5, 10]).flatmap(score_tables), threshold=st.integers(1, 5))
def test_passing(work, scores, threshold):
    """An image is passed on if the lead of its best score is below the threshold"""
    check_passing(work, scores, threshold)


@part_of(test_passing)
def test_passing_at_the_edges(work):
    for threshold in (*THRESHOLDS, 2, 5):
        check_passing(work, SCORES, threshold)


@part_of(test_passing)
def test_passing_with_ties(work):
    for threshold in (3, 0, 6):
        check_passing(work, TIED_SCORES, threshold)


def routes(work):
    """The labels and the calls are judged by the student's own `passed`, right or wrong."""
    runs = {threshold: route(work, SCORES, threshold) for threshold in THRESHOLDS}
    varied = len({tuple(seen["passed"]) for seen in runs.values()}) > 1
    assert varied, "You pass on the same images whatever the threshold is."
    return runs


@points(cascade=1)
def test_labels(work):
    """An image that is passed on gets the strong model's label, and any other the first stage's"""
    columns, strong = np.argmax(SCORES, axis=1), np.take(CLASSES, np.argmin(SCORES, axis=1))
    runs = routes(work)

    def first_difference(first_labels):
        for threshold, seen in runs.items():
            expected = np.where(seen["passed"], strong, first_labels)
            if not np.array_equal(seen["labels"], expected):
                return compared(SCORES, threshold, "labels", seen["labels"], expected)
        return None

    if evidence := first_difference(np.take(CLASSES, columns)):
        if first_difference(columns):
            raise evidence
        work.blame("column-as-label", evidence)


@points(cascade=1)
def test_economy(work):
    """The strong model sees the images that are passed on, once, and is not called without any"""
    for seen in routes(work).values():
        shown = sorted(image for call in seen["strong_calls"] for image in call)
        passed = np.flatnonzero(seen["passed"]).tolist()
        found = f"Of {len(SCORES)} images you pass on {passed}, but the strong model gets {shown}."
        if [] in seen["strong_calls"]:
            work.blame("strong-called-with-nothing", "It was given an array with 0 rows.")
        elif shown != passed and len(set(shown)) == len(SCORES) > len(passed):
            work.blame("strong-sees-everything", found)
        else:
            assert shown == passed, found
