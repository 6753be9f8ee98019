"""Finds what the grader cannot settle by itself."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.cells import check_id
from autograder.course.final_grade import FinalGrade
from autograder.reports.losses import losses
from autograder.reports.statistics import exercises_of
from autograder.results import Status

_LARGE_SHARE = 0.2
# The most urgent first.
_KINDS = {
    Status.GRADER_ERROR: ("The grader failed", "These have no score."),
    Status.NOT_GRADED: ("Not graded yet", "These have no score."),
    Status.HELD: ("Held", "These have no score until you decide."),
    Status.UNREADABLE: ("Unreadable", "These have no score."),
    Status.LATE_UNDECIDED: ("Lateness", "These scores may still change."),
    "unexplained": (
        "Unexplained",
        "No name and no repair accounts for a large loss. Look at the code.",
    ),
    "remark": ("To check", "These may affect a grade."),
    Status.UNMARKED: ("Unmarked", "Mark these answers with `autograder mark`."),
    "repaired": ("Repaired", "These were graded. Check that the right work was found."),
    Status.MISSING: ("Nothing handed in", "They have no score, which is not a zero."),
}


@dataclass
class Concern:
    title: str
    advice: str
    reasons: dict[str, list[str]]
    """The students to whom each sentence applies."""

    @property
    def students(self) -> set[str]:
        return {student for students in self.reasons.values() for student in students}


def concerns(everyone: list[FinalGrade]) -> list[Concern]:
    found: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _KINDS}
    for grade in everyone:
        for kind, reason in dict.fromkeys(_reasons(grade)):
            found[kind][reason].append(grade.student)
    return [Concern(*_KINDS[kind], dict(reasons)) for kind, reasons in found.items() if reasons]


def _reasons(grade: FinalGrade) -> Iterator[tuple[str, str]]:
    for doubt in grade.doubts:
        yield doubt.status, str(doubt) if doubt.is_notice else doubt.reason
    yield from (("remark", remark) for remark in grade.remarks)
    yield from (("unexplained", f"In {name}:") for name in unexplained(grade))
    if grade.has_score and grade.result and grade.result.status is Status.GRADED:
        yield from (("repaired", note) for note in grade.result.notes)


def unexplained(grade: FinalGrade) -> Iterator[str]:
    """The exercises with a large loss that neither the grader nor a person has accounted for."""
    for name, exercise in exercises_of(grade).items():
        lost = sum(loss.cost for loss in losses(exercise) if loss.fault.is_unexplained)
        if lost > _LARGE_SHARE * exercise.max_score and not grade.cells[check_id(name)].by_hand:
            yield name
