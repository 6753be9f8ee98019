import numpy as np


def curvature(X):
    """Return the matrix H, of shape (d + 1, d + 1)."""
    ### BEGIN SOLUTION
    rows = np.column_stack([np.ones(len(X)), X])
    return rows.T @ rows / len(X)
    ### END SOLUTION


def largest_stable_rate(X):
    """Return the learning rate above which batch Adaline diverges on X."""
    ### BEGIN SOLUTION
    H = curvature(X)
    steepest = np.linalg.eigvalsh(H).max()
    return 2 / steepest
    ### END SOLUTION
