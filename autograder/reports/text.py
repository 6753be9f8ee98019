"""Results as plain text."""

from collections.abc import Iterator

from autograder.results import ExerciseResult, Fault
from autograder.text import aligned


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
        yield from aligned([table.header, *table.rows] if table.header else table.rows)
