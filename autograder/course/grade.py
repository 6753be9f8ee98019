"""Grades what is new or changed in `submitted/`, and records it."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.crew import Crew, Options, start_workers
from autograder.course.gradebook import Book, Stored, open_book
from autograder.course.lock import course_lock
from autograder.course.recorder import Entry, Recorder
from autograder.course.submissions import parse_timestamp
from autograder.errors import ClusterError, CourseError
from autograder.files import digest, write_atomically
from autograder.grading.messages import Outline, as_graded
from autograder.grading.package import Package
from autograder.grading.results import Result
from autograder.grading.workers import GRADE
from autograder.intake.handout import CHECK_SUFFIX
from autograder.intake.upload import TIMESTAMP, Upload, read_loose, read_upload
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


def fingerprint(package_fingerprint: str, upload: Upload) -> str:
    return digest(package_fingerprint, upload.fingerprint())


def grade_class(
    assignment: Assignment,
    options: Options,
    force: bool = False,
    only: Collection[str] | None = None,
    progress: Progress = lambda *_: None,
) -> Run:
    with course_lock(assignment.course), open_book(assignment) as book:
        stored = book.stored()
        students = [s for s in assignment.students_with_work() if only is None or s in only]
        current = Package.of(assignment).fingerprint()
        pending = [s for s in students if force or not _is_current(assignment, s, stored, current)]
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
    upload = read_upload(assignment.submitted(student))
    return has_notebook and stored[student].fingerprint == fingerprint(now, upload)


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
            key = (student, fingerprint(package, upload), upload.files.get(TIMESTAMP))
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
