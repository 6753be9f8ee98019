"""The decorators that put a hidden test on the rubric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pytest

TestFunction = TypeVar("TestFunction", bound=Callable[..., None])


@dataclass(frozen=True, eq=False)
class RubricLine:
    id: str
    title: str
    points: dict[str, float]
    stage: str
    after: str | None


@dataclass(frozen=True, eq=False)
class EffectTest(RubricLine):
    """It has no points. It runs only on faulty work, and tells how much the faults matter."""

    is_essential: bool
    stages: Sequence[str]

    def covers(self, line: RubricLine) -> bool:
        return not self.stages or line.stage in self.stages


def points(
    *, stage: str | None = None, after: str | None = None, **by_exercise: float
) -> Callable[[TestFunction], TestFunction]:
    """Make a test a rubric line, worth so much in each named exercise. Its docstring is the title.

    Lines of one `stage` are explained together: a mistake is named only if it accounts for them
    all. A stage `after` another is given a second chance, with `work.comparable` false, when that
    other stage has a fault.
    """

    def decorate(test: TestFunction) -> TestFunction:
        if any(worth < 0 for worth in by_exercise.values()):
            raise ValueError(f"{test.__name__} has negative points.")
        line_id, title = _id_and_title(test)
        return _mark(test, RubricLine(line_id, title, by_exercise, stage or line_id, after))

    return decorate


def ordinary_use(*exercises: str) -> Callable[[TestFunction], TestFunction]:
    """Test that on ordinary input, the answer does just what the handout says.

    While this passes, a slip costs at most a fifth of the exercise's points.
    """
    return lambda test: _mark(test, _effect_test(test, exercises, False, ()))


def essential(
    *exercises: str, stages: Sequence[str] = ()
) -> Callable[[TestFunction], TestFunction]:
    """Test that on ordinary input, the answer is of some use. `stages` limits it to part of one.

    While this passes, a slip costs one line, even if nothing explains it. If it fails, what is left
    of those stages' points is halved.
    """
    return lambda test: _mark(test, _effect_test(test, exercises, True, stages))


def _effect_test(
    test: Any, exercises: Sequence[str], is_essential: bool, stages: Sequence[str]
) -> EffectTest:
    (name, title), no_points = _id_and_title(test), dict.fromkeys(exercises, 0.0)
    return EffectTest(name, title, no_points, name, None, is_essential, stages)


def _id_and_title(test: Any) -> tuple[str, str]:
    name = test.__name__.removeprefix("test_")
    title = " ".join((test.__doc__ or "").strip().partition("\n\n")[0].split())
    return name, title or name.replace("_", " ").capitalize()


def part_of(first: Any) -> Callable[[TestFunction], TestFunction]:
    """Add a test to the rubric line of the test `first`. The line needs both to pass."""
    return lambda test: _mark(test, first.rubric_line)


def _mark[TestFunction: Callable[..., None]](test: TestFunction, line: RubricLine) -> TestFunction:
    vars(test)["rubric_line"] = line
    pytest.mark.parametrize("work", list(line.points), indirect=True)(test)
    return test
