"""Measurements, run by hand from the checkout. docs/measurements.md holds their current results."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
