"""What the kit's tests and benchmarks share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def slow(*values):
    """A case of a parametrized test that `make test` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)
