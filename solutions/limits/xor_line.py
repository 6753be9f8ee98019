import numpy as np


def best_accuracy(X, y):
    """Return the largest share of the rows that any one line labels correctly."""
    ### BEGIN SOLUTION
    weights = [-1, 0, 1]
    biases = [-1.5, -0.5, 0.5, 1.5]
    scores = np.array([X @ [w1, w2] for w1 in weights for w2 in weights])
    z = np.concatenate([scores + b for b in biases])
    labels = np.where(z >= 0, 1, -1)
    accuracies = (labels == y).mean(axis=1)
    return accuracies.max()
    ### END SOLUTION
