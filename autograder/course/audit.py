"""Runs an assignment's audit, and says what in it counts as a failure."""

from dataclasses import dataclass

from autograder.course.crew import Options, start_workers
from autograder.course.grade import Progress
from autograder.errors import CourseError
from autograder.grading.messages import MutantFinding, VariationFinding
from autograder.layout import Assignment

_JOBS = "autograder.grading.audit"
_MANY = 1000


@dataclass
class Audit:
    assignment: str
    variations: list[VariationFinding]
    mutants: list[MutantFinding]

    @property
    def failures(self) -> list[str]:
        failures = []
        for found in self.variations:
            name = f"{found.exercise}: {found.id}"
            if found.is_right and (found.most_cost or found.named):
                failures.append(f"{name} is right, but loses {found.most_cost:g} points.")
            if found.is_right and found.trips_self_checks:
                failures.append(f"{name} is right, but fails a self-check.")
            if not found.is_right and not found.least_cost:
                failures.append(f"{name} is a mistake, but loses no points.")
        return failures


def run_audit(
    assignment: Assignment, with_mutants: bool, jobs: int | None, progress: Progress
) -> Audit:
    """It runs only the course's own code, so it needs no confinement."""
    with start_workers(assignment, Options(jobs), _MANY) as crew:
        plan = crew.workers.call(f"{_JOBS}:plan", with_mutants)
        done = {}
        for number, finding in crew.workers.map(f"{_JOBS}:run", enumerate(plan)):
            if isinstance(finding, CourseError):
                raise finding
            done[number] = finding
            progress(len(done), len(plan))
    findings = [done[number] for number in sorted(done)]
    return Audit(
        assignment.name,
        [found for found in findings if isinstance(found, VariationFinding)],
        [found for found in findings if isinstance(found, MutantFinding)],
    )
