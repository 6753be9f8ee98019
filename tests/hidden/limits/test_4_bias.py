"""The bias coordinate has a line of its own, so that forgetting it everywhere is charged once.

The line asks for little, as any other slip has been charged by now. On rows of zeros, only the
bias coordinate keeps a result from being 0.
"""

import numpy as np

from autograder.suite import Mismatch, points, show

from .compare import call, require_shape, same

ZEROS = [[0, 0]] * 4


def require_trace_of_bias(work, name, *arguments):
    got = call(work, name, *arguments)
    require_shape(got, call(work.reference, name, *arguments), f"The result of `{name}`")
    if not (got.any() and np.isfinite(got).all()):
        raise Mismatch(f"For rows of zeros, `{name}` gives {show(got)}.")
    return got


@points(bound=1, stability=1)
def test_bias_coordinate(work):
    """The bias counts as a coordinate"""
    name = "curvature" if work.exercise == "stability" else "radius"
    if same(call(work, name, [[3, 4]] * 4), require_trace_of_bias(work, name, ZEROS)):
        raise Mismatch(f"`{name}` gives the same result for different rows.")
    if work.exercise == "bound":
        require_trace_of_bias(work, "margin", ZEROS, [1, -1, 1, 1], [0, 0], 4)
