"""Data and ready-made learners for the experiments.

SciPy and scikit-learn are imported where they are used, so that importing this is instant.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limits_probes import Array
from limits_xor import CORNERS, XOR

_MOST_EPOCHS = 200


@dataclass(frozen=True)
class Data:
    """Rows `X` with labels `y`. `classes` names the labels -1 and +1, in that order."""

    X: Array
    y: NDArray[np.int64]
    classes: tuple[str, str] = ("one class", "the other")
    features: tuple[str, str] = ("$x_1$", "$x_2$")

    def rows(self, chosen: Any) -> Data:
        return replace(self, X=self.X[chosen], y=self.y[chosen])

    def shuffled(self, seed: int) -> Data:
        return self.rows(np.random.default_rng(seed).permutation(len(self.y)))


@dataclass(frozen=True)
class Line:
    w: Array
    b: float
    updates: int = 0


def iris() -> Data:
    """Setosa and versicolor, by sepal length and petal length, in centimetres."""
    from sklearn.datasets import load_iris

    X, species = load_iris(return_X_y=True)
    names = ("sepal length (cm)", "petal length (cm)")
    return Data(X[:100, [0, 2]], 2 * species[:100] - 1, ("setosa", "versicolor"), names)


def xor() -> Data:
    return Data(np.array(CORNERS, dtype=float), np.array(XOR), ("equal", "different"))


def two_bands(gap: float) -> Data:
    """Forty synthetic rows on the two sides of an empty strip, `gap` wide."""
    along, depth = np.random.default_rng(0).uniform([-3, 0], [3, 1], (40, 2)).T
    y = np.tile([-1, 1], 20)
    across = 1 + y * (gap / 2 + depth**3)
    return Data(np.column_stack([along, across]) @ [[0.8, 0.6], [-0.6, 0.8]], y)


def widest_line(data: Data) -> Line:
    """The boundary with the largest margin, by Lawson and Hanson's least-distance method."""
    from scipy.optimize import nnls

    signed = np.vstack([data.y, data.y * data.X.T])
    target = np.append(np.zeros(len(signed)), 1)
    mix, residual = nnls(np.vstack([signed, np.ones(len(data.y))]), target)
    if residual < 1e-9:
        raise ValueError("No line separates these classes.")
    b, *w = signed @ mix / residual**2
    return Line(np.array(w), float(b))


def train_perceptron(data: Data) -> Line:
    """Feed scikit-learn's perceptron the rows in order, from zero, until an epoch is clean."""
    from sklearn.linear_model import Perceptron

    model, weights, updates = Perceptron(), [0.0] * (data.X.shape[1] + 1), 0
    for _ in range(_MOST_EPOCHS):
        earlier = updates
        for row in range(len(data.y)):
            model.partial_fit(data.X[[row]], data.y[[row]], classes=[-1, 1])
            before, weights = weights, [*model.intercept_, *model.coef_[0]]
            updates += weights != before
        if updates == earlier:
            return Line(np.array(weights[1:]), weights[0], updates)
    raise ValueError(f"The perceptron has not separated the classes after {_MOST_EPOCHS} epochs.")


def adaline_losses(data: Data, eta: float, n_epochs: int) -> Array:
    """Batch Adaline's loss in each epoch. It is scikit-learn's network with no hidden layer."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(
        hidden_layer_sizes=(),
        solver="sgd",
        learning_rate_init=float(eta),
        batch_size=len(data.y),
        momentum=0,
        alpha=0,
        max_iter=n_epochs,
        n_iter_no_change=n_epochs,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(data.X, data.y)
    return np.array([2 * half for half in model.loss_curve_])  # It records half of the loss.
