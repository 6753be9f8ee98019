"""Runs the checks in order, and leaves out those that an earlier fault would only repeat."""

from collections.abc import Iterator

from autograder.doctor.course import check_assignments, check_exchange, check_settings
from autograder.doctor.finding import Finding
from autograder.doctor.machine import check_machine
from autograder.errors import CourseError, NoCourse
from autograder.layout import Course


def check_all(more_modules: list[str]) -> Iterator[Finding]:
    course = None
    try:
        found = Course.here()
    except NoCourse:
        yield Finding("Course", "None here, so only the machine is checked.")
    except CourseError as fault:
        yield Finding("Settings", str(fault), is_fault=True)
        return
    else:
        yield (verdict := check_settings(found))
        if verdict.is_fault:  # The settings say which image and which libraries to try.
            return
        yield from check_exchange(course := found)
    can_grade = True
    for finding in check_machine(course, more_modules):
        can_grade &= not finding.is_fault
        yield finding
    if course and can_grade:
        yield from check_assignments(course)
