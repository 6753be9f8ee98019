"""Grades what is new or changed in `submitted/`, and records it."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.crew import Crew, Options, start_workers
from autograder.course.earlier import EARLIER, Earlier
from autograder.course.gradebook import Book, Stored, open_book
from autograder.course.lock import course_lock
from autograder.course.marks import Marks, marks_in, upload_digests, write_lateness
from autograder.course.recorder import Entry, Recorder
from autograder.course.submissions import parse_timestamp
from autograder.errors import ClusterError, CourseError
from autograder.files import digest, write_atomically
from autograder.grading.messages import Outline, as_graded
from autograder.grading.package import Package
from autograder.grading.results import Result
from autograder.grading.workers import GRADE
from autograder.intake.handout import CHECK_SUFFIX
from autograder.intake.upload import TIMESTAMP, read_loose, read_upload
from autograder.layout import Assignment

Progress = Callable[[int, int], None]
"""Told how many are done, and how many there are."""

_COMMIT_SECONDS = 1.0


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)
    """Every student's current result, whether it is new or not."""
    redone: list[str] = field(default_factory=list)
    moved: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    notices: dict[str, list[str]] = field(default_factory=dict)
    """What needs a person, for the students who were graded in this run."""


def fingerprint(package_fingerprint: str, upload_fingerprint: str) -> str:
    return digest(package_fingerprint, upload_fingerprint)


def grade_class(
    assignment: Assignment,
    options: Options,
    force: bool = False,
    only: Collection[str] | None = None,
    progress: Progress = lambda *_: None,
) -> Run:
    with course_lock(assignment.course), open_book(assignment) as book:
        stored, uploads = book.stored(), upload_digests(assignment)
        current = Package.of(assignment).fingerprint()
        wanted = {s: fingerprint(current, uploads[s]) for s in uploads if only is None or s in only}
        pending = [s for s in wanted if force or not _is_current(assignment, s, stored, wanted[s])]
        run = Run({student: stored[student].result for student in stored}, pending)
        if pending:
            options.require_confinement()
            for done, entry in enumerate(_grade(assignment, book, pending, options), start=1):
                run.results[entry.student] = entry.result
                before = stored[entry.student].last_result if entry.student in stored else None
                moved = before and before.score != entry.result.score
                if before and moved and entry.result.status != "grader-error":
                    run.moved[entry.student] = (before.score, entry.result.score)
                progress(done, len(pending))
        everyone = marks_in(book, assignment, uploads)
        chosen = [marks for marks in everyone if marks.student in wanted]
        if on_time := _grade_on_time_work(assignment, book, chosen, current, options):
            everyone = marks_in(book, assignment, uploads)
        write_lateness(book, assignment, everyone)
        ran = {*pending, *on_time}
        run.notices = {m.student: m.notices for m in everyone if m.notices and m.student in ran}
        worth = sum(cell.max_score for cell in book.cells() if cell.name.endswith(CHECK_SUFFIX))
        for student in book.students():
            run.results.setdefault(student, Result("missing", None, None, notes=["Nothing sent."]))
    for result in run.results.values():
        result.max_score = result.max_score or worth or None
    run.results = {s: run.results[s] for s in sorted(run.results) if only is None or s in only}
    return run


def _is_current(assignment: Assignment, student: str, stored: dict[str, Stored], now: str) -> bool:
    if student not in stored:
        return False
    has_notebook = (assignment.autograded(student) / assignment.notebook_name).exists()
    return has_notebook and stored[student].fingerprint == now


def _grade_on_time_work(
    assignment: Assignment, book: Book, everyone: list[Marks], package: str, options: Options
) -> list[str]:
    """Grades on-time work that late work replaced, unless its result is known. Returns whose."""
    earlier, folders = EARLIER.read(book), {}
    for marks in everyone:
        if marks.on_time_work and marks.standing != "grader-error":
            sent = read_upload(marks.on_time_work).fingerprint()
            known = earlier.setdefault(marks.student, Earlier()).fingerprints
            if known.get(sent) != fingerprint(package, sent):
                folders[marks.student] = marks.on_time_work
    if folders:
        options.require_confinement()
        with start_workers(assignment, options, len(folders)) as crew:
            tasks = ((student, (read_upload(folder),)) for student, folder in folders.items())
            for student, reply in crew.workers.map(GRADE, tasks):
                result = as_graded(reply).result
                if result.status != "grader-error":
                    earlier[student].keep_result(result, fingerprint(package, result.upload))
        with book.engine.begin() as connection:
            EARLIER.write(book, connection, {student: earlier[student] for student in folders})
    return list(folders)


def _grade(
    assignment: Assignment, book: Book, students: list[str], options: Options
) -> Iterator[Entry]:
    with ExitStack() as stack:
        try:
            crew = stack.enter_context(start_workers(assignment, options, len(students)))
        except ClusterError:
            raise
        except CourseError as fault:
            _register_if_needed(assignment, book, None)
            result = as_graded(fault).result
            entries: Iterator[Entry] = (Entry(s, "", None, result) for s in students)
        else:
            _register_if_needed(assignment, book, crew.outline)
            entries = _entries(assignment, crew, students)
        recorder, batch, due = Recorder(book), [], time.monotonic() + _COMMIT_SECONDS
        for entry in entries:
            batch.append(entry)
            if time.monotonic() > due:
                recorder.record(batch)
                batch, due = [], time.monotonic() + _COMMIT_SECONDS
            yield entry
        recorder.record(batch)


def _register_if_needed(assignment: Assignment, book: Book, outline: Outline | None) -> None:
    known = {cell.name: cell.max_score for cell in book.cells() if cell.type == "GradeCell"}
    if not known or (outline and known != outline.graded_cells):
        from autograder.course.register import register

        register(assignment, assignment.handout_bytes(), outline.points if outline else {})


def _entries(assignment: Assignment, crew: Crew, students: list[str]) -> Iterator[Entry]:
    package = crew.package.fingerprint()

    def tasks() -> Iterator[tuple[tuple[str, str, bytes | None], tuple[object, ...]]]:
        for student in students:
            upload = read_upload(assignment.submitted(student))
            key = (student, fingerprint(package, upload.fingerprint()), upload.files.get(TIMESTAMP))
            yield key, (upload, False, True)

    for (student, mark, stamp), reply in crew.workers.map(GRADE, tasks()):
        graded = as_graded(reply)
        if graded.notebook:
            _save(assignment.autograded(student), assignment.notebook_name, graded.notebook, stamp)
        when = parse_timestamp(stamp) if stamp else None
        if stamp and not when:
            graded.result.notes.append(f"{TIMESTAMP} cannot be read, so lateness is unknown.")
        yield Entry(student, mark, when, graded.result)


def _save(folder: Path, name: str, notebook: bytes, stamp: bytes | None) -> None:
    write_atomically(folder / name, notebook)
    if stamp and parse_timestamp(stamp):  # The formgrader compares it with the submitted one.
        write_atomically(folder / TIMESTAMP, stamp)


def grade_files(
    assignment: Assignment, paths: list[Path], options: Options, progress: Progress
) -> list[Result]:
    """Grade loose files or folders, and record nothing."""
    options.require_confinement()
    results = {}
    with ExitStack() as stack:
        try:
            crew = stack.enter_context(start_workers(assignment, options, len(paths)))
        except CourseError as fault:
            return [as_graded(fault).result for _ in paths]
        tasks = ((number, (read_loose(path),)) for number, path in enumerate(paths))
        for number, reply in crew.workers.map(GRADE, tasks):
            results[number] = as_graded(reply).result
            progress(len(results), len(paths))
    return [results[number] for number in range(len(paths))]
