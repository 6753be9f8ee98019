"""The assignment's data. All but the tumours and the digits is synthetic.

scikit-learn is imported where it is used, so that importing this is instant.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SENSORS = ("temperature", "pressure", "vibration")


class Split(NamedTuple):
    """In the order in which your functions take them: call `train_spam_filter(*split)`."""

    X_train: Any
    y_train: Array
    X_test: Any
    y_test: Array


def _split(X: Any, y: Array) -> Split:
    """Every third row is held out."""
    kept = np.arange(len(y)) % 3 > 0
    return Split(X[kept], y[kept], X[~kept], y[~kept])


def tumours() -> tuple[Array, Array]:
    """The Wisconsin diagnostic data of Wolberg, Street and Mangasarian. 1 is malignant."""
    from sklearn.datasets import load_breast_cancer

    X, benign = load_breast_cancer(return_X_y=True)
    return X, 1 - benign


def tumour_split() -> Split:
    return _split(*tumours())


def digit_split() -> Split:
    """Alpaydin and Kaynak's handwritten digits: 8 × 8 pixels in a row, each from 0 to 16."""
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return _split(X.astype(int), y)


def _labels(count: int, share: float, rng: np.random.Generator) -> Array:
    return rng.permutation(np.arange(count) < round(share * count)).astype(int)


def clusters(count: int, direction: Sequence[float], gap: float, seed: int) -> tuple[Array, Array]:
    """Two round clusters with a spread of 1, whose centres lie `gap` apart along `direction`."""
    rng = np.random.default_rng(seed)
    y = _labels(count, 0.4, rng)
    step = gap * np.array(direction) / np.linalg.norm(direction)
    return rng.normal(size=(count, len(direction))) + np.outer(y - 0.5, step), y


class Phrases(NamedTuple):
    ordinary: Sequence[str]
    spam: Sequence[str]
    either: Sequence[str]


PHRASES = Phrases(
    ordinary=(
        "the lecture has moved to the small hall",
        "can you send me your notes",
        "lunch at noon works for me",
        "I left the keys on the kitchen table",
        "the train is running late again",
        "thanks for reading my draft",
        "are you free after the lab",
        "the library book is due on Monday",
        "we need milk and bread",
        "call me when you get home",
    ),
    spam=(
        "you have won a cash prize",
        "claim your free voucher now",
        "urgent action is needed on your account",
        "click the link to collect your reward",
        "cheap loans with instant approval",
        "this exclusive offer ends at midnight",
        "confirm your password to avoid a fee",
        "double your money with no risk",
    ),
    either=("hello", "good news", "just a reminder", "please reply", "one more thing", "today"),
)


def messages(
    count: int, seed: int, mixing: float = 0.1, phrases: Phrases = PHRASES
) -> tuple[list[str], Array]:
    """Synthetic messages, a fifth of them spam (1). A phrase is from the other class's stock with
    the probability `mixing`."""
    rng = np.random.default_rng(seed)
    y = _labels(count, 0.2, rng)
    stocks = (phrases.ordinary, phrases.spam)
    texts = []
    for label in y:
        chosen = [phrases.either, *(stocks[label ^ (rng.random() < mixing)] for _ in range(3))]
        texts.append(", ".join(rng.choice(stock) for stock in chosen))
    return texts, y


def message_split() -> Split:
    return Split(*messages(400, seed=1), *messages(200, seed=2))


class Machine(NamedTuple):
    """A simulated machine. A fault moves each sensor by `fault` times its usual spread."""

    usual: tuple[float, ...] = (70.0, 400.0, 2.0)
    spread: tuple[float, ...] = (3.0, 20.0, 0.2)
    fault: tuple[float, ...] = (0.0, -3.0, 6.0)

    def readings(self, count: int, faults: int, seed: int) -> tuple[Array, Array]:
        rng = np.random.default_rng(seed)
        y = _labels(count, faults / count, rng)
        deviations = rng.normal(size=(count, len(SENSORS))) + np.outer(y, self.fault)
        return self.usual + deviations * self.spread, y

    def stream(self, faults: Sequence[int], size: int = 100) -> list[tuple[Array, Array]]:
        """A batch for each number of faults."""
        return [self.readings(size, count, seed) for seed, count in enumerate(faults, start=100)]
