"""Works out in which order `AdalineSGD` visited the rows, from its final weights alone.

Each row gets a feature of its own, which only a visit to that row moves. All rows also share one
large feature, which shrinks the error a little at every step. So a row's own weight counts its
visits, and a later visit moves it slightly less than an earlier one. Subtracting a second fit with
opposite labels removes the starting weights. It works with any random generator.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurons_probes import Weights, build, weights_of

ROWS = 14
WIDTH = ROWS + 1
_ETA, _SHARED = 2.0**-26, 32.0


def marked_fit(cls: type, n: int, n_epochs: int, seed: int, shuffle: bool, sign: int) -> Weights:
    """Fit the marked rows. Past ROWS rows, every ROWS-th row shares its own feature."""
    y = np.where(np.arange(n) % 3 == 0, -1, 1)
    X = np.zeros((n, WIDTH))
    X[np.arange(n), np.arange(n) % ROWS] = y
    X[:, -1] = _SHARED * y
    model = build(cls, {"eta": _ETA, "n_epochs": n_epochs, "seed": seed, "shuffle": shuffle})
    model.fit(X, sign * y)
    return weights_of(model, WIDTH)


class Visits:
    """`run(function, *arguments)` must return `function(AdalineSGD, *arguments)`."""

    def __init__(self, run: Callable[..., Any]) -> None:
        self._run = run
        self._plain = self._moves(ROWS, 1, 0, False)
        self._visit = self._plain.mean()

    def _moves(self, n: int, n_epochs: int, seed: int, shuffle: bool) -> NDArray[np.float64]:
        if n_epochs == 0:
            return np.zeros(ROWS)
        up, down = (self._run(marked_fit, n, n_epochs, seed, shuffle, sign) for sign in (1, -1))
        return np.array([a - b for a, b in zip(up[1:-1], down[1:-1], strict=True)])

    def _order_of(self, moves: NDArray[np.float64]) -> list[int] | None:
        order = np.argsort(-moves)
        gaps = -np.diff(moves[order])
        tick = (self._plain.max() - self._plain.min()) / (ROWS - 1)
        small = 0 < tick < 1e-3 * abs(self._visit)
        return order.tolist() if small and np.all(abs(gaps - tick) < tick / 4) else None

    def unshuffled_order(self) -> list[int] | None:
        """The order with `shuffle=False`. None if the update is too far off to show any order."""
        return self._order_of(self._plain)

    def order(self, epoch: int, seed: int) -> list[int] | None:
        """The rows in the order of shuffled epoch number `epoch`, counted from 1.

        None if the epoch did not visit each row once, or if the orders depend on `n_epochs`.
        """
        before, after = (self._moves(ROWS, count, seed, True) for count in (epoch - 1, epoch))
        return self._order_of(after - before)

    def counts(self, n_epochs: int, seed: int, n: int = ROWS) -> list[int]:
        """Each row's visits in a shuffled fit. A visit with another class's label counts -1."""
        visits = self._moves(n, n_epochs, seed, True) / self._visit
        return [round(count) for count in np.nan_to_num(visits).clip(-1e6, 1e6).tolist()]

    def is_unshuffled(self, n: int, seed: int) -> bool:
        """Whether a shuffled epoch on `n` rows ends just as one that takes them in order would."""
        moves = self._moves(n, 1, seed, True)
        return bool(np.all(np.diff(moves[n % ROWS :]) < 0))

    def position_sums(self, n_epochs: int, seed: int) -> list[int]:
        """Each row's place within the epoch, from 0, summed over the epochs of a shuffled fit."""
        moves = self._moves(ROWS, n_epochs, seed, True)
        tick = (self._plain.max() - self._plain.min()) / (ROWS - 1)
        places = (moves.mean() - moves) / tick + n_epochs * (ROWS - 1) / 2
        return [round(place) for place in places.tolist()]
