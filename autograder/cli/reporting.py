"""`feedback` and `export`."""

from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    Jobs,
    Unconfined,
    find,
    progress_bar,
    say,
)
from autograder.cli.handing import say_some

_NAMED = 10
_REMEDIES = {
    "missing": "Nothing was handed in; --missing-zero gives a 0.",
    "unmarked": "Mark the written answers in the formgrader, or add --unfinished.",
    "unreadable": "Repair the files and grade again, or mark the work by hand.",
    "not-graded": "Run `autograder grade`.",
    "grader-error": "Run `autograder grade` for the cause.",
    "late-undecided": "See their notices, or add --unfinished.",
}


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"


def feedback(
    assignment: AssignmentName,
    release: Annotated[
        bool, typer.Option("--release", help="Also hand the pages back through the exchange.")
    ] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Write each student's feedback page into feedback/, and zip the pages for an LMS."""
    from autograder.course.crew import Options
    from autograder.course.marks import settle
    from autograder.lms.outbox import pack_feedback
    from autograder.reports.feedback import write_feedback

    found = find(assignment)
    with progress_bar("Writing feedback") as progress:
        pages, warnings = write_feedback(found, Options(jobs, unconfined), progress=progress)
    zips, unpacked = pack_feedback(found, pages)
    say_some([f"{m.student}: {notice}" for m in settle(found) for notice in m.notices], err=True)
    for warning in warnings + unpacked:
        say(warning, err=True)
    say(f"Wrote {len(pages)} page(s), as feedback/STUDENT/{found.name}/{found.name}.html")
    for path in zips:
        say(f"Wrote {path}, to upload")
    if release:
        from autograder.course.exchange import run_exchange

        run_exchange(found, "ReleaseFeedback")
        say("Students can now run `nbgrader fetch_feedback`.")


def export(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="If left out, all that have work.")
    ] = None,
    format: Annotated[Format, typer.Option(help="Who will read the file.")] = Format.csv,
    to: Annotated[
        Path | None,
        typer.Option(help="The file to write. By default grades.csv, or in outbox/ for an LMS."),
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="Fill in a copy of this Canvas gradebook or Moodle grading worksheet.",
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The title of the grades' column in the LMS.")
    ] = None,
    scale: Annotated[
        bool, typer.Option("--scale", help="Convert to the points that the --into file states.")
    ] = False,
    unfinished: Annotated[
        bool,
        typer.Option("--unfinished", help="Give the score so far, with unmarked answers as 0."),
    ] = False,
    missing_zero: Annotated[
        bool, typer.Option("--missing-zero", help="Give 0 to students who handed in nothing.")
    ] = False,
) -> None:
    """Write the grades as a CSV file, plain or for Canvas or Moodle to import."""
    from autograder.layout import Course
    from autograder.lms.grades import Choices, grade_file
    from autograder.lms.outbox import outbox
    from autograder.reports.export import assignment_rows, write_csv

    assignments = Course.here().assignments(assignment)
    if not assignment:
        assignments = [each for each in assignments if each.students_with_work()] or assignments
    if format is Format.csv:
        if into or column or scale:
            raise typer.BadParameter("--into, --column and --scale need --format canvas or moodle.")
        rows = [r for each in assignments for r in assignment_rows(each, unfinished, missing_zero)]
        write_csv(to := to or Path("grades.csv"), rows)
        say(f"Wrote {len(rows)} row(s) to {to}")
        _tell_gaps(rows)
        return
    if len(assignments) != 1:
        raise typer.BadParameter(f"Name the assignment to export for {format.value.title()}.")
    to = to or outbox(assignments[0], f"-grades-{format}.csv")
    if into and to.exists() and to.samefile(into):
        raise typer.BadParameter(f"That would overwrite {into}. Give another file with --to.")
    choices = Choices(unfinished, missing_zero, column, scale)
    made = grade_file(assignments[0], format, into, choices)
    made.write(to)
    say(f"Wrote {made.filled} grade(s) to {to}")
    _tell_held_back(made.held_back)
    notices = [f"{marks.student}: {notice}" for marks in made.everyone for notice in marks.notices]
    say_some(made.problems + notices, err=True)


def _tell_gaps(rows: list[dict[str, object]]) -> None:
    held_back = defaultdict(list)
    for row in rows:
        if row["score"] is None:
            held_back[str(row["status"])].append(str(row["student_id"]))
    _tell_held_back(held_back)
    say_some([f"{row['student_id']}: {row['notices']}" for row in rows if row["notices"]], err=True)


def _tell_held_back(held_back: dict[str, list[str]]) -> None:
    for reason, students in held_back.items():
        named = ", ".join(students[:_NAMED]) + (", ..." if len(students) > _NAMED else "")
        remedy = _REMEDIES.get(reason, "")
        say(f"{len(students)} have no score: {reason} ({named}). {remedy}".strip())


COMMANDS: Commands = {"feedback": feedback, "export": export}
