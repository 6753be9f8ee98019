"""Writes the class report: one page that tells the instructor what to reteach."""

import os
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from autograder.course.final_grade import FinalGrade
from autograder.course.finality import read_grades
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.layout import Assignment
from autograder.reports import statistics
from autograder.reports.html import render
from autograder.reports.needs_attention import concerns
from autograder.reports.page_files import has_current_page
from autograder.similarity.class_work import compare_class


def write_report(assignment: Assignment) -> tuple[Path, int]:
    """Returns the page, and how many students with a score have no current feedback page."""
    everyone = read_grades(assignment)
    if not any(grade.result or grade.has_score for grade in everyone):
        raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
    path = assignment.report_page
    links = _links(assignment, everyone, path.parent)
    unlinked = sum(grade.has_score and grade.student not in links for grade in everyone)
    exercises = statistics.pass_rates(everyone)
    page = render(
        "report.html",
        assignment=assignment.name,
        written_at=datetime.now().astimezone(),
        students={grade.student: grade for grade in everyone},
        links=links,
        unlinked=unlinked,
        causes=statistics.ranked_causes(everyone),
        distributions=statistics.distributions(everyone),
        exercises=exercises,
        weakest=statistics.weakest_line(exercises),
        concerns=concerns(everyone),
        comparison=compare_class(assignment, everyone),
        exercises_of=statistics.exercises_of,
    )
    write_atomically(path, page)
    return path, unlinked


def _links(assignment: Assignment, everyone: list[FinalGrade], folder: Path) -> dict[str, str]:
    """Relative, so that the course can be moved or copied."""
    current = (grade.student for grade in everyone if has_current_page(assignment, grade))
    pages = {student: assignment.feedback_page(student) for student in current}
    return {
        student: quote(os.fsencode(os.path.relpath(page, folder).replace(os.sep, "/")))
        for student, page in pages.items()
    }
