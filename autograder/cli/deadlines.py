"""`deadline`, `extend`, `handed-in`, `mark-on-time` and `settle`: decisions on grades."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    find,
    say,
    say_notices,
    say_some,
)
lazy from autograder.course import settle as settling
lazy from autograder.course.final_grade import FinalGrade
lazy from autograder.course.finality import read_grades
lazy from autograder.course.grade_change import GradeChange
lazy from autograder.course.late import commands, times
lazy from autograder.course.late.commands import mark_on_time_work, set_deadline, set_hand_in_time
lazy from autograder.course.late.times import show
lazy from autograder.lms.hand_in_times import set_hand_in_times

Student = Annotated[
    str, typer.Argument(metavar="STUDENT", help="An id, a login, an email address or a full name.")
]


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
    found = find(assignment)
    change = set_deadline(found, due, zone, grace, penalty, clear)
    current, policy = change.deadline, change.deadline.policy
    if current.due is None:
        say(f"{found.name} has no due date.")
    else:
        say(f"{found.name} is due {show(current.due, current.zone)}.")
        minutes, late = policy.grace.total_seconds() / 60, change.after.values()
        say(f"Grace: {minutes:g} minute(s). Penalty: {policy.percent_per_day:g}% a late day.")
        for student, span in sorted(current.extensions.items()):
            say(f"Extension: {student}, until {show(current.due + span, current.zone)}")
        say(f"{sum(grade.days_late > 0 for grade in late)} submission(s) are late by the clock.")
    tell_outcome(change)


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
    change = commands.extend(find(assignment), student, by, until, new)
    if due := change.deadline.due_for(change.student):
        say(f"For {change.student} it is due {times.show(due, change.deadline.zone)}.")
    tell_outcome(change)


def handed_in(
    assignment: AssignmentName,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="An id, an email address or a name.")
    ] = None,
    when: Annotated[
        str | None, typer.Argument(metavar="[TIME]", help='Such as "2027-03-06 09:30".')
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--from", exists=True, dir_okay=False, help="A CSV file of students and their times."
        ),
    ] = None,
) -> None:
    """Say when work was handed in, where the LMS does not: for one student, or from a file."""
    if file and not student:
        change, count, notices = set_hand_in_times(find(assignment), file)
        say_some(notices, err=True)
        say(f"Gave {count} submission(s) a time.")
    elif student and when and not file:
        change = set_hand_in_time(find(assignment), student, when)
        say(f"{change.student} is {_by_id(change.after)[change.student].days_late} day(s) late.")
    else:
        raise typer.BadParameter("Give a student and a time, or else --from FILE.")
    tell_outcome(change)


def mark_on_time(
    assignment: AssignmentName,
    student: Student,
    marks: Annotated[list[str], typer.Argument(metavar="CELL=POINTS...", show_default=False)],
) -> None:
    """Mark answers in on-time work that a late resubmission replaced."""
    change = mark_on_time_work(find(assignment), student, marks)
    say(f"Recorded {len(marks)} mark(s) for the on-time work of {change.student}.")
    tell_outcome(change)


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
    found = find(assignment)
    if student and everyone:
        raise typer.BadParameter("Name a student or give --all, not both.")
    if student or everyone:
        answer = settling.Answer(marks or [], scale, by_arrival)
        tell_outcome(settling.settle(found, student, answer))
    elif scale or by_arrival:
        raise typer.BadParameter("Name a student, or give --all.")
    else:
        waiting = [(g, doubt) for g in read_grades(found) for doubt in g.doubts if doubt.question]
        for grade, doubt in waiting:
            say(f"{grade.student}: {doubt}")
        say(f"{len({grade.student for grade, _ in waiting})} grade(s) wait for a decision.")


def tell_outcome(change: GradeChange) -> None:
    before, after = _by_id(change.before), _by_id(change.after)
    moved = [
        f"Score moved: {student}: {_standing(before[student])} -> {_standing(grade)}"
        for student, grade in after.items()
        if student in before and _standing(grade) != _standing(before[student])
    ]
    say_some(moved)
    if moved:
        say("Run `feedback` and `export` again to pass the change on.")
    concerned = (grade for grade in after.values() if change.student in ("", grade.student))
    say_notices({grade.student: grade.notices for grade in concerned})


def _by_id(grades: dict[str, FinalGrade]) -> dict[str, FinalGrade]:
    """With a team's grade for each member."""
    return {each.student: each for grade in grades.values() for each in grade.for_each_page()}


def _standing(grade: FinalGrade) -> str:
    return f"{grade.score:g}" if grade.has_score else grade.status


COMMANDS: Commands = {
    "deadline": deadline,
    "extend": extend,
    "handed-in": handed_in,
    "mark-on-time": mark_on_time,
    "settle": settle,
}
