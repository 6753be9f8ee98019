"""`release` and `collect`, and the commands that decide what is late."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    build_and_tell,
    find,
    progress_bar,
    say,
    say_notices,
    say_some,
)

if TYPE_CHECKING:
    from autograder.course.final_grade import FinalGrade
    from autograder.course.rulings import Ruling
    from autograder.layout import Assignment

Student = Annotated[
    str, typer.Argument(metavar="STUDENT", help="An id, a login, an email address or a full name.")
]


def release(assignment: AssignmentName) -> None:
    """Build the assignment, hand it out through nbgrader's exchange, and zip it for an LMS."""
    from autograder.lms.outbox import pack_handout

    found = find(assignment)
    build_and_tell(found)
    say(f"Wrote {pack_handout(found)}, to upload to an LMS")
    if sys.platform != "win32":  # nbgrader has no exchange there.
        from autograder.course.exchange import run_exchange

        exchange = run_exchange(found, "ReleaseAssignment", force=True)
        say(f"Released {found.name} to {exchange.dest_path}")


def collect(
    assignment: AssignmentName,
    download: Annotated[
        Path | None,
        typer.Option(
            "--zip", exists=True, dir_okay=False, help="The submissions, from Canvas or Moodle."
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="A Canvas gradebook, a Moodle grading worksheet or a class list, as CSV.",
        ),
    ] = None,
) -> None:
    """Bring new and resubmitted work into submitted/, from the exchange or an LMS download."""
    if download or roster:
        _collect_files(find(assignment), download, roster)
        return
    from autograder.course.exchange import run_exchange

    exchange = run_exchange(find(assignment), "Collect", update=True)
    say_some(exchange.problems, err=True)
    say(f"Collected {len(exchange.collected)} new or changed submission(s).")


def _collect_files(assignment: "Assignment", download: Path | None, roster: Path | None) -> None:
    from autograder.course.submissions import not_stored
    from autograder.errors import CourseError
    from autograder.lms import collect as lms

    with progress_bar("Collecting") as progress:
        done = lms.collect(assignment, download, roster, progress)
    for problem in done.problems:
        say(problem, err=True)
    if roster:
        say(f"{roster.name} lists {done.listed} student(s).")
    if done.system:
        late = f", {len(done.marked_late)} marked late" if done.marked_late else ""
        say(
            f"Collected {len(done.collected)} new or changed submission(s) from "
            f"{done.system.title()} ({len(done.unchanged)} unchanged{late})."
        )
    say(f"{len(done.added)} student(s) are new to the gradebook.")
    if done.failed:
        raise CourseError(not_stored(done.failed))


def deadline(
    assignment: AssignmentName,
    due: Annotated[
        str | None, typer.Argument(metavar="[DUE]", help='Such as "2027-03-05 23:59".')
    ] = None,
    zone: Annotated[str | None, typer.Option(help="Such as America/New_York.")] = None,
    grace: Annotated[str | None, typer.Option(help="Not yet late for this long: 15m, 2h.")] = None,
    penalty: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Of the points earned, for each late day begun."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the due date.")] = False,
) -> None:
    """Set or show the due date and the late penalty. What you leave out stays as it is."""
    from autograder.course.rulings import set_deadline
    from autograder.course.times import show

    found = find(assignment)
    ruling = set_deadline(found, due, zone, grace, penalty, clear)
    current, policy = ruling.deadline, ruling.deadline.policy
    if current.due is None:
        say(f"{found.name} has no due date.")
    else:
        say(f"{found.name} is due {show(current.due, current.zone)}.")
        minutes, late = policy.grace.total_seconds() / 60, ruling.after.values()
        say(f"Grace: {minutes:g} minute(s). Penalty: {policy.percent_per_day:g}% a late day.")
        for student, span in sorted(current.extensions.items()):
            say(f"Extension: {student}, until {show(current.due + span, current.zone)}")
        say(f"{sum(grade.days_late > 0 for grade in late)} submission(s) are late by the clock.")
    _tell_outcome(ruling)


def extend(
    assignment: AssignmentName,
    student: Student,
    by: Annotated[str | None, typer.Option(help="Such as 2d or 36h. 0 removes it.")] = None,
    until: Annotated[str | None, typer.Option(help='Such as "2027-03-08 12:00".')] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Add the student, whom the gradebook does not know yet.")
    ] = False,
) -> None:
    """Give one student more time, before or after they submit. It replaces an earlier extension."""
    from autograder.course import rulings, times

    ruling = rulings.extend(find(assignment), student, by, until, new)
    if due := ruling.deadline.due_for(ruling.student):
        say(f"For {ruling.student} it is due {times.show(due, ruling.deadline.zone)}.")
    _tell_outcome(ruling)


def handed_in(
    assignment: AssignmentName,
    student: Student,
    when: Annotated[str, typer.Argument(metavar="TIME", help='Such as "2027-03-06 09:30".')],
) -> None:
    """Say when a student's work was handed in, where the LMS does not."""
    from autograder.course.rulings import set_hand_in_time

    ruling = set_hand_in_time(find(assignment), student, when)
    say(f"{ruling.student} is {ruling.after[ruling.student].days_late} day(s) late.")
    _tell_outcome(ruling)


def mark_on_time(
    assignment: AssignmentName,
    student: Student,
    marks: Annotated[list[str], typer.Argument(metavar="CELL=POINTS...", show_default=False)],
) -> None:
    """Mark answers in on-time work that a late resubmission replaced."""
    from autograder.course.rulings import mark_on_time_work

    ruling = mark_on_time_work(find(assignment), student, marks)
    say(f"Recorded {len(marks)} mark(s) for the on-time work of {ruling.student}.")
    _tell_outcome(ruling)


def settle(
    assignment: AssignmentName,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="If left out, list what waits.")
    ] = None,
    marks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CELL=POINTS...]", help="CELL=auto removes a mark given by hand."),
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Decide alike for every student.")
    ] = False,
    scale: Annotated[
        bool, typer.Option("--scale", help="Convert marks to their question's new points.")
    ] = False,
    by_arrival: Annotated[
        bool, typer.Option("--by-arrival", help="Go by when files arrived, not by their stamp.")
    ] = False,
) -> None:
    """Decide on a held grade: give new marks, or let what is in doubt stand as it is."""
    from autograder.course import settle as settling
    from autograder.course.finality import read_grades

    found = find(assignment)
    if student and everyone:
        raise typer.BadParameter("Name a student or give --all, not both.")
    if student or everyone:
        answer = settling.Answer(marks or [], scale, by_arrival)
        _tell_outcome(settling.settle(found, student, answer))
    elif scale or by_arrival:
        raise typer.BadParameter("Name a student, or give --all.")
    else:
        waiting = [(g, doubt) for g in read_grades(found) for doubt in g.doubts if doubt.question]
        for grade, doubt in waiting:
            say(f"{grade.student}: {doubt}")
        say(f"{len({grade.student for grade, _ in waiting})} grade(s) wait for a decision.")


def _tell_outcome(ruling: "Ruling") -> None:
    moved = [
        f"Score moved: {student}: {_standing(ruling.before[student])} -> {_standing(grade)}"
        for student, grade in ruling.after.items()
        if student in ruling.before and _standing(grade) != _standing(ruling.before[student])
    ]
    say_some(moved)
    if moved:
        say("Run `feedback` and `export` again to pass the change on.")
    concerned = (grade for grade in ruling.after.values() if ruling.student in ("", grade.student))
    say_notices({grade.student: grade.notices for grade in concerned})


def _standing(grade: "FinalGrade") -> str:
    return f"{grade.score:g}" if grade.has_score else grade.status


COMMANDS: Commands = {
    "release": release,
    "collect": collect,
    "deadline": deadline,
    "extend": extend,
    "handed-in": handed_in,
    "settle": settle,
    "mark-on-time": mark_on_time,
}
