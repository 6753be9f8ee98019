"""Adds lines, shrunk cases and plots to the results of faulty work, and keeps them."""

from collections.abc import Iterator

import msgspec

from autograder.course.final_grade import FinalGrade
from autograder.errors import CourseError
from autograder.files import digest, digest_tree
from autograder.gradebook.book import Book, open_book
from autograder.gradebook.records import RecordKind
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.replies import Detail
from autograder.reports.losses import losses
from autograder.results import Result, Status
from autograder.workers.snapshot import Snapshot
from autograder.workers.start import Options, start_workers

_GRADINGS_IN_AN_EXPLANATION = 4
"""Roughly, by CPU time."""


class _Kept(msgspec.Struct):
    source: str
    """A digest of the recorded result, the assignment and the kit's engine."""
    result: bytes
    """MessagePack, as a plot may hold infinity. It is read only while `source` is the same."""


_EXPLAINED = RecordKind("explained", _Kept)


def explained(
    assignment: Assignment, everyone: list[FinalGrade], options: Options, warnings: list[str]
) -> Iterator[tuple[FinalGrade, Result]]:
    """Each grade with the fullest result that there is for it, as they become ready."""
    grades = {grade.student: grade for grade in everyone}
    waiting = {grade.student: grade.result for grade in everyone if grade.result}
    faulty = {student: result for student, result in waiting.items() if _is_faulty(result)}
    try:
        with open_book(assignment) as book:
            for student, result in _recall_or_run(assignment, book, faulty, options):
                if _scoring(result) == _scoring(waiting[student]):
                    del waiting[student]
                    yield grades[student], result
                else:
                    warnings.append(f"{student}'s recorded grade is out of date: grade again.")
    except CourseError as obstacle:
        warnings.append(f"The pages have no figures or shrunk cases. {obstacle}")
    yield from ((grades[student], result) for student, result in waiting.items())


def _recall_or_run(
    assignment: Assignment, book: Book, faulty: dict[str, Result], options: Options
) -> Iterator[tuple[str, Result]]:
    snapshot, kept = Snapshot.of(assignment), _EXPLAINED.read(book)
    basis = digest(snapshot.fingerprint(), digest_tree(snapshot.files))
    sources = {s: digest(basis, msgspec.json.encode(result)) for s, result in faulty.items()}
    known = {s for s in faulty if s in kept and kept[s].source == sources[s]}
    yield from ((s, msgspec.msgpack.decode(kept[s].result, type=Result)) for s in known)
    if not (new := [student for student in faulty if student not in known]):
        return
    options.require_confinement()
    # Results of format 1 have no basis, and hold no repairs.
    recorded = {student: result for student, result in faulty.items() if result.basis}
    with start_workers(assignment, options, len(new), _GRADINGS_IN_AN_EXPLANATION) as pool:
        uploads = ((student, read_upload(assignment.submitted(student))) for student in new)
        for student, done in pool.grade_each(
            uploads, detail=Detail.FEEDBACK, recorded=recorded.get
        ):
            if _scoring(done.result) == _scoring(faulty[student]):
                entry = _Kept(sources[student], msgspec.msgpack.encode(done.result))
                with book.engine.begin() as connection:
                    _EXPLAINED.write(book, connection, {student: entry})
            yield student, done.result


def _is_faulty(result: Result) -> bool:
    exercises = result.exercises.values()
    faults = (loss.fault for exercise in exercises for loss in losses(exercise))
    return result.status is Status.GRADED and not all(fault.stopped for fault in faults)


def _scoring(result: Result) -> object:
    return [(exercise.lines, exercise.mistakes) for exercise in result.exercises.values()]
