"""What `build` proves before it releases anything. These jobs run in a worker."""

import importlib
import json
from types import ModuleType
from typing import Any

from autograder.diagnosis.effect import require_reference_passes
from autograder.diagnosis.run_case import CaseRunner
from autograder.errors import CourseError
from autograder.grading.grader import Grader
from autograder.harness.code_under_test import ReferenceCode
from autograder.intake.upload import Upload
from autograder.replies import Detail
from autograder.results import Result


def verify(grader: Grader, source_notebook: bytes, rules: dict[str, Any]) -> dict[str, list[str]]:
    """In the sandbox the reference earns everything and the stubs nothing, and the self-checks pass
    the reference. Returns the self-checks to waive, because a promoted mistake trips them."""
    solved = _graded(grader, source_notebook)
    blank = _graded(grader, grader.assignment.handout_bytes())
    for name, exercise in solved.exercises.items():
        for fault in exercise.faults:
            raise CourseError(f"In the sandbox, the reference of {name} fails: {fault.message}")
        if blank.exercises[name].score:
            earned = [line.id for line in blank.exercises[name].lines if line.score]
            raise CourseError(
                f"The untouched stub of {name} earns points for: {', '.join(earned)}."
            )

    (grader.assignment.source / "rules.json").write_text(json.dumps(rules), encoding="utf-8")
    waived = {}
    for name, catalogue in grader.catalogues.items():
        for cases in grader.rubrics[name].effect_tests.values():
            require_reference_passes(cases, CaseRunner(name, catalogue, catalogue.reference(())))
        if failing := failing_self_checks(grader, name, catalogue.source):
            raise CourseError(
                f"The reference of {name} fails the self-checks {', '.join(failing)}."
            )
        promoted = [m for m in catalogue.mistakes if m.id in catalogue.accepted]
        texts = [catalogue.text([example]) for m in promoted for example in catalogue.examples[m]]
        if tripped := {c for text in texts for c in failing_self_checks(grader, name, text or "")}:
            waived[name] = sorted(tripped)
    return waived


def _graded(grader: Grader, notebook: bytes) -> Result:
    result = grader.grade(Upload({grader.handout.name: notebook}), Detail.SCORE).result
    if result.status != "graded":
        raise CourseError(f"The course's own notebook cannot be graded: {' '.join(result.notes)}")
    return result


def failing_self_checks(
    grader: Grader, exercise: str, code: str, most: int | None = None
) -> list[str]:
    """For the course's own code only: it runs in this process."""
    runner: ModuleType = importlib.import_module("selfcheck")
    reference = ReferenceCode(code, grader.catalogues[exercise].earlier)
    return list(runner.failing(exercise, reference.namespace, most))
