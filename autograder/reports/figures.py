"""Draws a suite's plots, for a page that must stand alone."""

import base64
import io
from functools import lru_cache
from typing import Any

import msgspec

from autograder.results import Plot

_LINES: dict[str, dict[str, Any]] = {
    "yours": {"color": "#c2410c", "linewidth": 2},
    "expected": {"color": "#1d4ed8", "linewidth": 2, "linestyle": "--"},
}
_POINTS = [("o", "#475569"), ("^", "#0f9d76"), ("s", "#a855f7")]
_LOG_SCALE_RATIO = 1000


def data_url(plot: Plot) -> str:
    return _draw(msgspec.msgpack.encode(plot))


@lru_cache(maxsize=256)  # Students who make the same mistake often get the same picture.
def _draw(encoded: bytes) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    plot = msgspec.msgpack.decode(encoded, type=Plot)
    # Small enough that its text can be read on a phone.
    figure = Figure(figsize=(3.8, 3.4))
    axes = figure.add_axes((0.18, 0.27, 0.79, 0.64))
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
    if not dots:
        axes.locator_params(axis="x", integer=True)
        axes.ticklabel_format(axis="y", scilimits=(-2, 4))  # Longer numbers hide the label.
        heights = [y for series in plot.series for y in series.y]
        # Beside a curve that diverges, the other would lie flat on the axis.
        if heights and 0 < _LOG_SCALE_RATIO * min(heights) < max(heights):
            axes.set_yscale("log")
    figure.legend(loc="lower center", ncols=2, frameon=False, borderaxespad=0)
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "feedback"}):
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
