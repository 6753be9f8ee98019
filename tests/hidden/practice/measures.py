"""Scores worked out on the grader's side, and the reading of what a probe sent."""

import numpy as np

from autograder.suite import Mismatch, close

GOOD = 0.8
"""The balanced accuracy that the handout asks for. Sound answers are well above it."""


def usable(value):
    """A probe sends a sentence in place of a part of the result that it could not use."""
    if isinstance(value, str):
        raise Mismatch(value)
    return value


def accuracy(truth, labels):
    return np.mean(truth == labels)


def balanced_accuracy(truth, labels):
    return np.mean([np.mean(labels[truth == label] == label) for label in np.unique(truth)])


def report(truth, labels):
    """Precision, recall, F1 and support, in a row for each of the classes 0 and 1."""
    rows = []
    for label in (0, 1):
        real, said = np.sum(truth == label), np.sum(labels == label)
        hits = np.sum((truth == label) & (labels == label))
        rows.append(
            [hits / max(said, 1), hits / max(real, 1), 2 * hits / max(real + said, 1), real]
        )
    return np.array(rows)


def agrees(got, expected):
    """Scores may have been rounded to two decimals."""
    return close(got, expected, tolerance=0, margin=0.0051)
