"""Lets plain `pytest` run the hidden suites on the reference solutions, with live Hypothesis.

`tests/hidden/conftest.py` imports the fixture from here and calls `configure`.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from autograder.diagnosis.catalogue import Catalogue, load_catalogues
from autograder.diagnosis.work import Work
from autograder.harness.data_files import assignment_of, beside_data
from autograder.layout import Assignment


def configure(conftest: str) -> None:
    """Make the released modules importable, and Hypothesis repeatable."""
    sys.path += [str(folder) for folder in sorted(Path(conftest).parents[2].glob("source/*/"))]
    settings.register_profile(
        "autograder",
        database=None,
        deadline=None,
        derandomize=True,
        max_examples=25,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("autograder")


@cache
def _catalogues(assignment: Assignment) -> dict[str, Catalogue]:
    return load_catalogues(assignment, [path.stem for path in assignment.answer_files()])


@pytest.fixture
def work(request: pytest.FixtureRequest) -> Iterator[Work]:
    assignment = assignment_of(request.path)
    assert assignment, "a hidden test belongs in tests/hidden/ASSIGNMENT/"
    if request.param in (assignment.settings.skip or ()):
        pytest.skip(f"The settings skip {request.param}.")
    with beside_data(assignment):
        catalogue = _catalogues(assignment)[request.param]
        reference = Work(catalogue.reference(()), request.param, catalogue, catalogue.free_choices)
        yield reference
    assert not reference.blamed, "a test names a mistake in the reference solution"
