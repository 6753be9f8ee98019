"""Finds what the grader cannot settle by itself."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.marks import Marks

# The most urgent first.
_KINDS = {
    "grader-error": ("The grader failed", "Fix the cause, then run `autograder grade` again."),
    "not-graded": ("Not graded yet", "Run `autograder grade`."),
    "unreadable": ("Unreadable", "Ask for the file again, or mark it in the formgrader."),
    "notice": ("To check", "These may affect a grade."),
    "unmarked": ("Unmarked", "Mark these answers in the formgrader."),
    "repaired": ("Repaired", "These were graded. Check that the right work was found."),
    "missing": ("Nothing handed in", "They have no score, which is not a zero."),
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


def concerns(everyone: list[Marks]) -> list[Concern]:
    found: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _KINDS}
    for marks in everyone:
        for kind, reason in dict.fromkeys(_reasons(marks)):
            found[kind][reason].append(marks.student)
    return [Concern(*_KINDS[kind], dict(reasons)) for kind, reasons in found.items() if reasons]


def _reasons(marks: Marks) -> Iterator[tuple[str, str]]:
    yield from (("notice", notice) for notice in marks.notices)
    result = marks.result if marks.standing != "not-graded" else None
    if not marks.has_score:
        yield marks.standing, " ".join(result.notes if result else [])
        return
    if result and result.status == "graded":
        yield from (("repaired", note) for note in result.notes)
    if marks.standing == "unmarked":
        waiting = [
            f"{name} (changed since it was marked)" if cell.by_hand else name
            for name, cell in sorted(marks.cells.items())
            if cell.needs_person or cell.score is None
        ]
        yield "unmarked", f"{', '.join(waiting)}:"
