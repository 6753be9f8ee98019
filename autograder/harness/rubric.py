"""A hidden suite as the grader sees it: rubric lines, in stages, with their cases."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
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
    is_public: bool = False
    old_values: bool = False
    """As in release 0.1: tuples and sets are lists, and variables and tables as proxies."""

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

    @property
    def cases(self) -> list[CaseRun]:
        groups = (*(each.cases for each in self.stages.values()), *self.effect_tests.values())
        return [case for group in groups for case in group]

    def fitted[Found](self, try_reference: Callable[[], Found]) -> Found:
        """Takes up `old_values` if the reference passes only with them, as it may in a suite that
        expects `table.shape` to be a list. `try_reference` raises unless it passes."""
        try:
            return try_reference()
        except Exception:
            self._set_old_values(True)
            with contextlib.suppress(Exception):
                return try_reference()
            self._set_old_values(False)
            raise

    def _set_old_values(self, old_values: bool) -> None:
        for cases in (*(each.cases for each in self.stages.values()), *self.effect_tests.values()):
            cases[:] = [replace(case, old_values=old_values) for case in cases]

    def add(self, case: CaseRun) -> None:
        if isinstance(case.line, EffectTest):
            self.effect_tests.setdefault(case.line, []).append(case)
            return
        line = self.lines.setdefault(case.line.id, case.line)
        if line is not case.line:
            raise CourseError(f"Two tests of {self.exercise} are both called test_{line.id}.")
        self.stages.setdefault(line.stage, Stage(line.stage, line.after)).cases.append(case)
