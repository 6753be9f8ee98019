"""Grades what is new or changed in `submitted/`, and records it."""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.cells import is_check
from autograder.course.adopted_marks import is_as_autograded
from autograder.course.basis import Basis
from autograder.course.final_grade import FinalGrade
from autograder.course.finality import grades_in, upload_digests
from autograder.course.late.on_time_work import on_time_result
from autograder.course.late.penalty import write_lateness
from autograder.course.late.times import parse_timestamp
from autograder.course.teams.passed_over import drop_passed_over
from autograder.errors import CourseError, NoWorkers
from autograder.files import Files, write_atomically
from autograder.gradebook.book import Book, Stored, open_book
from autograder.gradebook.lock import course_lock
from autograder.gradebook.replaced_work import REPLACED_WORK, ReplacedWork
from autograder.gradebook.write_scores import GradedWork, Recorder
from autograder.intake.upload import TIMESTAMP, Upload, read_upload
from autograder.layout import Assignment
from autograder.replies import Outline, grader_error
from autograder.results import Result, Status
from autograder.workers.pool import Pool, Progress
from autograder.workers.start import Options, start_workers
lazy from autograder.gradebook.register_cells import register

_COMMIT_SECONDS = 1.0


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)
    """Every student's current result, whether it is new or not."""
    redone: list[str] = field(default_factory=list)
    moved: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    notices: dict[str, list[str]] = field(default_factory=dict)
    """What needs a person, for held grades and for those that this run gave."""
    settled: set[str] = field(default_factory=set)
    """Those whose result is held, but whose grade a person has decided."""


def grade_class(
    assignment: Assignment,
    options: Options,
    force: bool = False,
    only: Collection[str] | None = None,
    progress: Progress = lambda *_: None,
) -> Run:
    with course_lock(assignment.course), open_book(assignment) as book:
        basis, stored, uploads = Basis.of(assignment), book.stored(), upload_digests(assignment)
        everyone, run = grades_in(book, assignment, uploads), Run()
        chosen = {student for student in uploads if only is None or student in only}
        for grade in (grade for grade in everyone if grade.student in chosen):
            if force or _needs_grading(assignment, grade, stored.get(grade.student), basis):
                run.redone.append(grade.student)
        if run.redone:
            options.require_confinement()
            for done, entry in enumerate(_grade(assignment, book, run.redone, options), start=1):
                before = stored[entry.student].last_result if entry.student in stored else None
                moved = before and before.score != entry.result.score
                if before and moved and entry.result.status is not Status.GRADER_ERROR:
                    run.moved[entry.student] = (before.score, entry.result.score)
                progress(done, len(run.redone))
            everyone = grades_in(book, assignment, uploads)
        late = [grade for grade in everyone if grade.student in chosen and grade.on_time_work]
        if on_time := _grade_on_time_work(assignment, book, late, basis, options, force):
            everyone = grades_in(book, assignment, uploads)
        drop_passed_over(book, assignment, everyone)
        write_lateness(book, assignment, everyone)
        worth = sum(n for name, n in book.points().items() if is_check(name))
    ran = {*run.redone, *on_time}
    for grade in (grade for grade in everyone if only is None or grade.student in only):
        run.results[grade.student] = _as_reported(grade, grade.student in uploads, worth)
        if run.results[grade.student].status is Status.HELD and grade.has_score:
            run.settled.add(grade.student)
        if grade.status is Status.HELD or (grade.student in ran and grade.has_score):
            run.notices |= {grade.student: grade.notices} if grade.notices else {}
    return run


def _needs_grading(
    assignment: Assignment, grade: FinalGrade, stored: Stored | None, basis: Basis
) -> bool:
    if stored is None or grade.awaits(Status.NOT_GRADED):
        return True
    folder = assignment.autograded(grade.student)
    has_notebooks = all((folder / name).exists() for name in assignment.notebook_names)
    return not (has_notebooks and _is_reusable(stored.result, stored.fingerprint, basis))


def _is_reusable(result: Result, fingerprint: str | None, basis: Basis) -> bool:
    retry = any(exercise.hold and exercise.hold.retry for exercise in result.exercises.values())
    return fingerprint == basis.fingerprint(result.upload) and not retry


def _as_reported(grade: FinalGrade, has_work: bool, worth: float) -> Result:
    """The result of the work that is in `submitted/` now."""
    result = grade.result if has_work and grade.result else None
    if result is None or result.status is Status.MISSING:
        status = Status.UNREADABLE if grade.awaits(Status.UNREADABLE) else Status.MISSING
        result = Result(status, None, None, notes=grade.notices or ["Nothing sent."])
    if result.max_score is None:
        result.max_score = worth or None
    return result


def _grade_on_time_work(
    assignment: Assignment,
    book: Book,
    everyone: list[FinalGrade],
    basis: Basis,
    options: Options,
    force: bool,
) -> list[str]:
    """Grades on-time work that late work replaced, unless its result is known. Returns whose."""
    replaced, folders = REPLACED_WORK.read(book), {}
    for grade in everyone:
        if grade.on_time_work and grade.status is not Status.GRADER_ERROR:
            history = replaced.setdefault(grade.student, ReplacedWork())
            known = None if force else on_time_result(grade.on_time_work, history, basis)
            if not (known and _is_reusable(known, history.fingerprints[known.upload], basis)):
                folders[grade.student] = grade.on_time_work
    if folders:
        options.require_confinement()
        with start_workers(assignment, options, len(folders)) as pool:
            used = Basis(pool.snapshot)
            uploads = ((student, read_upload(folder)) for student, folder in folders.items())
            for student, graded in pool.grade_each(uploads):
                result = replace(graded.result, basis=used.digest)
                if result.status is not Status.GRADER_ERROR:
                    replaced[student].keep_result(result, used.fingerprint(result.upload))
        with book.engine.begin() as connection:
            REPLACED_WORK.write(
                book, connection, {student: replaced[student] for student in folders}
            )
    return list(folders)


def _grade(
    assignment: Assignment, book: Book, students: list[str], options: Options
) -> Iterator[GradedWork]:
    with ExitStack() as stack:
        try:
            pool = stack.enter_context(start_workers(assignment, options, len(students)))
        except NoWorkers:
            raise
        except CourseError as fault:
            _register_if_needed(assignment, book, None)
            result = grader_error(fault)
            entries: Iterator[GradedWork] = (GradedWork(s, "", None, result) for s in students)
        else:
            _register_if_needed(assignment, book, pool.outline)
            known = {student for student, stored in book.stored().items() if stored.last_result}
            entries = _entries(assignment, pool, students, known)
        recorder, batch, due = Recorder(book), [], time.monotonic() + _COMMIT_SECONDS
        for entry in entries:
            batch.append(entry)
            if time.monotonic() > due:
                recorder.record(batch)
                batch, due = [], time.monotonic() + _COMMIT_SECONDS
            yield entry
        recorder.record(batch)


def _register_if_needed(assignment: Assignment, book: Book, outline: Outline | None) -> None:
    if assignment.is_ordinary:  # Its cells come from the gradebook.
        assignment.handout_bytes()  # Raises if they are not there.
        return
    known = {cell.name: cell.max_score for cell in book.cells() if cell.type == "GradeCell"}
    if not known or (outline and known != outline.graded_cells):
        register(assignment, assignment.handout_bytes(), outline.points if outline else {})


def _entries(
    assignment: Assignment, pool: Pool, students: list[str], known: Collection[str]
) -> Iterator[GradedWork]:
    basis, as_marked = Basis(pool.snapshot), set()

    def uploads() -> Iterator[tuple[tuple[str, str, bytes | None], Upload]]:
        for student in students:
            upload = read_upload(assignment.submitted(student))
            fingerprint = basis.fingerprint(upload.fingerprint())
            if student not in known and is_as_autograded(assignment, student, upload):
                as_marked.add(student)
            yield (student, fingerprint, upload.files.get(TIMESTAMP)), upload

    for (student, fingerprint, stamp), graded in pool.grade_each(uploads(), notebook=True):
        if graded.notebooks:
            _save(assignment.autograded(student), graded.notebooks, stamp)
        when = parse_timestamp(stamp) if stamp else None
        if stamp and not when:
            graded.result.notes.append(f"{TIMESTAMP} cannot be read, so lateness is unknown.")
        result = replace(graded.result, basis=basis.digest)
        yield GradedWork(student, fingerprint, when, result, student in as_marked)


def _save(folder: Path, notebooks: Files, stamp: bytes | None) -> None:
    for name, notebook in notebooks.items():
        write_atomically(folder / name, notebook)
    if stamp and parse_timestamp(stamp):  # The formgrader compares it with the submitted one.
        write_atomically(folder / TIMESTAMP, stamp)
