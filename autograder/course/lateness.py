"""What the deadline does to a grade: the penalty, the floor that on-time work sets, and doubts."""

from pathlib import Path

from autograder.course import times
from autograder.course.basis import Basis
from autograder.course.deadline import Arrival, Deadline, read_deadline, write_extensions
from autograder.course.earlier import Earlier, answer_digest
from autograder.course.final_grade import Doubt, FinalGrade, Question
from autograder.course.gradebook import Book
from autograder.course.receipt import Receipt, read_receipt
from autograder.grading.results import Result, Status
from autograder.intake.upload import read_upload
from autograder.layout import Assignment


def apply_deadline(
    grade: FinalGrade, assignment: Assignment, deadline: Deadline, receipt: Receipt
) -> None:
    student, folder = grade.student, assignment.submitted(grade.student)
    arrival = deadline.arrival(student, folder, receipt, grade.timestamp)
    grade.timestamp, grade.days_late = arrival.time, arrival.days_late
    grade.penalty = deadline.penalty(grade.raw_score, arrival.days_late)
    grade.on_time_work = deadline.on_time_work(assignment, student, arrival)
    if grade.status is Status.MISSING:
        return
    if arrival.is_backdated:
        _raise_doubt(grade, deadline, _early_timestamp(assignment, folder, arrival, deadline))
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


def _early_timestamp(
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


def on_time_result(folder: Path, history: Earlier, basis: Basis) -> Result | None:
    """None unless the work in `folder` has a result from the present suite and settings."""
    sent = read_upload(folder).fingerprint()
    result = history.results.get(sent)
    return result if result and basis.gave(result, history.fingerprints.get(sent)) else None


def protect_on_time_grade(
    grade: FinalGrade, assignment: Assignment, deadline: Deadline, history: Earlier, basis: Basis
) -> None:
    """The student gets the better of the late work, less its penalty, and the on-time work."""
    folder, latest = grade.on_time_work, grade.result
    assert folder and latest
    where, result = assignment.course.shown(folder), on_time_result(folder, history, basis)
    if result is None:
        reason = f"The on-time work in {where} is not graded."
        grade.doubts.append(Doubt(Status.LATE_UNDECIDED, reason, "Run `autograder grade`."))
        return
    history.keep_marks(latest, grade.cells)
    scores = {name: history.score(result, name) for name in grade.cells}
    if not result.exercises and all(score is None for score in scores.values()):
        grade.remarks.append(f"Late work replaced the work in {where}, which is {result.status}.")
        return
    earned = round(sum(score or 0.0 for score in scores.values()), 6)
    # An answer that did not change gets its mark in the formgrader, with the late work.
    unmarked = [
        name
        for name, cell in grade.cells.items()
        if scores[name] is None
        and not (cell.needs_person and answer_digest(result, name) == answer_digest(latest, name))
    ]
    at_best = earned + sum(grade.cells[name].max_score for name in unmarked)
    ungradable = [d for d in grade.doubts if d.status in (Status.UNREADABLE, Status.MISSING)]
    if ungradable:  # Marks that are left in its cells were given to the work that it replaced.
        grade.doubts = [doubt for doubt in grade.doubts if doubt not in ungradable]
        grade.penalty = grade.raw_score
    late_score = grade.score
    grade.on_time_score = earned
    grade.penalty = round(max(0.0, grade.raw_score - grade.score), 6)

    arrival = deadline.arrival(grade.student, folder, read_receipt(folder))
    if arrival.is_backdated and at_best > late_score:
        grade.doubts.append(_early_timestamp(assignment, folder, arrival, deadline))
    if unmarked and at_best > grade.score:
        reason = f"The on-time work in {where} could earn up to {at_best:g}."
        remedy = f"Mark its {', '.join(unmarked)} with `autograder mark-on-time`."
        grade.doubts.append(Doubt(Status.LATE_UNDECIDED, reason, remedy))
    if not grade.has_score:
        return
    if ungradable or earned > late_score:
        outcome = "cannot be graded" if ungradable else f"would get {late_score:g}"
        grade.remarks.append(
            f"The late resubmission {outcome}, so the {earned:g} earned on time stand ({where})."
        )
    elif not grade.awaits(Status.LATE_UNDECIDED):
        grade.remarks.append(f"The late resubmission counts. The on-time work earned {earned:g}.")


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
