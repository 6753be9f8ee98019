import numpy as np


def radius(X):
    """Return R: the length of the longest extended row."""
    ### BEGIN SOLUTION
    extended = np.column_stack([np.ones(len(X)), X])
    lengths = np.linalg.norm(extended, axis=1)
    return lengths.max()
    ### END SOLUTION


def margin(X, y, w, b):
    """Return the margin of the boundary (w, b). It is negative if a row is on the wrong side."""
    ### BEGIN SOLUTION
    z = X @ w + b
    size = np.sqrt(w @ w + b**2)
    return np.min(y * z) / size
    ### END SOLUTION


def mistake_bound(R, gamma):
    """Return the theorem's bound on the updates, or infinity if gamma is not positive."""
    ### BEGIN SOLUTION
    if gamma <= 0:
        return np.inf
    most_updates = (R / gamma) ** 2
    return most_updates
    ### END SOLUTION
