"""Compares a class's submissions with each other and with the reference."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.final_grade import FinalGrade
from autograder.intake.size_limits import Unreadable
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.results import NOT_ATTEMPTED, Status
from autograder.similarity.matches import Match, find_matches
from autograder.similarity.submissions import OrdinarySubmissions, SuiteSubmissions
from autograder.similarity.work import Marked, Topic, Work


@dataclass
class Comparison:
    works: dict[str, Work]
    reference: Work
    matches: list[Match]

    def side_by_side(self, match: Match) -> Iterator[tuple[Topic, Marked, Marked]]:
        """The lines of its closest pair, or of its one student and the reference."""
        names = match.pair or match.students
        one, other = (*(self.works[student] for student in names), self.reference)[:2]
        shared = (topic for topic in one.parts if topic.is_code and topic in other.parts)
        for topic in match.topics or shared:
            left, right = one.parts[topic], other.parts[topic]
            yield topic, left.marked(right), right.marked(left)


def compare_class(assignment: Assignment, everyone: list[FinalGrade]) -> Comparison:
    """`everyone` has each team once, so teammates are never compared."""
    submissions = (OrdinarySubmissions if assignment.is_ordinary else SuiteSubmissions)(assignment)
    works, reference = {}, submissions.reference
    with_work, known = set(assignment.students_with_work()), dict[str, Work | None]()
    for grade in (grade for grade in everyone if grade.student in with_work):
        upload = read_upload(assignment.submitted(grade.student))
        if (key := upload.fingerprint()) not in known:
            known[key] = None
            with contextlib.suppress(Unreadable):
                known[key] = submissions.read(upload)
        if work := known[key]:
            works[grade.student] = Work(work.parts, _mistakes(grade))
    return Comparison(works, reference, find_matches(works, reference))


def _mistakes(grade: FinalGrade) -> dict[str, str]:
    """A mistake that is repeated in several exercises counts once."""
    found: dict[str, str] = {}
    is_current = grade.result and not grade.awaits(Status.NOT_GRADED)
    for name, exercise in grade.result.exercises.items() if grade.result and is_current else ():
        for fault in exercise.faults if NOT_ATTEMPTED not in exercise.mistakes else ():
            found |= {mistake.id: mistake.id for mistake in fault.mistakes}
            if not fault.mistakes:
                found |= {s.group: f"`{s.change}` in {name}" for s in fault.slips if s.group}
    return found
