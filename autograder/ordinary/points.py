"""What a test cell earns: nbgrader's rules, applied to a cell that is known to have run."""

import re
from typing import NamedTuple

from autograder.results import Hold
from autograder.sandbox.protocol import CellReply


class Earned(NamedTuple):
    points: float
    has_failed: bool = False
    warning: str = ""
    """The text on stderr for which it failed."""
    hold: Hold | None = None


def earned(reply: CellReply, worth: float, ignored_stderr: str) -> Earned:
    if reply.raised or reply.is_endless:
        return Earned(0.0, True)
    for output in reply.shown:
        if output.kind == "stderr" and not (
            ignored_stderr and re.search(ignored_stderr, output.text)
        ):
            return Earned(0.0, True, output.text)
        if output.kind == "result":
            return _partial(output.text, worth)
    return Earned(worth)


def _partial(result: str, worth: float) -> Earned:
    """A number at the end of the cell is its score."""
    try:
        points = float(result)
    except ValueError:
        return Earned(worth)
    if 0 <= points <= worth:
        return Earned(points, points < worth)
    reason = f"The test cell ends in the number {points:g}, which is no score from 0 to {worth:g}."
    remedy = "Unless it is meant as a score, end its line with `;` and build again."
    return Earned(0.0, True, hold=Hold(reason, remedy))
