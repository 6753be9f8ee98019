"""What the commands that decide on grades share. None of them runs a student's code."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from autograder.cells import check_id
from autograder.course.final_grade import FinalGrade
from autograder.course.finality import grades_in, upload_digests
from autograder.course.late.deadline import (
    Deadline,
    read_deadline,
)
from autograder.course.late.penalty import write_lateness
from autograder.course.teams.passed_over import drop_passed_over
from autograder.errors import CourseError
from autograder.gradebook.book import Book, change_book
from autograder.layout import Assignment


@dataclass
class GradeChange:
    """The deadline, and everyone's marks before and after a change."""

    deadline: Deadline
    before: dict[str, FinalGrade]
    after: dict[str, FinalGrade] = field(default_factory=dict)
    student: str = ""
    """Whom it was about, if about one student."""

    def submitter_for(self, student: str) -> str:
        """The id under which the student's grade stands, which may be a teammate's."""
        return self._submitters.get(student, student)

    def sender_for(self, assignment: Assignment, student: str) -> str | None:
        """The student if they have a folder in `submitted/`, or else whoever has their team's."""
        folders = {s: assignment.submitted(s) for s in (student, self.submitter_for(student))}
        return next((s for s, f in folders.items() if f.is_dir() and not f.is_symlink()), None)

    @cached_property
    def _submitters(self) -> dict[str, str]:
        return {m.student: grade.student for grade in self.before.values() for m in grade.members}


@contextmanager
def changing_grades(assignment: Assignment) -> Iterator[tuple[Book, GradeChange]]:
    with change_book(assignment) as book:
        uploads = upload_digests(assignment)
        before = {grade.student: grade for grade in grades_in(book, assignment, uploads)}
        change = GradeChange(read_deadline(assignment, book), before)
        yield book, change
        after = grades_in(book, assignment, uploads)
        drop_passed_over(book, assignment, after)
        write_lateness(book, assignment, after)
        change.after = {grade.student: grade for grade in after}


def read_mark(text: str, grade: FinalGrade) -> tuple[str, float]:
    """From "CELL=POINTS"."""
    name, _, number = text.partition("=")
    cell = find_cell(name, grade)
    try:
        points = float(number)
    except ValueError:
        points = math.nan
    if not 0 <= points <= (most := grade.cells[cell].max_score):
        raise CourseError(f"{text!r} needs a mark from 0 to {most:g}, as in {name}={most:g}.")
    return cell, points


def find_cell(name: str, grade: FinalGrade) -> str:
    """An exercise's name stands for its graded cell."""
    for cell in (name, check_id(name)):
        if cell in grade.cells:
            return cell
    raise CourseError(f"There is no cell {name!r}. The cells are: {', '.join(grade.cells)}.")
