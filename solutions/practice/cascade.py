import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def train_first_stage(X, y):
    """Return a fitted perceptron, alone or in a pipeline, for images X with the labels y."""
    ### BEGIN SOLUTION
    return make_pipeline(StandardScaler(), Perceptron()).fit(X, y)
    ### END SOLUTION


def cascade_predict(first, strong, X, threshold):
    """Return a label for each image, and for each whether it was passed to `strong`."""
    ### BEGIN SOLUTION
    scores = np.sort(first.decision_function(X), axis=1)
    lead = scores[:, -1] - scores[:, -2]
    passed = lead < threshold
    labels = first.predict(X)
    if passed.any():
        labels[passed] = strong.predict(X[passed])
    return labels, passed
    ### END SOLUTION
