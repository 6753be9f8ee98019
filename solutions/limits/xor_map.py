import numpy as np


def xor_features(X):
    """Return a table with a row of new features for each row of X."""
    ### BEGIN SOLUTION
    x1, x2 = X.T
    return np.column_stack([x1, x2, x1 * x2])
    ### END SOLUTION
