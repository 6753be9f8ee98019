"""The worker's part of `build`: it makes the public self-checks, and has everything verified."""

from typing import Any

from autograder.errors import Problems
from autograder.files import Files
from autograder.grading.grader import Grader
from autograder.grading.proof.own_checks import install_public_checks
from autograder.grading.proof.problems import all_problems
from autograder.grading.verify_release import verify
from autograder.harness.places import place_of_test
from autograder.intake.upload import Upload
from autograder.replies import Detail


def prove(
    grader: Grader, source_notebook: bytes, rules: dict[str, Any]
) -> tuple[dict[str, list[str]], Files]:
    """Returns the self-checks to waive, and the files of the public ones."""
    assignment, names = grader.assignment, grader.handout.names
    try:
        public, files = install_public_checks(assignment, grader.rubrics, grader.catalogues, names)
        waived = verify(grader, source_notebook, rules)
    except Exception as error:
        found = _sandbox_problems(grader, source_notebook)
        raise all_problems(
            assignment, Problems(assignment.name, found) if found else error
        ) from None
    if public.problems:
        raise Problems(assignment.name, public.problems)
    return waived, files


def _sandbox_problems(grader: Grader, source_notebook: bytes) -> list[str]:
    result = grader.grade(Upload({grader.handout.name: source_notebook}), Detail.SCORE).result
    problems = []
    for name, exercise in result.exercises.items():
        cases = grader.rubrics[name].cases
        for fault in exercise.faults:
            case = next((case for case in cases if case.line.id in fault.lines), cases[0])
            where = f" ({fault.where}: `{fault.code}`)" if fault.where else ""
            problems.append(
                f"{place_of_test(case.test)}: In the sandbox, the reference of {name} fails: "
                f"{fault.message}{where}"
            )
    return problems
