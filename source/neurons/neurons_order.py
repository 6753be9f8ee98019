"""Works out in which order `AdalineSGD` visited the rows, from its final weights alone.

Each row gets a feature of its own, which only a visit to that row moves. All rows also share one
large feature, which shrinks the error by a small factor at every step. So a row's own weight counts
its visits, and a later visit moves it slightly less than an earlier one. Subtracting a second fit
with opposite labels removes the starting weights. It works with any random generator.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurons_probes import Weights, build, labelled, single_precision, weights_of

ROWS = 14
WIDTH = ROWS + 1

Vector = NDArray[np.float64]
Marks = tuple[float, float, float]
"""The learning rate, the size of a row's own feature, and that of the shared one."""

_FINE: Marks = (2.0**-26, 1.0, 32.0)
# Steps must be larger to show in float32. Counting them then needs errors that do not shrink.
_COARSE: Marks = (2.0**-18, 32.0, 32.0)
_COARSE_FOR_COUNTS: Marks = (2.0**-18, 8.0, 0.0)


def marked_fit(
    cls: type, marks: Marks, n: int, n_epochs: int, seed: int, shuffle: bool, sign: int
) -> Weights:
    """Fit the marked rows. Past ROWS rows, every ROWS-th row shares its own feature."""
    eta, own, shared = marks
    y = np.where(np.arange(n) % 3 == 0, -1, 1)
    X = np.zeros((n, WIDTH))
    X[np.arange(n), np.arange(n) % ROWS] = own * y
    X[:, -1] = shared * y
    model = build(cls, {"eta": eta, "n_epochs": n_epochs, "seed": seed, "shuffle": shuffle})
    model.fit(X, labelled(sign * y))
    return weights_of(model, WIDTH)


def _whole(values: Vector) -> list[int]:
    """Rounded. What is not a number becomes one that no right answer gives."""
    return [round(value) for value in np.nan_to_num(values, nan=1e6).clip(-1e6, 1e6).tolist()]


class Visits:
    """`run(function, *arguments)` must return `function(AdalineSGD, *arguments)`."""

    def __init__(self, run: Callable[..., Any]) -> None:
        self._run = run
        self._marks = self._count_marks = _FINE
        if "weights" in run(single_precision):
            self._marks, self._count_marks = _COARSE, _COARSE_FOR_COUNTS
        self._plain = self._moves(self._marks, ROWS, 1, 0, False)
        with np.errstate(all="ignore"):
            self._visit = self._plain.mean()
            self._tick = np.ptp(self._lateness(self._plain)) / (ROWS - 1)

    def _moves(self, marks: Marks, n: int, n_epochs: int, seed: int, shuffle: bool) -> Vector:
        if n_epochs == 0:
            return np.zeros(ROWS)
        fit = (marks, n, n_epochs, seed, shuffle)
        up, down = (self._run(marked_fit, *fit, sign) for sign in (1, -1))
        return np.array([a - b for a, b in zip(up[1:-1], down[1:-1], strict=True)])

    def _lateness(self, moves: Vector) -> Vector:
        """For each row, a number that grows by one tick with each place in the order."""
        return np.asarray(-np.sign(self._visit) * np.log(moves / self._visit))

    @np.errstate(all="ignore")
    def _order_of(self, moves: Vector) -> list[int] | None:
        lateness = self._lateness(moves)
        order = np.argsort(lateness)
        eta, _, shared = self._marks
        small = 0 < self._tick < 64 * eta * shared**2
        even = np.all(abs(np.diff(lateness[order]) - self._tick) < self._tick / 4)
        return order.tolist() if small and even else None

    def unshuffled_order(self) -> list[int] | None:
        """The order with `shuffle=False`. None if the update is too far off to show any order."""
        return self._order_of(self._plain)

    def order(self, epoch: int, seed: int) -> list[int] | None:
        """The rows in the order of shuffled epoch number `epoch`, counted from 1.

        None if the epoch did not visit each row once, or if the orders depend on `n_epochs`.
        """
        before, after = (self._moves(self._marks, ROWS, n, seed, True) for n in (epoch - 1, epoch))
        return self._order_of(after - before)

    @np.errstate(all="ignore")
    def counts(self, n_epochs: int, seed: int, n: int = ROWS) -> list[int]:
        """Each row's visits in a shuffled fit. A visit with another class's label counts -1."""
        visit = self._moves(self._count_marks, ROWS, 1, 0, False).mean()
        return _whole(self._moves(self._count_marks, n, n_epochs, seed, True) / visit)

    def is_unshuffled(self, n: int, seed: int) -> bool:
        """Whether a shuffled epoch on `n` rows ends just as one that takes them in order would."""
        moves = self._moves(self._marks, n, 1, seed, True)
        return bool(np.all(np.diff(moves[n % ROWS :]) < 0))

    @np.errstate(all="ignore")
    def position_sums(self, n_epochs: int, seed: int) -> list[int]:
        """Each row's place within the epoch, from 0, summed over the epochs of a shuffled fit."""
        lateness = self._lateness(self._moves(self._marks, ROWS, n_epochs, seed, True))
        return _whole(n_epochs * ((lateness - lateness.mean()) / self._tick + (ROWS - 1) / 2))
