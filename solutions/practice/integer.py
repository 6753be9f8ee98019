import numpy as np


def quantise(weights, bias):
    """Return integer weights from -128 to 127, and an integer bias, that decide as these do."""
    ### BEGIN SOLUTION
    scale = 127 / np.abs(weights).max()
    return [round(weight * scale) for weight in weights], round(bias * scale)
    ### END SOLUTION


def predict_integer(weights, bias, x):
    """Return the label, 0 or 1, of the one row x. Use integer arithmetic only."""
    ### BEGIN SOLUTION
    total = bias
    for weight, value in zip(weights, x, strict=True):
        total += weight * value
    return 1 if total > 0 else 0
    ### END SOLUTION
