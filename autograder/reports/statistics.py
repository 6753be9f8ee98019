"""Counts a class's scores, rubric lines and faults."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import mean, median

from autograder.cells import is_check
from autograder.course.final_grade import FinalGrade
from autograder.reports.losses import attempted, losses
from autograder.results import ExerciseResult, Fault, LineScore, NamedMistake

_BANDS = 10


@dataclass
class Distribution:
    out_of: float
    scores: list[float]

    @property
    def mean(self) -> float:
        return mean(self.scores)

    @property
    def median(self) -> float:
        return median(self.scores)

    @property
    def bands(self) -> list[int]:
        """How many scores lie in each tenth of the range, and then how many are full marks."""
        counts = Counter(
            min(_BANDS, max(0, int(round(_BANDS * score / self.out_of, 6))))
            for score in self.scores
        )
        return [counts[band] for band in range(_BANDS + 1)]


@dataclass
class LineRate:
    exercise: str
    line: LineScore
    tried: int = 0
    passed: int = 0

    @property
    def rate(self) -> float:
        return self.passed / self.tried


@dataclass
class ExerciseTally:
    lines: dict[str, LineRate] = field(default_factory=dict)
    not_attempted: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Cause:
    """A named mistake or, if `mistake` is None, one repair or behaviour that has no name."""

    mistake: NamedMistake | None
    example: Fault
    students: dict[str, None] = field(default_factory=dict)
    exercises: set[str] = field(default_factory=set)
    costs: set[float] = field(default_factory=set)
    """What it cost in one exercise, wherever no other mistake shared the charge."""


def exercises_of(grade: FinalGrade) -> dict[str, ExerciseResult]:
    """Those whose result is current, and was not held."""
    exercises = grade.result.exercises if grade.result and grade.has_score else {}
    return {name: exercise for name, exercise in exercises.items() if not exercise.hold}


def distributions(everyone: list[FinalGrade]) -> dict[str, Distribution]:
    """Code has a chart of its own, since totals mean little until written answers are marked."""
    code = [
        [cell for name, cell in grade.cells.items() if is_check(name)]
        for grade in everyone
        if grade.has_score
    ]
    # Late work that cannot be read has no score of its own, though the on-time grade stands.
    code = [cells for cells in code if all(cell.score is not None for cell in cells)]
    final = [grade for grade in everyone if grade.status == "final"]
    if 2 * len(final) < len(code):
        final = []  # The first to be final are the blank ones, which need no marking.
    found = {
        "Code": Distribution(
            max((sum(cell.max_score for cell in cells) for cells in code), default=0),
            [sum(cell.score or 0 for cell in cells) for cells in code],
        ),
        "Final grades": Distribution(
            final[0].max_score if final else 0, [grade.score for grade in final]
        ),
    }
    return {title: each for title, each in found.items() if each.out_of}


def pass_rates(everyone: list[FinalGrade]) -> dict[str, ExerciseTally]:
    tallies: dict[str, ExerciseTally] = defaultdict(ExerciseTally)
    for student, name, exercise in _graded(everyone):
        if not attempted(exercise):
            tallies[name].not_attempted.append(student)
            continue
        for line in (line for line in exercise.lines if line.score >= 0):
            rate = tallies[name].lines.setdefault(line.id, LineRate(name, line))
            rate.tried += 1
            rate.passed += line.score >= line.max_score
    return dict(tallies)


def weakest_line(tallies: dict[str, ExerciseTally]) -> LineRate | None:
    failed = [rate for tally in tallies.values() for rate in tally.lines.values() if rate.rate < 1]
    return min(failed, key=lambda rate: (rate.rate, -rate.line.max_score), default=None)


def ranked_causes(everyone: list[FinalGrade]) -> list[Cause]:
    """The most widespread first, then the most costly. A student counts once for each."""
    causes: dict[str | tuple[str, str], Cause] = {}
    for student, name, exercise in _graded(everyone):
        for loss in losses(exercise):
            fault = loss.fault
            names: list[NamedMistake | None] = [*fault.mistakes] or [None]
            for mistake in names:
                key = mistake.id if mistake else (name, _repair_group(fault) or fault.behaviour)
                cause = causes.setdefault(key, Cause(mistake, fault))
                cause.students[student] = None
                cause.exercises.add(name)
                if len(names) == 1 and loss.cost:
                    cause.costs.add(loss.cost)
    return sorted(causes.values(), key=lambda c: (-len(c.students), -max(c.costs, default=0)))


def _repair_group(fault: Fault) -> str:
    return " ".join(sorted(slip.group for slip in fault.slips if slip.group))


def _graded(everyone: list[FinalGrade]) -> Iterator[tuple[str, str, ExerciseResult]]:
    for grade in everyone:
        for name, exercise in exercises_of(grade).items():
            yield grade.student, name, exercise
