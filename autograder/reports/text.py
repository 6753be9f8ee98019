"""Results and audits as plain text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from autograder.grading.results import ExerciseResult, Fault

if TYPE_CHECKING:
    from autograder.course.audit import Audit


def describe_exercise(exercise: ExerciseResult) -> Iterator[str]:
    for line in exercise.lines:
        if line.score < line.max_score:
            yield f"-{line.max_score - line.score:g}  {line.title}"
    for fault in exercise.faults:
        yield from describe_fault(fault)


def describe_fault(fault: Fault) -> Iterator[str]:
    for mistake in fault.mistakes:
        yield f"[{mistake.id}] {mistake.says}"
        yield f"Hint: {mistake.hint}"
    if fault.message:
        yield fault.message
    if fault.where:
        yield f"In {fault.where}: {fault.code}"
    for table in fault.tables:
        if table.caption:
            yield f"{table.caption}:"
        yield from _aligned([table.header, *table.rows] if table.header else table.rows)


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def describe_audit(audit: "Audit") -> Iterator[str]:
    right = [found for found in audit.variations if found.is_right]
    wrong = [found for found in audit.variations if not found.is_right]
    yield f"Audit of {audit.assignment}\n\nRight answers"
    rows = [["exercise", "convention", "spellings", "hidden suite", "self-checks"]]
    for found in right:
        verdict = f"LOSES {found.most_cost:g}" if found.most_cost else "full marks"
        checks = "FAIL" if found.trips_self_checks else "pass"
        rows.append([found.exercise, found.id, str(found.spellings), verdict, checks])
    yield from _aligned(rows)

    yield "\nKnown mistakes"
    rows = [["exercise", "mistake", "spellings", "costs", "named", "self-checks"]]
    for found in wrong:
        cost = " to ".join(dict.fromkeys(f"{c:g}" for c in (found.least_cost, found.most_cost)))
        named = (
            "yes" if found.named == [found.id] else f"NO ({', '.join(found.named) or 'no name'})"
        )
        checks = "catch it" if found.trips_self_checks else "miss it"
        rows.append([found.exercise, found.id, str(found.spellings), cost, named, checks])
    yield from _aligned(rows)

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
