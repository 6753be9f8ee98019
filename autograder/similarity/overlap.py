"""How much each two answers have in common, with each fingerprint weighed by its rarity."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

SMALLEST_CLASS = 30
"""A smaller class tells too little of what is rare, and is weighed as if it had this size."""
_COMMON_SHARE = 1 / 3
_ROWS_AT_ONCE = 500


class Overlap(NamedTuple):
    first: int
    second: int
    share: float
    """Of the lighter answer's weight, the part that the other has too."""
    evidence: float
    """The weight that they share."""


def weight(others: float, size: int) -> float:
    """How surprising it is to find in one answer what so many `others` in the class have."""
    scaled = max(size, SMALLEST_CLASS)
    others = 1 + max(0, others - 1) * scaled / max(size, 1)
    return 0.0 if others > _COMMON_SHARE * scaled else math.log(scaled / others)


def overlaps(answers: Sequence[Collection[int]], least_share: float) -> Iterator[Overlap]:
    size = sum(map(bool, answers))
    rows = np.repeat(np.arange(len(answers)), [len(answer) for answer in answers])
    fingerprints = np.fromiter(chain.from_iterable(answers), np.int64, len(rows))
    _, columns, counts = np.unique(fingerprints, return_inverse=True, return_counts=True)
    weights = np.array([weight(count - 1, size) for count in range(size + 1)])[counts[columns]]
    totals = np.bincount(rows, weights, len(answers))
    telling = (counts[columns] > 1) & (weights > 0)
    if not telling.any():
        return
    places, shape = (rows[telling], columns[telling]), (len(answers), len(counts))
    has = sparse.csr_array((np.ones(telling.sum()), places), shape)
    weighed = sparse.csr_array((weights[telling], places), shape).T.tocsr()
    for start in range(0, len(answers), _ROWS_AT_ONCE):
        block = sparse.triu(has[start : start + _ROWS_AT_ONCE] @ weighed, start + 1).tocoo()
        first, second = block.row + start, block.col
        shares = block.data / np.minimum(totals[first], totals[second])
        kept = shares >= least_share
        found = (values[kept].tolist() for values in (first, second, shares, block.data))
        yield from map(Overlap, *found, strict=True)
