"""Makes chance and the clock repeat, so that the same work always gets the same score."""

import hashlib
import itertools
import os
import random
import time
from typing import Any

import numpy as np

_ticks = itertools.count()


def install() -> None:
    """Unseeded generators now advance from whatever `rewind` last set."""
    seed = random.Random.seed

    def urandom(size: int) -> bytes:
        return hashlib.shake_128(next(_ticks).to_bytes(8, "big")).digest(size)

    def repeatable_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, urandom(16) if a is None else a, version)

    replacements: list[tuple[object, str, object]] = [
        (os, "urandom", urandom),
        (random, "_urandom", urandom),  # NumPy's entropy comes through here.
        (random.Random, "seed", repeatable_seed),
        (random, "seed", repeatable_seed.__get__(vars(random)["_inst"])),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def stop_clock() -> None:
    """So does the time of day, and sleeping takes no time."""

    def seconds() -> float:
        return 1.7e9 + 1.001001 * next(_ticks)

    vars(time).update(time=seconds, time_ns=lambda: int(seconds() * 1e9), sleep=lambda _: None)


def rewind() -> None:
    global _ticks
    _ticks = itertools.count()
    random.seed(0)
    np.random.seed(0)
