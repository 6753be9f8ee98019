"""Plots for the experiments. matplotlib is imported late, so that importing this is instant."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from practice_data import SENSORS, Array, Split

_BLUE, _ORANGE = "#0072b2", "#d55e00"


@contextmanager
def _figure(panels: int, height: float = 3.4) -> Iterator[Any]:
    import matplotlib.pyplot as plt

    yield plt.subplots(1, panels, figsize=(9, height), layout="constrained")[1]
    plt.show()


def plot_report(report: Mapping[str, Any], classes: Sequence[str]) -> None:
    """Precision, recall and F1 for each class."""
    columns = ("precision", "recall", "f1-score")
    with _figure(2, 2.2) as panels:
        for axes, name, row, colour in zip(
            panels, classes, report.values(), (_BLUE, _ORANGE), strict=False
        ):
            bars = axes.barh(columns, [row[column] for column in columns], color=colour)
            axes.bar_label(bars, fmt="%.2f", label_type="center", color="white")
            axes.set(xlim=(0, 1), title=f"{name}: {row['support']:g} test rows")
            axes.invert_yaxis()


def plot_comparison(result: Mapping[str, Any], split: Split) -> None:
    """What each model says about the test rows, by their true class."""
    outputs = {
        "Perceptron: net input z": result["perceptron"].decision_function(split.X_test),
        "Logistic regression: probability of 1": np.asarray(result["probability"]),
    }
    with _figure(2) as panels:
        for axes, (title, values) in zip(panels, outputs.items(), strict=True):
            groups = [values[split.y_test == label] for label in (0, 1)]
            axes.hist(groups, 20, color=[_BLUE, _ORANGE], label=["benign", "malignant"], log=True)
            axes.set(title=title, ylabel="test rows")
            axes.legend()


def plot_search(search: Any) -> None:
    """Each candidate's validation score, against each of the three settings."""
    results = search.cv_results_
    with _figure(3, 3) as panels:
        for axes, name in zip(panels, ("alpha", "eta0", "max_iter"), strict=True):
            values = [
                next((value for key, value in each.items() if key.endswith(name)), np.nan)
                for each in results["params"]
            ]
            axes.semilogx(values, results["mean_test_score"], "o", color=_BLUE, alpha=0.5)
            axes.plot(values[search.best_index_], search.best_score_, "*", color=_ORANGE, ms=14)
            axes.set(xlabel=name)
            axes.tick_params(which="minor", labelbottom=False)
        panels[0].set(ylabel="validation score (★ wins)")


def plot_words(pipeline: Any, count: int = 8) -> None:
    """The words with the lowest and the highest weights."""
    words, weights = pipeline[:-1].get_feature_names_out(), pipeline[-1].coef_[0]
    order = np.argsort(weights)
    sides = {"ordinary": (order[:count][::-1], _BLUE), "spam": (order[-count:], _ORANGE)}
    with _figure(2, 2.8) as panels:
        for axes, (name, (chosen, colour)) in zip(panels, sides.items(), strict=True):
            axes.barh(words[chosen], weights[chosen], color=colour)
            axes.set(title=f"Words that speak for {name}", xlabel="weight")


def plot_readings(X: Array, y: Array) -> None:
    """Each sensor over time, with the faults marked."""
    with _figure(3, 2.6) as panels:
        for axes, name, values in zip(panels, SENSORS, X.T, strict=True):
            axes.plot(values, ".", color=_BLUE, ms=3, label="healthy")
            axes.plot(np.flatnonzero(y), values[y == 1], "^", color=_ORANGE, label="fault")
            axes.set(title=name, xlabel="reading")
        panels[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))


def plot_learning(predictions: Sequence[Any], truth: Array, score: Callable[..., float]) -> None:
    """`predictions` holds the labels for the same readings after each batch."""
    labels, batches = np.array(predictions), np.arange(1, len(predictions) + 1)
    with _figure(1) as axes:
        axes.plot(batches, (labels == truth).mean(axis=1), "o--", color=_BLUE, label="accuracy")
        scores = [score(truth, each) for each in labels]
        axes.plot(batches, scores, "^-", color=_ORANGE, label="your detection_score")
        axes.set(xlabel="batches learned", ylabel="score on held-out readings", xticks=batches)
        axes.legend()


def plot_cascade(outcomes: Mapping[float, Any], split: Split) -> None:
    """Accuracy against cost, from the labels and the passed flags for each threshold."""
    shares = [100 * np.mean(passed) for _, passed in outcomes.values()]
    right = [100 * np.mean(labels == split.y_test) for labels, _ in outcomes.values()]
    with _figure(1) as axes:
        axes.plot(shares, right, "o-", color=_BLUE)
        axes.set(xlabel="images passed to the strong model (%)", ylabel="accuracy (%)")
        axes.set(title="Each point is one threshold")


def plot_weights(weights: Array, whole: Sequence[int]) -> None:
    """The 64 weights as an image, before and after `quantise`."""
    with _figure(2, 2.6) as panels:
        for axes, title, values in zip(
            panels, ("floats", "integers"), (weights, whole), strict=True
        ):
            image = np.array(values, dtype=float).reshape(8, 8)
            reach = np.abs(image).max()
            axes.figure.colorbar(axes.imshow(image, cmap="RdBu_r", vmin=-reach, vmax=reach))
            axes.set(title=title, xticks=[], yticks=[])
