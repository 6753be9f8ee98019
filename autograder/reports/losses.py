"""What each fault cost, for both the feedback page and the class report."""

from typing import NamedTuple

from autograder.results import NOT_ATTEMPTED, ExerciseResult, Fault, LineScore


class Loss(NamedTuple):
    fault: Fault
    lines: list[LineScore]
    """A line that several faults fail belongs to the first, so that the costs add up."""

    @property
    def cost(self) -> float:
        return round(sum(line.max_score - line.score for line in self.lines), 6)


def attempted(exercise: ExerciseResult) -> bool:
    return NOT_ATTEMPTED not in exercise.mistakes


def losses(exercise: ExerciseResult) -> list[Loss]:
    """None for an exercise that was not attempted: it holds no mistake to learn from."""
    unclaimed = {line.id: line for line in exercise.lines}
    return [
        Loss(fault, [unclaimed.pop(line) for line in fault.lines if line in unclaimed])
        for fault in exercise.faults
        if attempted(exercise)
    ]
