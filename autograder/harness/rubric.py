"""A hidden suite as the grader sees it: rubric lines, in stages, with their cases."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import CourseError
from autograder.harness.decorators import EffectTest, RubricLine


@dataclass(frozen=True, eq=False)
class CaseRun:
    """One test on one case."""

    line: RubricLine
    test: Any
    body: Callable[..., None]
    fixed: dict[str, Any]
    """Parameters and fixtures."""
    drawn: dict[str, Any]

    @property
    def arguments(self) -> dict[str, Any]:
        return self.fixed | self.drawn


@dataclass
class Stage:
    name: str
    after: str | None
    cases: list[CaseRun] = field(default_factory=list)


@dataclass
class Rubric:
    """One exercise's lines and stages, in the order of the suite."""

    exercise: str
    lines: dict[str, RubricLine] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)
    effect_tests: dict[EffectTest, list[CaseRun]] = field(default_factory=dict)

    @property
    def worth(self) -> dict[str, float]:
        return {name: float(line.points[self.exercise]) for name, line in self.lines.items()}

    def add(self, case: CaseRun) -> None:
        if isinstance(case.line, EffectTest):
            self.effect_tests.setdefault(case.line, []).append(case)
            return
        line = self.lines.setdefault(case.line.id, case.line)
        if line is not case.line:
            raise CourseError(f"Two tests of {self.exercise} are both called test_{line.id}.")
        self.stages.setdefault(line.stage, Stage(line.stage, line.after)).cases.append(case)
