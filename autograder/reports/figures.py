"""Draws a suite's plots, for a page that must stand alone."""

import base64
import io
from functools import lru_cache
from typing import Any

import msgspec

from autograder.grading.results import Plot

_LINES: dict[str, dict[str, Any]] = {
    "yours": {"color": "#c2410c", "linewidth": 2},
    "expected": {"color": "#1d4ed8", "linewidth": 2, "linestyle": "--"},
}
_POINTS = [("o", "#475569"), ("^", "#0f9d76"), ("s", "#a855f7")]


def data_url(plot: Plot) -> str:
    return _draw(msgspec.msgpack.encode(plot))


@lru_cache(maxsize=256)  # Students who make the same mistake often get the same picture.
def _draw(encoded: bytes) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    plot = msgspec.msgpack.decode(encoded, type=Plot)
    figure = Figure(figsize=(4.6, 3.4))
    axes = figure.add_axes((0.15, 0.15, 0.82, 0.75))
    axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
    dots = [series for series in plot.series if series.kind == "points"]
    for number, series in enumerate(dots):
        marker, colour = _POINTS[number % len(_POINTS)]
        axes.plot(series.x, series.y, marker, color=colour, alpha=0.55, ms=4, label=series.label)
    if dots:
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for series in plot.series:
        if series.kind != "points":
            marker = "" if dots else "."
            axes.plot(series.x, series.y, marker=marker, label=series.label, **_LINES[series.kind])
    axes.legend(fontsize="small", loc="upper left" if dots else "best")
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "feedback"}):
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
