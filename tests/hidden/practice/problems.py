"""The data that students have not seen, for the exercises with training and test rows."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from practice_data import Phrases, clusters, messages

# The feature that says nothing is the largest by far, so a model that does not scale is lost.
DIRECTION = (1.0, -1.0, 0.0, 1.0)
UNITS = np.array([0.01, 0.2, 900.0, 0.003])
ORIGIN = np.array([0.01, -0.2, 2000.0, 0.002])

PHRASES = Phrases(
    ordinary=(
        "rehearsal starts after supper",
        "grandmother enjoyed the garden photographs",
        "bring boots for the muddy hike",
        "the plumber fixed our boiler",
        "chapter seven needs another diagram",
        "your bicycle is in the shed",
    ),
    spam=(
        "miracle tablets melt weight overnight",
        "unclaimed inheritance awaits your signature",
        "luxury watches at wholesale discounts",
        "guaranteed jackpot for lucky members",
        "parcel withheld pending customs payment",
    ),
    either=("greetings", "by the way", "quick update", "before Friday", "as promised"),
)


@dataclass(frozen=True)
class Problem:
    """Each part is a pair of rows and labels."""

    train: tuple
    test: tuple
    """Harder than the training rows, so that different scores come out different."""
    other_test: tuple
    """Unlike `test` in its rows and its labels."""
    easy_test: tuple
    fresh: tuple
    """Like the training rows. Their labels never enter the sandbox."""

    @property
    def parts(self):
        return {name: getattr(self, name) for name in ("train", "test", "other_test", "fresh")}

    @property
    def rows(self):
        """What the fitted models are asked about."""
        groups = [rows for rows, _ in self.parts.values()]
        return np.vstack(groups) if self.is_numeric else [text for g in groups for text in g]

    @property
    def is_numeric(self):
        return isinstance(self.train[0], np.ndarray)

    def on(self, part, values):
        """Out of values for all of `rows`, those for one part."""
        ends = np.cumsum([len(labels) for _, labels in self.parts.values()])
        return dict(zip(self.parts, np.split(values, ends[:-1]), strict=True))[part]

    def mapped(self, change):
        return replace(self, **{name: (change(X), y) for name, (X, y) in vars(self).items()})

    def standardised(self):
        X = self.train[0]
        return self.mapped(lambda rows: (rows - X.mean(axis=0)) / X.std(axis=0))


def opposite(part):
    rows, labels = part
    return rows, 1 - labels


@cache
def measurements():
    other, labels = clusters(61, DIRECTION, 2, seed=13)
    return Problem(
        train=clusters(150, DIRECTION, 6, seed=11),
        test=clusters(83, DIRECTION, 1.5, seed=12),
        other_test=(2 * other + 0.5, 1 - labels),
        easy_test=clusters(83, DIRECTION, 6, seed=14),
        fresh=clusters(200, DIRECTION, 7, seed=15),
    ).mapped(lambda rows: ORIGIN + UNITS * rows)


@cache
def mail():
    other, labels = messages(25, 23, 0.4, PHRASES)
    return Problem(
        train=messages(90, 21, 0, PHRASES),
        test=messages(41, 22, 0.35, PHRASES),
        other_test=([f"{text}, zeppelin marmalade" for text in other], 1 - labels),
        easy_test=messages(41, 24, 0, PHRASES),
        fresh=messages(50, 25, 0, PHRASES),
    )
