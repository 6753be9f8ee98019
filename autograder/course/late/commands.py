"""The instructor's decisions on lateness. None of them runs a student's code."""

from datetime import timedelta

from autograder.course.arrival import read_receipt, write_receipt
from autograder.course.basis import Basis
from autograder.course.grade_change import GradeChange, changing_grades, read_mark
from autograder.course.late import times
from autograder.course.late.deadline import (
    write_deadline,
    write_extensions,
)
from autograder.course.late.on_time_work import on_time_result
from autograder.course.submissions import is_student_id
from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.replaced_work import REPLACED_WORK
from autograder.gradebook.students import UnknownStudent, add_student, find_student
from autograder.layout import Assignment


def set_deadline(
    assignment: Assignment,
    due: str | None = None,
    zone: str | None = None,
    grace: str | None = None,
    percent_per_day: float | None = None,
    clear: bool = False,
) -> GradeChange:
    """What is not given stays as it is."""
    if clear and due:
        raise CourseError("Give a due date or --clear, not both.")
    if percent_per_day is not None and not 0 <= percent_per_day <= 100:
        raise CourseError("The penalty is a percentage for each late day, from 0 to 100.")
    with changing_grades(assignment) as (book, change):
        deadline, policy = change.deadline, change.deadline.policy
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
    return change


def extend(
    assignment: Assignment,
    student: str,
    by: str | None = None,
    until: str | None = None,
    new: bool = False,
) -> GradeChange:
    """Replaces the student's extension. `new` allows an id that the gradebook has not seen."""
    if (by is None) == (until is None):
        raise CourseError("Give either --by, such as --by 2d, or --until with a date and a time.")
    with changing_grades(assignment) as (book, change):
        deadline, zone = change.deadline, change.deadline.zone
        if deadline.due is None:
            raise CourseError("There is no due date to extend. Set one with `autograder deadline`.")
        if until is None:  # On the clock, so that 23:59 stays 23:59 across a change of summer time.
            end = times.as_stored(times.on_clock(deadline.due, zone) + times.read_span(by or ""))
        else:
            end = times.read_moment(until, zone)
        if end < deadline.due:
            raise CourseError(f"That is before the due date, {times.show(deadline.due, zone)}.")
        change.student = _find_or_add(assignment, book, student, new)
        deadline.extensions[change.student] = end - deadline.due
        deadline.extensions = {s: t for s, t in deadline.extensions.items() if t > timedelta()}
        write_extensions(book, deadline)
    return change


def _find_or_add(assignment: Assignment, book: Book, student: str, new: bool) -> str:
    try:
        return find_student(assignment, book, student)
    except UnknownStudent as error:
        if not (new and is_student_id(student)):
            raise CourseError(
                f"{error} Collect a roster first, or add --new if this is the id that they "
                "will submit under."
            ) from None
    add_student(book, student)
    return student


def set_hand_in_time(assignment: Assignment, student: str, when: str) -> GradeChange:
    with changing_grades(assignment) as (book, change):
        change.student = find_student(assignment, book, student)
        if not (sender := change.sender_for(assignment, change.student)):
            raise CourseError(f"{change.student} has no work in submitted/.")
        folder = assignment.submitted(sender)
        receipt = read_receipt(folder)
        receipt.time = times.read_moment(when, change.deadline.zone)
        write_receipt(folder, receipt)
    return change


def mark_on_time_work(assignment: Assignment, student: str, given: list[str]) -> GradeChange:
    """`given` holds marks such as "written-xor=1.5"."""
    with changing_grades(assignment) as (book, change):
        change.student = change.submitter_for(find_student(assignment, book, student))
        grade, replaced = (
            change.before[change.student],
            REPLACED_WORK.read(book).get(change.student),
        )
        if grade.on_time_work is None:
            raise CourseError(f"{change.student} has no on-time work that late work replaced.")
        result = replaced and on_time_result(grade.on_time_work, replaced, Basis.of(assignment))
        if not (replaced and result):
            raise CourseError("The on-time work is not graded yet. Run `autograder grade`.")
        for cell, mark in (read_mark(text, grade) for text in given):
            replaced.keep_mark(result, cell, mark)
        with book.engine.begin() as connection:
            REPLACED_WORK.write(book, connection, {change.student: replaced})
    return change
