"""Results as plain text."""

from collections.abc import Iterator

from autograder.results import ExerciseResult, Fault
from autograder.text import aligned


def describe_exercise(exercise: ExerciseResult) -> Iterator[str]:
    """For the instructor: it includes the repairs."""
    for line in exercise.lines:
        if line.score < line.max_score:
            yield f"-{line.max_score - line.score:g}  {line.title}"
    for fault in exercise.faults:
        yield from describe_fault(fault)
        yield from (
            f"Repair (not shown to the student): {s.change}" for s in fault.slips if s.change
        )


def describe_fault(fault: Fault) -> Iterator[str]:
    """For the student."""
    for mistake in fault.mistakes:
        yield f"[{mistake.id}] {mistake.says}"
        yield f"Hint: {mistake.hint}"
    if fault.message:
        yield fault.message
    yield from fault.renames
    if fault.where and not fault.is_mended_where_it_raised:
        yield f"In {fault.where}: {fault.code}"
    for slip in (slip for slip in fault.slips if slip.advice):
        yield f"Look at {slip.place}: {slip.code}"
        yield slip.advice
    for table in fault.tables:
        if table.caption:
            yield f"{table.caption}:"
        yield from aligned([table.header, *table.rows] if table.header else table.rows)
