"""XOR, and the means to try a feature map or a network on it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limits_probes import Array, Numbers, describe, is_float32

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
XOR = [-1, 1, 1, -1]
ROUNDING, SINGLE_ROUNDING = 1e-12, 2e-7


def _rounding(numbers: ArrayLike) -> float:
    return SINGLE_ROUNDING if is_float32(np.asarray(numbers, dtype=float)) else ROUNDING


def unit(numbers: Any, inputs: Iterable[float], tie: int = 1) -> int:
    """What a unit gives. As on paper, 0.3 - 0.1 - 0.2 is a tie."""
    terms = [float(n) * float(x) for n, x in zip(numbers, [*inputs, 1], strict=True)]
    if abs(sum(terms)) <= _rounding(numbers) * sum(map(abs, terms)):
        return tie
    return int(math.copysign(1, sum(terms)))


def run_network(hidden: Any, output: Any, x: Iterable[float]) -> tuple[list[int], int]:
    """What the hidden units give for the row x, and the network's label."""
    fired = [unit(numbers, x) for numbers in hidden]
    return fired, unit(output, fired)


def separates_xor(features: ArrayLike) -> bool:
    """Whether some boundary separates XOR, given a row of features for each of `CORNERS`.

    Each class is a line segment in feature space, and a boundary exists unless the two meet.
    """
    low_start, high_start, high_end, low_end = rescaled(features)
    low, high, offset = low_end - low_start, high_end - high_start, high_start - low_start
    # The nearest pair of points is inside both segments, or has an end of one.
    s, t = np.linalg.lstsq(np.column_stack([low, -high]), offset)[0].clip(0, 1)
    gaps = [
        float(np.linalg.norm(s * low - t * high - offset)),
        *(_distance(end - low_start, low) for end in (high_start, high_end)),
        *(_distance(end - high_start, high) for end in (low_start, low_end)),
    ]
    return min(gaps) > max(1e-9, 10 * _rounding(features))


def rescaled(features: ArrayLike) -> Array:
    """Each feature from 0 to 1, so that units play no part. Mere rounding noise becomes 0."""
    table = np.asarray(features, dtype=float)
    table = table / np.abs(table).max(axis=0).clip(min=0.01)  # Else a span could overflow.
    span = np.ptp(table, axis=0)
    varies = span > _rounding(features)
    return np.asarray((table - table.min(axis=0)) / np.where(varies, span, np.inf))


def _distance(point: Array, segment: Array) -> float:
    """From a point to a segment that starts at the origin."""
    along = np.clip(point @ segment / (segment @ segment or 1), 0, 1)
    return float(np.linalg.norm(point - along * segment))


def features_problem(found: Numbers, n: int) -> str | None:
    """Why this is not a table of features for n rows."""
    if isinstance(found, str) or found.ndim != 2 or len(found) != n or not found.size:
        return f"`xor_features` should return a table of shape ({n}, k), not {describe(found)}."
    if not np.isfinite(found).all():
        return "`xor_features` gives `nan` or infinity."
    return None


def network_problem(found: list[Numbers] | str) -> str | None:
    """Why this is not a network."""
    if isinstance(found, str):
        return f"`xor_network` should return the pair `hidden, output`, not {found}."
    hidden, output = found
    if isinstance(hidden, str) or hidden.shape[1:] != (3,) or not hidden.size:
        return f"`hidden` should be a list of units, each [w1, w2, b], not {describe(hidden)}."
    if isinstance(output, str) or output.shape != (len(hidden) + 1,):
        return (
            f"`output` should be a list of {len(hidden) + 1} numbers, a weight for each hidden "
            f"unit and then the bias, not {describe(output)}."
        )
    if not (np.isfinite(hidden).all() and np.isfinite(output).all()):
        return "The network's numbers include `nan` or infinity."
    return None
