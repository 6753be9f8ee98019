"""`upgrade`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Commands, OptionalAssignment, say
from autograder.errors import CourseError
lazy from autograder.layout import Course
lazy from autograder.upgrade.conflicts import Side
lazy from autograder.upgrade.describe import describe_changes
lazy from autograder.upgrade.upgrade_course import upgrade_course


def upgrade(
    assignment: OptionalAssignment = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Merge and build, but change nothing.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the changed lines too.")] = False,
    keep: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="In this file's conflicts, keep your side. Repeatable."),
    ] = None,
    take: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="In this file's conflicts, take the kit's. Repeatable."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Write the merged files even if they do not build.")
    ] = False,
) -> None:
    """Merge the kit's fixes into your copies of the bundled assignments, keeping your edits."""
    course = Course.here()
    done = upgrade_course(course, assignment, _choices(course, keep, take), dry_run, force)
    names = [copy.assignment.name for copy in done.plan.copies]
    if done.current:
        say(f"Up to date: {', '.join(done.current)}.")
    if not names:
        if not done.current:
            say("Nothing to upgrade: no copy of a bundled assignment was found.")
        return
    for line in describe_changes(done.plan, diff):
        say(line)
    if done.backup is None:
        say(f"That is what `upgrade` would do to {', '.join(names)}. Nothing was changed.")
    else:
        say(f"Upgraded {', '.join(names)}. What it replaced is in {course.shown(done.backup)}.")
    if done.failure:
        raise CourseError(f"{done.failure}\nMend that, and run `autograder build` before `grade`.")
    if done.backup:
        say(
            "release/ is rebuilt. Marks, comments and deadlines are kept. Where work is graded "
            "already, run `autograder grade ASSIGNMENT`, which says whose score moved."
        )


def _choices(course: Course, keep: list[Path] | None, take: list[Path] | None) -> dict[Path, Side]:
    """A path may be as a conflict names it, or from the working directory."""
    kept, taken = (
        {(path if path.exists() else course.root / path).resolve() for path in paths or ()}
        for paths in (keep, take)
    )
    if both := sorted(kept & taken):
        raise typer.BadParameter(f"{course.shown(both[0])} has both --keep and --take.")
    return {path: "own" if path in kept else "new" for path in kept | taken}


COMMANDS: Commands = {"upgrade": upgrade}
