"""Sends nbgrader's own commands, and the formgrader's buttons, through the kit.

A converter's exporter is the one configurable part that is built before any submission is touched.
Preprocessors would be too late: by then nbgrader has followed the submission's links, and failed on
a file that nbformat cannot read. So these exporters take over their converter's loop. Its own,
which runs students' code unconfined, is never used.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader import plugins
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograder.course.finality import read_grades, refresh_grades
from autograder.course.grade_class import grade_class
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.gradebook.register_cells import register
from autograder.layout import Assignment, Course, runner_files
from autograder.reports.feedback_page import NO_PAGES, write_feedback
from autograder.reports.grades_csv import Row, grade_rows, write_csv
from autograder.reports.page_files import has_current_page, remove_pages
from autograder.text import named
from autograder.workers.start import Options


def _take_over(converter: Any, action: Callable[[Any, Assignment, list[str]], None]) -> None:
    course = Course(Path(converter.coursedir.root).resolve())

    def convert_notebooks() -> None:
        try:
            _require_same_places(converter.coursedir, course)
            names = sorted({Path(folder).name for folder in converter.assignments})
            for assignment in map(course.assignment, names):
                action(converter, assignment, _chosen_students(converter.coursedir, assignment))
        except CourseError as error:
            converter.log.error(str(error))
            raise NbGraderException(str(error)) from None

    converter.convert_notebooks = convert_notebooks


def _require_same_places(coursedir: Any, course: Course) -> None:
    steps = ("source", "release", "submitted", "autograded", "feedback")
    moved = (course.root / getattr(coursedir, f"{s}_directory") != course.folder(s) for s in steps)
    if any(moved) or coursedir.db_url != course.database_url:
        raise CourseError("Set the gradebook and the folders in nbgrader_config.py, not here.")


def _chosen_students(coursedir: Any, assignment: Assignment) -> list[str]:
    return [
        student for student in assignment.students_with_work() if _is_chosen(coursedir, student)
    ]


def _is_chosen(coursedir: Any, student: str) -> bool:
    wanted, excluded = coursedir.student_id or "*", coursedir.student_id_exclude.split(",")
    return student not in excluded and (student == wanted or fnmatchcase(student, wanted))


def _grade(converter: Any, assignment: Assignment, students: list[str]) -> None:
    run = grade_class(assignment, Options(), converter.force, students)
    for student, result in run.results.items():
        log = converter.log.info if result.status == "graded" else converter.log.warning
        score = result.status if result.score is None else f"{result.score:g}/{result.max_score:g}"
        log("%s: %s %s", student, score, " ".join(result.notes))
    for student, notices in run.notices.items():
        converter.log.warning("%s: %s", student, " ".join(notices))
    if any(result.status == "grader-error" for result in run.results.values()):
        raise CourseError("The grader failed on some submissions. The cause is given above.")


def _feedback(converter: Any, assignment: Assignment, students: list[str]) -> None:
    refresh_grades(assignment)
    pages, warnings = write_feedback(assignment, Options(), students)
    for warning in warnings:
        converter.log.warning(warning)
    if not pages:
        raise CourseError(NO_PAGES)
    converter.log.info("Wrote %d feedback page(s) for %s", len(pages), assignment.name)


class GradingExporter(NotebookExporter):
    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        _take_over(self.parent, _grade)


class FeedbackExporter(HTMLExporter):
    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        _take_over(self.parent, _feedback)


def before_generating(notebooks: list[str], **_: str) -> None:
    """Has `generate_assignment` release the self-check runner, and lets it add or remove a cell
    after submissions exist."""
    for path in map(Path, notebooks):
        # nbgrader has changed to the course's folder.
        assignment = Assignment(Course(Path.cwd()), path.parent.name)
        if assignment.suite.is_dir() and path.name == assignment.notebook_name:
            write_tree(assignment.release, runner_files())
            register(assignment, path.read_bytes(), {})


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Hands back no page that shows another grade than the student has now."""

    def copy_files(self) -> None:
        course, name = Course(Path(self.coursedir.root).resolve()), self.coursedir.assignment_id
        outdated = []
        for assignment in (Assignment(course, name),) if name in course.assignment_names() else ():
            for grade in (g for each in read_grades(assignment) for g in each.for_each_page()):
                chosen = _is_chosen(self.coursedir, grade.student)
                if chosen and not has_current_page(assignment, grade):
                    outdated += [grade.student] if remove_pages(assignment, grade.student) else []
        super().copy_files()
        if outdated:
            self.fail(
                f"The pages of {named(outdated)} were older than their grades, so they were "
                "removed rather than released. Generate the feedback again."
            )


class ExportPlugin(plugins.ExportPlugin):
    """As nbgrader's own, except that fields are quoted and work without a grade is not a 0."""

    def export(self, gradebook: Any) -> None:
        course = Course(Path(self.config.CourseDirectory.root).resolve())
        rows: list[Row] = []
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            if assignment.name in course.assignment_names():
                ours = course.assignment(assignment.name)
                rows += grade_rows(ours, refresh_grades(ours), unfinished=True)
            else:
                rows += [_plain_row(assignment, student) for student in gradebook.students]
        chosen = [
            row
            for row in rows
            if not self.student or str(row["student_id"]) in map(str, self.student)
        ]
        self.log.info("Exporting grades to %s", self.to or "grades.csv")
        write_csv(Path(self.to or "grades.csv"), chosen)


def _plain_row(assignment: Any, student: Any) -> Row:
    """For an assignment that is in the gradebook alone."""
    work = next((each for each in student.submissions if each.assignment is assignment), None)
    raw, penalty = (work.score, work.late_submission_penalty) if work else (0.0, 0.0)
    row: Row = {name: getattr(student, name) for name in ("last_name", "first_name", "email")}
    return row | {
        "assignment": assignment.name,
        "duedate": assignment.duedate,
        "timestamp": work and work.timestamp,
        "student_id": student.id,
        "raw_score": raw,
        "late_submission_penalty": penalty,
        "score": max(0.0, raw - penalty),
        "max_score": assignment.max_score,
        "status": "missing" if not work else "unmarked" if work.needs_manual_grade else "final",
    }
