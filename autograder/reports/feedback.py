"""Writes each student's feedback page, where nbgrader's `release_feedback` looks for it."""

import secrets
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.course.crew import Options, start_workers
from autograder.course.grade import Progress
from autograder.course.lock import course_lock
from autograder.course.marks import CellMark, Marks, read_marks
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.grading.messages import as_graded
from autograder.grading.results import Result
from autograder.grading.workers import GRADE
from autograder.intake.handout import CHECK_SUFFIX
from autograder.intake.upload import SECRET, TIMESTAMP, read_upload
from autograder.layout import Assignment
from autograder.reports.figures import data_url
from autograder.reports.losses import attempted, losses
from autograder.reports.own_work import OwnWork, read_own_work
from autograder.reports.pages import feedback_page, render

_NO_PAGE = {
    "not-graded": "their latest work is not graded yet",
    "grader-error": "the grader failed on their work",
}


def write_feedback(
    assignment: Assignment,
    options: Options,
    only: Collection[str] | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[dict[str, Path], list[str]]:
    """Returns each student's page, and warnings for the instructor."""
    pages, warnings = {}, []
    with course_lock(assignment.course):
        ready = []
        for marks in read_marks(assignment):
            if only is not None and marks.student not in only:
                continue
            if marks.standing in _NO_PAGE:
                warnings.append(f"No page for {marks.student}: {_NO_PAGE[marks.standing]}.")
                feedback_page(assignment, marks.student).unlink(missing_ok=True)
            elif marks.result:
                ready.append(marks)
        if not ready and not warnings:
            raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
        for marks, result in _explained(assignment, ready, options, warnings):
            pages[marks.student] = _write_page(assignment, marks, result)
            progress(len(pages), len(ready))
    return pages, warnings


def _explained(
    assignment: Assignment, everyone: list[Marks], options: Options, warnings: list[str]
) -> Iterator[tuple[Marks, Result]]:
    """Faulty work runs once more, to shrink its failing cases and to draw them."""
    stored = {marks.student: (marks, marks.result) for marks in everyone if marks.result}
    faulty = [student for student, (_, result) in stored.items() if _worth_explaining(result)]
    if faulty:
        try:
            options.require_confinement()
            with start_workers(assignment, options, len(faulty)) as crew:
                tasks = ((s, (read_upload(assignment.submitted(s)), True)) for s in faulty)
                for student, reply in crew.workers.map(GRADE, tasks):
                    (marks, result), fresh = stored.pop(student), as_graded(reply).result
                    if _verdict(fresh) != _verdict(result):
                        warnings.append(f"{student}'s recorded grade is out of date: grade again.")
                    yield marks, fresh if _verdict(fresh) == _verdict(result) else result
        except CourseError as obstacle:
            warnings.append(f"The pages have no figures or shrunk cases. {obstacle}")
    yield from stored.values()


def _worth_explaining(result: Result) -> bool:
    exercises = result.exercises.values()
    return any(not loss.fault.stopped for exercise in exercises for loss in losses(exercise))


def _verdict(result: Result) -> object:
    return [(exercise.lines, exercise.mistakes) for exercise in result.exercises.values()]


def _write_page(assignment: Assignment, marks: Marks, result: Result) -> Path:
    folder, submitted = assignment.feedback(marks.student), assignment.submitted(marks.student)
    work = read_own_work(assignment.autograded(marks.student) / assignment.notebook_name)
    page = render(
        "feedback.html",
        assignment=assignment.name,
        marks=marks,
        result=result,
        work=work,
        losses={name: losses(exercise) for name, exercise in result.exercises.items()},
        by_hand=_by_hand(marks, result, work),
        attempted=attempted,
        figure=data_url,
    )
    # `fetch_feedback` asks for the page by the name that the student gave their notebook.
    renamed = [] if (submitted / assignment.notebook_name).exists() else submitted.glob("*.ipynb")
    for stem in (assignment.name, *(path.stem for path in renamed)):
        write_atomically(folder / f"{stem}.html", page)
    # `release_feedback` needs both files, and work from an LMS has neither.
    for name, stand_in in ((TIMESTAMP, ""), (SECRET, secrets.token_hex(16))):
        sent = read_upload(submitted / name).files.get(name, b"")
        write_atomically(folder / name, sent if sent and sent.isascii() else stand_in.encode())
    return feedback_page(assignment, marks.student)


def _by_hand(marks: Marks, result: Result, work: OwnWork) -> dict[str, CellMark]:
    """The marks that no exercise's rubric accounts for, with the questions in their order."""
    automatic = {name + CHECK_SUFFIX for name in result.exercises}
    names = [name for name in (*work.written, *sorted(marks.cells)) if name not in automatic]
    cells = {name: marks.cells[name] for name in names if marks.has_score and name in marks.cells}
    is_read = result.status == "graded"
    return {name: cell for name, cell in cells.items() if is_read or cell.score is not None}
