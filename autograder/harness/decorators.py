"""The decorators that put a hidden test on the rubric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pytest

TestFunction = TypeVar("TestFunction", bound=Callable[..., None])


@dataclass(frozen=True)
class RubricLine:
    id: str
    title: str
    points: dict[str, float]
    stage: str
    after: str | None


def points(
    *, stage: str | None = None, after: str | None = None, **by_exercise: float
) -> Callable[[TestFunction], TestFunction]:
    """Make a test a rubric line, worth so much in each named exercise. Its docstring is the title.

    Lines of one `stage` are explained together: a mistake is named only if it accounts for them
    all. A stage `after` another is given a second chance, with `work.comparable` false, when that
    other stage has a fault.
    """

    def decorate(test: TestFunction) -> TestFunction:
        if not test.__doc__:
            raise ValueError(f"{test.__name__} needs a docstring: it is the line's title.")
        if any(worth < 0 for worth in by_exercise.values()):
            raise ValueError(f"{test.__name__} has negative points.")
        line_id = test.__name__.removeprefix("test_")
        title = " ".join(test.__doc__.strip().partition("\n\n")[0].split())
        return _mark(test, RubricLine(line_id, title, by_exercise, stage or line_id, after))

    return decorate


def part_of(first: Any) -> Callable[[TestFunction], TestFunction]:
    """Add a test to the rubric line of the test `first`. The line needs both to pass."""
    return lambda test: _mark(test, first.rubric_line)


def _mark(test: TestFunction, line: RubricLine) -> TestFunction:
    vars(test)["rubric_line"] = line
    pytest.mark.parametrize("work", list(line.points), indirect=True)(test)
    return test
