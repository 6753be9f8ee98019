"""The instructor's decisions on lateness. None of them runs a student's code."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from autograder.course import times
from autograder.course.basis import Basis
from autograder.course.deadline import Deadline, read_deadline, write_deadline, write_extensions
from autograder.course.earlier import EARLIER
from autograder.course.final_grade import FinalGrade
from autograder.course.finality import grades_in, upload_digests
from autograder.course.gradebook import Book, change_book
from autograder.course.lateness import on_time_result, write_lateness
from autograder.course.receipt import read_receipt, write_receipt
from autograder.course.students import UnknownStudent, find_student
from autograder.course.submissions import is_student_id
from autograder.errors import CourseError
from autograder.intake.handout import CHECK_SUFFIX
from autograder.layout import Assignment


@dataclass
class Ruling:
    """The deadline, and everyone's marks before and after a change."""

    deadline: Deadline
    before: dict[str, FinalGrade]
    after: dict[str, FinalGrade] = field(default_factory=dict)
    student: str = ""
    """Whom it was about, if about one student."""


@contextmanager
def ruling_on(assignment: Assignment) -> Iterator[tuple[Book, Ruling]]:
    with change_book(assignment) as book:
        uploads = upload_digests(assignment)
        before = {grade.student: grade for grade in grades_in(book, assignment, uploads)}
        ruling = Ruling(read_deadline(assignment, book), before)
        yield book, ruling
        after = grades_in(book, assignment, uploads)
        write_lateness(book, assignment, after)
        ruling.after = {grade.student: grade for grade in after}


def set_deadline(
    assignment: Assignment,
    due: str | None = None,
    zone: str | None = None,
    grace: str | None = None,
    percent_per_day: float | None = None,
    clear: bool = False,
) -> Ruling:
    """What is not given stays as it is."""
    if clear and due:
        raise CourseError("Give a due date or --clear, not both.")
    if percent_per_day is not None and not 0 <= percent_per_day <= 100:
        raise CourseError("The penalty is a percentage for each late day, from 0 to 100.")
    with ruling_on(assignment) as (book, ruling):
        deadline, policy = ruling.deadline, ruling.deadline.policy
        if zone is not None:
            policy.zone = times.find_zone(zone).key
        if grace is not None:
            policy.grace = times.read_span(grace)
        if percent_per_day is not None:
            policy.percent_per_day = percent_per_day
        if due is not None or clear:
            deadline.due = None if due is None else times.read_moment(due, deadline.zone)
        if clear or any(each is not None for each in (due, zone, grace, percent_per_day)):
            write_deadline(book, deadline)
    return ruling


def extend(
    assignment: Assignment,
    student: str,
    by: str | None = None,
    until: str | None = None,
    new: bool = False,
) -> Ruling:
    """Replaces the student's extension. `new` allows an id that the gradebook has not seen."""
    if (by is None) == (until is None):
        raise CourseError("Give either --by, such as --by 2d, or --until with a date and a time.")
    with ruling_on(assignment) as (book, ruling):
        deadline, zone = ruling.deadline, ruling.deadline.zone
        if deadline.due is None:
            raise CourseError("There is no due date to extend. Set one with `autograder deadline`.")
        if until is None:  # On the clock, so that 23:59 stays 23:59 across a change of summer time.
            end = times.as_stored(times.on_clock(deadline.due, zone) + times.read_span(by or ""))
        else:
            end = times.read_moment(until, zone)
        if end < deadline.due:
            raise CourseError(f"That is before the due date, {times.show(deadline.due, zone)}.")
        ruling.student = _find_or_add(assignment, book, student, new)
        deadline.extensions[ruling.student] = end - deadline.due
        deadline.extensions = {s: t for s, t in deadline.extensions.items() if t > timedelta()}
        write_extensions(book, deadline)
    return ruling


def _find_or_add(assignment: Assignment, book: Book, student: str, new: bool) -> str:
    try:
        return find_student(assignment, book, student)
    except UnknownStudent as error:
        if not (new and is_student_id(student)):
            raise CourseError(
                f"{error} Collect a roster first, or add --new if this is the id that they "
                "will submit under."
            ) from None
    table = book.table("student")
    with book.engine.begin() as connection:
        connection.execute(table.insert(), {"id": student})
    return student


def set_hand_in_time(assignment: Assignment, student: str, when: str) -> Ruling:
    with ruling_on(assignment) as (book, ruling):
        ruling.student = find_student(assignment, book, student)
        folder = assignment.submitted(ruling.student)
        if folder.is_symlink() or not folder.is_dir():
            raise CourseError(f"{ruling.student} has no work in submitted/.")
        receipt = read_receipt(folder)
        receipt.time = times.read_moment(when, ruling.deadline.zone)
        write_receipt(folder, receipt)
    return ruling


def mark_on_time_work(assignment: Assignment, student: str, given: list[str]) -> Ruling:
    """`given` holds marks such as "written-xor=1.5"."""
    with ruling_on(assignment) as (book, ruling):
        ruling.student = find_student(assignment, book, student)
        grade, earlier = ruling.before[ruling.student], EARLIER.read(book).get(ruling.student)
        if grade.on_time_work is None:
            raise CourseError(f"{ruling.student} has no on-time work that late work replaced.")
        result = earlier and on_time_result(grade.on_time_work, earlier, Basis.of(assignment))
        if not (earlier and result):
            raise CourseError("The on-time work is not graded yet. Run `autograder grade`.")
        for cell, mark in (read_mark(text, grade) for text in given):
            earlier.keep_mark(result, cell, mark)
        with book.engine.begin() as connection:
            EARLIER.write(book, connection, {ruling.student: earlier})
    return ruling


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
    for cell in (name, name + CHECK_SUFFIX):
        if cell in grade.cells:
            return cell
    raise CourseError(f"There is no cell {name!r}. The cells are: {', '.join(grade.cells)}.")
