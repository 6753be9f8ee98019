"""`feedback` and `export`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    Jobs,
    OptionalAssignment,
    Unconfined,
    find,
    progress_bar,
    say,
)


def feedback(
    assignment: AssignmentName,
    release: Annotated[
        bool, typer.Option("--release", help="Also hand the pages back through the exchange.")
    ] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Write each student's feedback page into feedback/."""
    from autograder.course.crew import Options
    from autograder.reports.feedback import write_feedback

    found = find(assignment)
    with progress_bar("Writing feedback") as progress:
        pages, warnings = write_feedback(found, Options(jobs, unconfined), progress=progress)
    for warning in warnings:
        say(warning, err=True)
    say(f"Wrote {len(pages)} page(s), as feedback/STUDENT/{found.name}/{found.name}.html")
    if release:
        from autograder.course.exchange import run_exchange

        run_exchange(found, "ReleaseFeedback")
        say("Students can now run `nbgrader fetch_feedback`.")


def export(
    assignment: OptionalAssignment = None,
    to: Annotated[Path, typer.Option(help="The file to write.")] = Path("grades.csv"),
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Count unmarked answers as 0, and give a score.")
    ] = False,
) -> None:
    """Write the grades as a CSV file."""
    from autograder.layout import Course
    from autograder.reports.export import assignment_rows, write_csv

    assignments = Course.here().assignments(assignment)
    rows = [row for each in assignments for row in assignment_rows(each, unfinished)]
    write_csv(to, rows)
    say(f"Wrote {len(rows)} row(s) to {to}")
    for status, count in Counter(row["status"] for row in rows if row["score"] is None).items():
        say(f"{count} of them have no score: {status}.")


COMMANDS: Commands = {"feedback": feedback, "export": export}
