"""`release` and `collect`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    build_and_tell,
    find,
    progress_bar,
    say,
    say_some,
)
lazy from autograder.course.exchange import Collect, run_exchange
lazy from autograder.course.handout.one_notebook import write_notebooks
lazy from autograder.course.submissions import not_stored
lazy from autograder.errors import CourseError
lazy from autograder.layout import Assignment
lazy from autograder.lms import collect as lms
lazy from autograder.lms.outbox import pack_handout


def release(assignment: AssignmentName) -> None:
    """Build the assignment, hand it out through nbgrader's exchange, and pack it for an LMS."""
    found = find(assignment)
    build_and_tell(found)
    say(f"Wrote {pack_handout(found)}, to upload to an LMS")
    notebooks, warnings = write_notebooks(found)
    for path in notebooks:
        say(f"Wrote {path}, which works alone, also in Colab")
    say_some(warnings, err=True)
    if sys.platform != "win32":  # nbgrader has no exchange there.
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

    exchange = run_exchange(find(assignment), "Collect", update=True)
    if not isinstance(exchange, Collect):
        say("Collected through this course's own exchange.")
        return
    say_some(exchange.problems, err=True)
    say(f"Collected {len(exchange.collected)} new or changed submission(s).")


def _collect_files(assignment: Assignment, download: Path | None, roster: Path | None) -> None:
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


COMMANDS: Commands = {"release": release, "collect": collect}
