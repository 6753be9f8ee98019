"""What the deadline does to a grade: the penalty, and doubts about the time."""

from pathlib import Path

from autograder.course.arrival import Receipt
from autograder.course.final_grade import Doubt, FinalGrade, Question
from autograder.course.late import times
from autograder.course.late.deadline import Arrival, Deadline, read_deadline, write_extensions
from autograder.gradebook.book import Book
from autograder.layout import Assignment
from autograder.results import Status


def apply_deadline(
    grade: FinalGrade,
    assignment: Assignment,
    deadline: Deadline,
    receipt: Receipt,
    earlier_teammates: list[str],
) -> None:
    student, folder = grade.student, assignment.submitted(grade.student)
    arrival = deadline.arrival(student, folder, receipt, grade.timestamp)
    grade.timestamp, grade.days_late = arrival.time, arrival.days_late
    grade.penalty = deadline.penalty(grade.raw_score, arrival.days_late)
    grade.on_time_work = deadline.on_time_work(assignment, student, arrival, earlier_teammates)
    if grade.status is Status.MISSING:
        return
    if arrival.is_backdated:
        _raise_doubt(grade, deadline, early_timestamp(assignment, folder, arrival, deadline))
    elif arrival.time is None and (arrival.late or (arrival.late is None and deadline.charges)):
        _raise_doubt(grade, deadline, _unknown_time(arrival))


def _raise_doubt(grade: FinalGrade, deadline: Deadline, doubt: Doubt) -> None:
    """Without a penalty, lateness cannot change the score."""
    if deadline.charges:
        grade.doubts.append(doubt)
    else:
        grade.remarks.append(str(doubt))


def _unknown_time(arrival: Arrival) -> Doubt:
    cause, remedy = "It is not known when this was handed in", "`autograder handed-in`"
    if arrival.late:
        cause = "Canvas marks this as late but gives no time"
    elif arrival.receipt.listed:
        cause, remedy = "Moodle's time for this has no zone", "`autograder deadline --zone`"
    elif arrival.receipt.system == "moodle":
        remedy = f"`autograder collect --roster WORKSHEET` or {remedy}"
    reason = f"{cause}, so no penalty is applied."
    return Doubt(Status.LATE_UNDECIDED, reason, f"Give it with {remedy}.")


def early_timestamp(
    assignment: Assignment, folder: Path, arrival: Arrival, deadline: Deadline
) -> Doubt:
    assert arrival.time and arrival.receipt.arrived
    stamp, arrived = (times.show(t, deadline.zone) for t in (arrival.time, arrival.receipt.arrived))
    return Doubt(
        Status.LATE_UNDECIDED,
        f"The work in {assignment.course.shown(folder)} is stamped {stamp}, but its files reached "
        f"the exchange {arrived}.",
        "Believe the stamp with `autograder settle`, or the arrival with `settle --by-arrival`.",
        Question.EARLY_TIMESTAMP,
        str(folder),
    )


def write_lateness(book: Book, assignment: Assignment, everyone: list[FinalGrade]) -> None:
    """Copies times, extensions and penalties to where nbgrader and the formgrader read them."""
    write_extensions(book, read_deadline(assignment, book))
    submissions, stamps, penalties = book.submissions(), [], []
    for grade in everyone:
        row = submissions.get(grade.student)
        if row is None or grade.status in (Status.NOT_GRADED, Status.GRADER_ERROR):
            continue
        if row.timestamp != grade.timestamp:
            stamps.append({"key": row.id, "timestamp": grade.timestamp})
        if (row.penalty or 0.0) != grade.penalty:
            penalties.append({"key": row.page_id, "late_submission_penalty": grade.penalty})
    if stamps or penalties:
        with book.engine.begin() as connection:
            book.update(connection, "submitted_assignment", stamps)
            book.update(connection, "submitted_notebook", penalties)
