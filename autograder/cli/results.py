"""`feedback`, `report` and `export`."""

from collections import defaultdict
from collections.abc import Mapping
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
    say_notices,
    say_some,
)
from autograder.errors import CourseError
from autograder.files import write_table
from autograder.text import named
lazy from autograder.course.exchange import run_exchange
lazy from autograder.course.final_grade import FinalGrade, by_student
lazy from autograder.course.finality import refresh_grades
lazy from autograder.course.return_address import returned_by_exchange
lazy from autograder.layout import Course
lazy from autograder.lms.grade_export import Choices, grade_file
lazy from autograder.lms.outbox import pack_feedback
lazy from autograder.reports.class_report import write_report
lazy from autograder.reports.feedback_page import NO_PAGES, write_feedback
lazy from autograder.reports.grades_csv import grade_rows, write_csv
lazy from autograder.workers.start import Options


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
    found = find(assignment)
    with progress_bar("Writing feedback") as progress:
        everyone = refresh_grades(found)
        pages, warnings = write_feedback(found, Options(jobs, unconfined), progress=progress)
        zips, unpacked = pack_feedback(found, everyone, pages)
    say_notices({grade.student: grade.notices for grade in everyone if grade.student in pages})
    say_some(warnings + unpacked, err=True)
    if not pages:
        raise CourseError(NO_PAGES)
    where = found.course.shown(found.feedback_page("STUDENT"))
    say(f"Wrote {len(pages)} page(s), as {where}")
    for path in zips:
        say(f"Wrote {path}, to upload")
    if release:
        run_exchange(found, "ReleaseFeedback")
        if returned := returned_by_exchange(found):
            say(f"{len(returned)} student(s) can now run `nbgrader fetch_feedback`.")
        else:
            say("None of the work came through the exchange, so it returns no page.", err=True)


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
    assignments = Course.here().assignments(assignment)
    if not assignment:
        assignments = [each for each in assignments if each.students_with_work()] or assignments
    if format is Format.csv:
        if into or column or scale:
            raise typer.BadParameter("--into, --column and --scale need --format canvas or moodle.")
        grades, rows = {each: refresh_grades(each) for each in assignments}, []
        for each, everyone in grades.items():
            rows += grade_rows(each, everyone, unfinished, missing_zero)
        write_csv(to := to or Path("grades.csv"), rows)
        say(f"Wrote {len(rows)} row(s) to {to}")
        for each, everyone in grades.items():
            held_back = defaultdict(list)
            for grade in by_student(everyone):
                if grade.exported_score(unfinished, missing_zero) is None:
                    held_back[str(grade.status)].append(grade.student)
            _tell_gaps(each.name, held_back, everyone)
        return
    if len(assignments) != 1:
        raise typer.BadParameter(f"Name the assignment to export for {format.value.title()}.")
    to = to or assignments[0].outbox(f"-grades-{format}.csv")
    if into and to.exists() and to.samefile(into):
        raise typer.BadParameter(f"That would overwrite {into}. Give another file with --to.")
    choices = Choices(unfinished, missing_zero, column, scale)
    made = grade_file(assignments[0], format, into, choices)
    write_table(to, made.table)
    say(f"Wrote {made.filled} grade(s) to {to}")
    say_some(made.problems, err=True)
    _tell_gaps(assignments[0].name, made.held_back, made.everyone)


def _tell_gaps(
    assignment: str, held_back: Mapping[str, list[str]], everyone: list[FinalGrade]
) -> None:
    remedies = {d.status.value: d.remedy for g in everyone for d in g.doubts if not d.is_notice}
    for reason, students in held_back.items():
        count, remedy = len(students), remedies.get(reason, "")
        say(
            f"{count} have no score: {reason} ({named(students)}) in {assignment}. {remedy}".strip()
        )
    say_notices({grade.student: grade.notices for grade in everyone})


def report(assignment: AssignmentName) -> None:
    """Write a page on the whole class, and what to reteach, into reports/."""
    found = find(assignment)
    path, unlinked = write_report(found)
    say(f"Wrote {path}")
    if unlinked:
        say(
            f"{unlinked} student(s) have no current feedback page to link to. "
            f"Run `autograder feedback {found.name}`, then this command again."
        )


COMMANDS: Commands = {"feedback": feedback, "export": export, "report": report}
