"""`demo`, `init`, `build` and `audit`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    Commands,
    Jobs,
    OptionalAssignment,
    build_and_tell,
    progress_bar,
    say,
)


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new temporary folder, if left out.")
    ] = None,
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The class's size.")] = 12,
) -> None:
    """Run the whole cycle on a new course with a synthetic class."""
    from autograder.cli.demo import run_demo

    run_demo(folder, students)


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)]) -> None:
    """Make a new course with the bundled assignments."""
    from autograder.course.create import create_course

    names = create_course(folder).assignment_names()
    say(f"Made a course in {folder}, with: {', '.join(names)}.")
    say("Next, in that folder: autograder release ASSIGNMENT")


def build(
    assignment: OptionalAssignment = None,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; fail if a generated file is stale.")
    ] = False,
) -> None:
    """Prove that the reference gets full marks and the stubs none, then generate release/."""
    from autograder.course.build import build as build_assignment
    from autograder.errors import CourseError
    from autograder.layout import Course

    for each in Course.here().assignments(assignment):
        stale = build_assignment(each, check_only=True).stale if check else build_and_tell(each)
        if check and stale:
            raise CourseError(f"Out of date: {', '.join(stale)}. Run `autograder build`.")
        changes = f"{len(stale)} file(s) updated" if stale else "release/ is current"
        say(f"{each.name}: the reference gets full marks and the stubs none; {changes}.")


def audit(
    assignment: OptionalAssignment = None,
    mutants: Annotated[bool, typer.Option(help="Also mutate the reference automatically.")] = True,
    jobs: Jobs = None,
) -> None:
    """Show how well the suites accept right answers, and catch and name wrong ones."""
    from autograder.course.audit import run_audit
    from autograder.layout import Course
    from autograder.reports.text import describe_audit

    passed = True
    for each in Course.here().assignments(assignment):
        with progress_bar(f"Auditing {each.name}") as progress:
            report = run_audit(each, mutants, jobs, progress)
        say("\n".join(describe_audit(report)))
        passed &= not report.failures
    if not passed:
        raise typer.Exit(1)


COMMANDS: Commands = {"demo": demo, "init": init, "build": build, "audit": audit}
