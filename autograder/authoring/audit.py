"""Runs an assignment's audit, and says what in it counts as a failure."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.layout import Assignment
from autograder.replies import MutantFinding, VariationFinding
from autograder.text import aligned
from autograder.workers.pool import Progress
from autograder.workers.start import Options, start_workers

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
    with start_workers(assignment, Options(jobs, unconfined=True), _MANY) as pool:
        findings = pool.audit(with_mutants=with_mutants, progress=progress)
    return Audit(
        assignment.name,
        [found for found in findings if isinstance(found, VariationFinding)],
        [found for found in findings if isinstance(found, MutantFinding)],
    )


def describe_audit(audit: Audit) -> Iterator[str]:
    right = [found for found in audit.variations if found.is_right]
    wrong = [found for found in audit.variations if not found.is_right]
    yield f"Audit of {audit.assignment}\n\nRight answers"
    rows = [["exercise", "convention", "spellings", "hidden suite", "self-checks"]]
    for found in right:
        verdict = f"LOSES {found.most_cost:g}" if found.most_cost else "full marks"
        checks = "FAIL" if found.trips_self_checks else "pass"
        rows.append([found.exercise, found.id, str(found.spellings), verdict, checks])
    yield from aligned(rows)

    yield "\nKnown mistakes"
    rows = [["exercise", "mistake", "spellings", "costs", "named", "self-checks"]]
    for found in wrong:
        cost = " to ".join(dict.fromkeys(f"{c:g}" for c in (found.least_cost, found.most_cost)))
        named = (
            "yes" if found.named == [found.id] else f"NO ({', '.join(found.named) or 'no name'})"
        )
        checks = "catch it" if found.trips_self_checks else "miss it"
        rows.append([found.exercise, found.id, str(found.spellings), cost, named, checks])
    yield from aligned(rows)

    survivors = [mutant for mutant in audit.mutants if not mutant.caught]
    if survivors:
        yield "\nMutants that keep full marks"
    for mutant in survivors:
        yield f"  {mutant.exercise}.py, line {mutant.line}: {mutant.change}"
        yield f"      {mutant.equivalent_because or 'UNEXPLAINED: add a test, or give the reason.'}"

    yield (
        f"\n{sum(found.least_cost > 0 for found in wrong)} of {len(wrong)} known mistakes caught, "
        f"{sum(found.named == [found.id] for found in wrong)} named, "
        f"{sum(found.trips_self_checks for found in wrong)} caught by the self-checks."
    )
    if audit.mutants:
        unexplained = sum(not mutant.equivalent_because for mutant in survivors)
        yield (
            f"{len(audit.mutants) - len(survivors)} of {len(audit.mutants)} mutants caught, "
            f"{len(survivors) - unexplained} equivalent, {unexplained} unexplained."
        )
    yield from (f"FAILED: {failure}" for failure in audit.failures)
    yield "The audit failed.\n" if audit.failures else "The audit passed.\n"
