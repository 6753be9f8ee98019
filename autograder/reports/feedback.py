"""Writes each student's feedback page, where nbgrader's `release_feedback` looks for it."""

import json
import secrets
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from autograder.course.crew import Options, start_workers
from autograder.course.grade import Progress
from autograder.course.lock import course_lock
from autograder.course.marks import Marks, read_marks
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.grading.marked_notebook import unescaped
from autograder.grading.messages import as_graded
from autograder.grading.results import NOT_ATTEMPTED, Result
from autograder.grading.workers import GRADE
from autograder.intake.handout import CHECK_SUFFIX
from autograder.intake.notebook import text_of
from autograder.intake.upload import SECRET, TIMESTAMP, read_upload
from autograder.layout import Assignment
from autograder.reports.figures import data_url
from autograder.reports.pages import TEMPLATES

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
                (assignment.feedback(marks.student) / f"{assignment.name}.html").unlink(
                    missing_ok=True
                )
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
    faults = [fault for exercise in result.exercises.values() for fault in exercise.faults]
    unwritten = [[named.id for named in fault.mistakes] == [NOT_ATTEMPTED] for fault in faults]
    return any(not (fault.stopped or blank) for fault, blank in zip(faults, unwritten, strict=True))


def _verdict(result: Result) -> object:
    return [(exercise.lines, exercise.mistakes) for exercise in result.exercises.values()]


def _write_page(assignment: Assignment, marks: Marks, result: Result) -> Path:
    folder, submitted = assignment.feedback(marks.student), assignment.submitted(marks.student)
    page = TEMPLATES.get_template("feedback.html").render(
        assignment=assignment.name,
        marks=marks,
        result=result,
        check_suffix=CHECK_SUFFIX,
        figure=data_url,
        **_answers(assignment.autograded(marks.student) / assignment.notebook_name),
    )
    # `fetch_feedback` asks for the page by the name that the student gave their notebook.
    renamed = [] if (submitted / assignment.notebook_name).exists() else submitted.glob("*.ipynb")
    for stem in (assignment.name, *(path.stem for path in renamed)):
        write_atomically(folder / f"{stem}.html", page.encode())
    # `release_feedback` needs both files, and work from an LMS has neither.
    for name, stand_in in ((TIMESTAMP, ""), (SECRET, secrets.token_hex(16))):
        sent = read_upload(submitted / name).files.get(name, b"")
        write_atomically(folder / name, sent if sent and sent.isascii() else stand_in.encode())
    return folder / f"{assignment.name}.html"


def _answers(marked_notebook: Path) -> dict[str, Any]:
    """The student's code by exercise, and each written answer with its question."""
    code, written, question = {}, [], ""
    cells = json.loads(marked_notebook.read_bytes())["cells"] if marked_notebook.exists() else []
    for cell in cells:
        marks, source = cell["metadata"].get("nbgrader", {}), text_of(cell["source"])
        if marks.get("solution") and marks.get("grade"):
            written.append(
                {"id": marks["grade_id"], "question": question, "text": unescaped(source)}
            )
        elif marks.get("solution"):
            code[marks["grade_id"]] = source
        question = source.strip().rpartition("\n")[2].replace("**", "").strip("#> ")
    return {"code": code, "written": written}
