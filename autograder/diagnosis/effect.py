"""Runs the tests that tell what an answer's faults do to it as a whole."""

from autograder.diagnosis.run_case import CaseRunner
from autograder.errors import CourseError
from autograder.harness.decorators import EffectTest
from autograder.harness.rubric import CaseRun, Rubric


def effect_tests_passed(rubric: Rubric, runner: CaseRunner) -> dict[EffectTest, bool]:
    """A test passes if it does so under any mix of the accepted conventions."""
    passed = {}
    for test, cases in rubric.effect_tests.items():
        passed[test] = all(runner.failure(case, runner.catalogue.mixes) is None for case in cases)
        if not passed[test]:
            require_reference_passes(cases, runner)
    return passed


def require_reference_passes(cases: list[CaseRun], runner: CaseRunner) -> None:
    catalogue = runner.catalogue
    reference = runner._replace(code=catalogue.reference(()))
    for case in cases:
        if error := reference.failure(case, [catalogue.free_choices]):
            raise CourseError(
                f"The reference solution of {runner.exercise} fails test_{case.line.id}: {error}"
            )
