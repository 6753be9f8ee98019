"""Plots for the experiments. matplotlib is imported where it is used."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from limits_lab import Data, Line, xor
from limits_probes import Array
from limits_xor import run_network

_COLOURS = ("#0072b2", "#d55e00")
_MARKERS = ("o", "^")
_LINE_COLOURS = ("#000000", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
_GRID = 120


def plot_lines(*panels: tuple[Data, Mapping[str, Line]]) -> None:
    """Draw each data set in a panel of its own, with boundaries named by their keys."""
    with _figure(len(panels), width=4.8 if len(panels) > 1 else 6.5) as every:
        for axes, (data, lines) in zip(every, panels, strict=True):
            _draw_points(axes, data)
            axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
            for number, (name, line) in enumerate(lines.items()):
                foot = -line.b * line.w / (line.w @ line.w)
                colour = _LINE_COLOURS[number % len(_LINE_COLOURS)]
                axes.axline(foot, foot + line.w[::-1] * [1, -1], color=colour, label=name)
            outside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(panels) == 1 else {}
            axes.legend(fontsize="small", **outside)


def plot_bounds(margins: Sequence[float], bounds: Sequence[float], counts: Sequence[int]) -> None:
    with _figure(1, width=6.5) as (axes,):
        axes.loglog(margins, bounds, "o--", color=_COLOURS[1], label="your bound")
        axes.loglog(margins, counts, "o-", color=_COLOURS[0], label="the perceptron's updates")
        axes.set(xlabel="margin γ", ylabel="updates")
        axes.set_xticks(margins, [f"{gamma:.2g}" for gamma in margins])
        axes.set_xticks([], minor=True)
        axes.legend()


def plot_scaling(before: Sequence[Array], after: Sequence[Array]) -> None:
    """Draw the training and test rows before and after scaling."""
    with _figure(2) as every:
        for axes, tables, unit in zip(every, (before, after), ("cm", "scaled"), strict=True):
            for table, name, colour in zip(tables, ("training", "test"), "kc", strict=True):
                axes.scatter(*np.asarray(table).T, s=18, color=colour, label=f"{name} rows")
            axes.axhline(0, color="0.8", zorder=0)
            axes.axvline(0, color="0.8", zorder=0)
            axes.set(xlabel=f"sepal length ({unit})", ylabel=f"petal length ({unit})")
            axes.legend(fontsize="small")


def plot_losses(curves: Mapping[str, Array]) -> None:
    with _figure(1, width=6.5) as (axes,):
        for name, losses in curves.items():
            axes.semilogy(np.arange(1, len(losses) + 1), losses, label=name)
        axes.set(xlabel="epoch", ylabel="loss")
        axes.legend()


def plot_network(hidden: Any, output: Any) -> None:
    """Shade the part of the plane that gets each label from the network."""
    ticks = np.linspace(-0.5, 1.5, _GRID)
    labels = [[run_network(hidden, output, (x1, x2))[1] for x1 in ticks] for x2 in ticks]
    with _figure(1) as (axes,):
        axes.contourf(ticks, ticks, labels, levels=[-2, 0, 2], colors=_COLOURS, alpha=0.15)
        _draw_points(axes, xor())
        axes.set(xticks=[0, 1], yticks=[0, 1])
        axes.legend(fontsize="small")


@contextmanager
def _figure(count: int, width: float = 4.5) -> Iterator[Sequence[Any]]:
    import matplotlib.pyplot as plt

    size = (width * count, 3.6)
    yield list(plt.subplots(1, count, figsize=size, layout="constrained", squeeze=False)[1][0])
    plt.show()


def _draw_points(axes: Any, data: Data) -> None:
    for label, name, colour, marker in zip((-1, 1), data.classes, _COLOURS, _MARKERS, strict=True):
        points = data.X[data.y == label].T
        axes.scatter(*points, s=24, color=colour, marker=marker, label=f"{name} ({label:+d})")
    axes.set(xlabel=data.features[0], ylabel=data.features[1])
