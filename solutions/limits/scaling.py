import numpy as np


def standardise(X_train, X_test):
    """Return both tables, shifted and scaled by the columns of X_train."""
    ### BEGIN SOLUTION
    mean = X_train.mean(axis=0)
    spread = X_train.std(axis=0)
    constant = np.ptp(X_train, axis=0) == 0
    scale = np.where(constant, 1.0, spread)
    train = (X_train - mean) / scale
    test = (X_test - mean) / scale
    return train, test
    ### END SOLUTION
