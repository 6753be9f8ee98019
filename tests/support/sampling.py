"""Keeps the slow tests within CI's time."""

import os


def one_in(step, cases, first=0):
    """Of cases that take seconds each. `EVERY_CASE=1 make test-slow` runs them all."""
    return list(cases) if os.environ.get("EVERY_CASE") else list(cases)[first::step]
