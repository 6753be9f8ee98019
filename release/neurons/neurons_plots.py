"""Data and plots for the experiments.

matplotlib and scikit-learn are imported where they are used, so that importing this is instant.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurons_probes import LABEL_NAMES, LABELS, labelled

_COLOURS = ("#0072b2", "#d55e00")
_MARKERS = ("o", "^")
_GRID = 200


@dataclass(frozen=True)
class Data:
    """Rows `X` with labels `y`. `classes` names the lower label, then the higher one."""

    X: NDArray[np.float64]
    y: NDArray[np.int64]
    classes: tuple[str, str]
    features: tuple[str, str]

    def accuracy(self, model: Any) -> float:
        """For the given cells, since a variable of yours may well be called `accuracy`."""
        return accuracy(model, self)


def iris_pair(negative: str, positive: str, standardise: bool = True) -> Data:
    """Sepal length and petal length for two of setosa, versicolor and virginica."""
    from sklearn.datasets import load_iris
    from sklearn.preprocessing import StandardScaler

    iris = load_iris()
    known = iris.target_names.tolist()
    if negative == positive or not {negative, positive} <= set(known):
        raise ValueError(f"Choose two different species from {known}.")
    species = iris.target_names[iris.target]
    chosen = np.isin(species, [negative, positive])
    X = iris.data[chosen][:, [0, 2]]
    unit = "standardised" if standardise else "cm"
    return Data(
        StandardScaler().fit_transform(X) if standardise else X,
        labelled(species[chosen] == positive),
        (negative, positive),
        (f"sepal length ({unit})", f"petal length ({unit})"),
    )


def xor() -> Data:
    """The corners of the unit square, labelled 1 where exactly one input is 1."""
    X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    return Data(X, labelled([-1, 1, 1, -1]), ("equal", "different"), ("$x_1$", "$x_2$"))


def accuracy(model: Any, data: Data) -> float:
    return float(np.mean(np.ravel(model.predict(data.X)) == data.y))


def plot_data(*datasets: Data) -> None:
    """Draw each data set in a panel of its own."""
    for axes, data in zip(_panels(len(datasets)), datasets, strict=True):
        _draw_points(axes, data)
    _show()


def plot_training(model: Any, data: Data) -> None:
    """Draw a fitted model's decision regions beside its learning curve."""
    low, high = data.X.min(axis=0) - 0.5, data.X.max(axis=0) + 0.5
    across, up = np.meshgrid(*np.linspace(low, high, _GRID).T)
    labels = np.reshape(model.predict(np.column_stack([across.ravel(), up.ravel()])), up.shape)
    regions, curve = _panels(2)
    regions.contourf(across, up, labels > 0, levels=[-0.5, 0.5, 1.5], colors=_COLOURS, alpha=0.15)
    _draw_points(regions, data)
    regions.set_title(f"{type(model).__name__}: accuracy {accuracy(model, data):.0%}")
    _draw_curve(curve, model)
    curve.set_title("Learning curve")
    curve.set_ylim(0, 1.05 * curve.get_ylim()[1])
    _show()


def plot_losses(models: Mapping[str, Any], log: bool = False) -> None:
    """Draw the learning curves of several fitted models, named by their keys, in one panel."""
    (axes,) = _panels(1, width=6.5)
    for name, model in models.items():
        _draw_curve(axes, model, name)
    axes.set_yscale("log" if log else "linear")
    axes.legend()
    _show()


def _panels(count: int, width: float = 4.5) -> Sequence[Any]:
    import matplotlib.pyplot as plt

    size = (width * count, 3.6)
    return list(plt.subplots(1, count, figsize=size, layout="constrained", squeeze=False)[1][0])


def _show() -> None:
    import matplotlib.pyplot as plt

    plt.show()


def _draw_points(axes: Any, data: Data) -> None:
    for label, name, colour, marker in zip(LABELS, data.classes, _COLOURS, _MARKERS, strict=True):
        points = data.X[data.y == label].T
        legend = f"{name} ({LABEL_NAMES[label]})"
        axes.scatter(*points, s=24, color=colour, marker=marker, label=legend)
    axes.set(xlabel=data.features[0], ylabel=data.features[1])
    axes.legend(fontsize="small")


def _draw_curve(axes: Any, model: Any, name: str | None = None) -> None:
    has_losses = hasattr(model, "losses_")
    history = np.ravel(model.losses_ if has_losses else model.errors_)
    axes.plot(np.arange(1, len(history) + 1), history, marker="o", markersize=4, label=name)
    axes.set(xlabel="epoch", ylabel="loss" if has_losses else "updates")
    axes.locator_params(axis="x", integer=True)
    axes.locator_params(axis="y", integer=not has_losses)
