"""Figures stay beside the code that drew them. Public tests take this file to students."""

import contextlib
import sys
from typing import Any


def close_figures() -> None:
    """As Jupyter does after each cell, so that the next plot starts afresh. They stay readable."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with contextlib.suppress(Exception):  # The student may have assigned to `plt.close`.
            pyplot.close("all")


def drawn_figure(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    close_figures()
    result = function(*arguments, **keywords)
    pyplot = sys.modules.get("matplotlib.pyplot")
    current = pyplot.gcf() if pyplot and pyplot.get_fignums() else None
    return getattr(result, "figure", current)
