"""Reads when everyone handed in from one CSV file, for an LMS whose download has no times."""

from datetime import datetime
from pathlib import Path

from autograder.course.arrival import read_receipt, write_receipt
from autograder.course.grade_change import GradeChange, changing_grades
from autograder.course.late.times import read_moment
from autograder.course.submissions import replaced_folders
from autograder.errors import CourseError
from autograder.gradebook.students import StudentIndex
from autograder.layout import Assignment
from autograder.lms.match_students import Directory
from autograder.lms.student_rows import read_student_rows

_TITLES = (
    *("time", "submitted_at", "submitted", "handed in", "timestamp"),
    *("submission date", "submission time", "date submitted"),
)


def set_hand_in_times(assignment: Assignment, path: Path) -> tuple[GradeChange, int, list[str]]:
    """Returns also how many submissions got a time, and notices. The whole
    file is read before anything changes."""
    with changing_grades(assignment) as (book, change):
        directory, index = Directory(assignment, book), StudentIndex(assignment, book)
        times, notices = dict[str, datetime](), []
        for row in read_student_rows(path, _TITLES, directory, index):
            try:
                time = read_moment(row.value, change.deadline.zone)
            except CourseError as problem:
                raise CourseError(f"Nothing was changed. {row.place}: {problem}") from None
            if row.student is None:
                notices.append(f"{row.place}: the gradebook has no student {row.label!r}.")
            elif sender := change.sender_for(assignment, row.student):
                times[sender] = max(time, times.get(sender, time))  # It may list each attempt.
            else:
                notices.append(f"{row.place}: {row.student} has no work in submitted/.")
        for sender, time in list(times.items()):
            if any(read_receipt(old).time == time for old in replaced_folders(assignment, sender)):
                notices.append(f"{sender}: the time in {path.name} is that of earlier work.")
                del times[sender]
        for sender, time in times.items():
            receipt = read_receipt(assignment.submitted(sender))
            if receipt.marked_late and change.deadline.due and time <= change.deadline.due:
                notices.append(f"{sender}: Canvas marks as late what {path.name} has on time.")
            receipt.time = time
            write_receipt(assignment.submitted(sender), receipt)
    return change, len(times), notices
