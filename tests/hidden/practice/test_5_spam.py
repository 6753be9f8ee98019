"""The spam filter."""

import numpy as np

from autograder.suite import points

from .measures import accuracy, report
from .training import Training


def f1(*weights):
    """The classes' F1 scores, averaged with these weights, or else by their sizes."""

    def measure(truth, labels):
        _, _, scores, sizes = report(truth, labels).T
        return np.average(scores, weights=weights or sizes)

    return measure


@points(spam=1)
def test_pipeline(work):
    """The pipeline has TF-IDF weights and a `Perceptron`"""
    model = Training(work).model()
    assert model["perceptron"], "There is no fitted `Perceptron` in your pipeline."
    if not model["tfidf"]:
        work.blame("no-idf", "None of its steps is a scikit-learn TF-IDF step with `use_idf=True`.")


@points(spam=1.5)
def test_f1(work):
    """The score is your filter's F1 for spam on the test messages"""
    mistakes = {"accuracy-for-f1": [accuracy], "f1-not-of-spam": [f1(1, 0), f1(1, 1), f1()]}
    Training(work).reported("score", "F1 score for spam", f1(0, 1), mistakes=mistakes)
