"""Writes the class report: one page that tells the instructor what to reteach."""

import os
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from autograder.course.marks import Marks, read_marks
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.layout import Assignment
from autograder.reports import tallies
from autograder.reports.attention import concerns
from autograder.reports.pages import feedback_page, render


def write_report(assignment: Assignment) -> tuple[Path, int]:
    """Returns the page, and how many students with a score have no feedback page to link to."""
    everyone = read_marks(assignment)
    if not any(marks.result or marks.has_score for marks in everyone):
        raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
    path = assignment.course.root / "reports" / f"{assignment.name}.html"
    links = _links(assignment, everyone, path.parent)
    unlinked = sum(marks.has_score and marks.student not in links for marks in everyone)
    exercises = tallies.pass_rates(everyone)
    page = render(
        "report.html",
        assignment=assignment.name,
        written_at=datetime.now().astimezone(),
        students={marks.student: marks for marks in everyone},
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


def _links(assignment: Assignment, everyone: list[Marks], folder: Path) -> dict[str, str]:
    """Relative, so that the course can be moved or copied."""
    pages = {marks.student: feedback_page(assignment, marks.student) for marks in everyone}
    return {
        student: quote(os.fsencode(os.path.relpath(page, folder).replace(os.sep, "/")))
        for student, page in pages.items()
        if page.is_file()
    }
