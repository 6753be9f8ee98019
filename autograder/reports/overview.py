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
from autograder.reports import tallies
from autograder.reports.attention import concerns
from autograder.reports.page_files import feedback_page, has_current_page
from autograder.reports.pages import render


def write_report(assignment: Assignment) -> tuple[Path, int]:
    """Returns the page, and how many students with a score have no current feedback page."""
    everyone = read_grades(assignment)
    if not any(grade.result or grade.has_score for grade in everyone):
        raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
    path = assignment.course.root / "reports" / f"{assignment.name}.html"
    links = _links(assignment, everyone, path.parent)
    unlinked = sum(grade.has_score and grade.student not in links for grade in everyone)
    exercises = tallies.pass_rates(everyone)
    page = render(
        "report.html",
        assignment=assignment.name,
        written_at=datetime.now().astimezone(),
        students={grade.student: grade for grade in everyone},
        links=links,
        unlinked=unlinked,
        causes=tallies.ranked_causes(everyone),
        distributions=tallies.distributions(everyone),
        exercises=exercises,
        weakest=tallies.weakest_line(exercises),
        concerns=concerns(everyone),
        exercises_of=tallies.exercises_of,
    )
    write_atomically(path, page)
    return path, unlinked


def _links(assignment: Assignment, everyone: list[FinalGrade], folder: Path) -> dict[str, str]:
    """Relative, so that the course can be moved or copied."""
    current = (grade.student for grade in everyone if has_current_page(assignment, grade))
    pages = {student: feedback_page(assignment, student) for student in current}
    return {
        student: quote(os.fsencode(os.path.relpath(page, folder).replace(os.sep, "/")))
        for student, page in pages.items()
    }
