"""`demo`, `init`, `new`, `build`, `audit` and `gradescope`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    Jobs,
    OptionalAssignment,
    build_and_tell,
    find,
    progress_bar,
    say,
)
lazy from autograder.authoring.adopt_course import add_bundled, adopt_course, is_nbgrader_course
lazy from autograder.authoring.audit import describe_audit, run_audit
lazy from autograder.authoring.build import build as build_assignment
lazy from autograder.authoring.init_course import bundled_course, create_course
lazy from autograder.authoring.new_assignment import add_exercise, create_assignment
lazy from autograder.cli.demo import run_demo
lazy from autograder.errors import CourseError
lazy from autograder.gradescope.bundle import points, write_bundle
lazy from autograder.layout import Assignment, Course


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new temporary folder, if left out.")
    ] = None,
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The class's size.")] = 12,
) -> None:
    """Run the whole cycle on a new course with a synthetic class."""
    run_demo(folder, students)


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)]) -> None:
    """Make a new course with the bundled assignments, or adopt the nbgrader course in DIR."""
    if not is_nbgrader_course(folder):
        names = create_course(folder).assignment_names()
        say(f"Made a course in {folder}, with: {', '.join(names)}.")
        say("Next, in that folder: autograder release ASSIGNMENT")
        return
    names = adopt_course(folder).assignment_names()
    say(
        f"Adopted the nbgrader course in {folder}, with: {', '.join(names) or 'no assignment yet'}."
    )
    say("Added autograder.toml, and lines at the end of nbgrader_config.py. Nothing else changed.")
    say(
        "Work that nbgrader graded is exported after `autograder grade ASSIGNMENT`. Marks are kept."
    )
    bundled = ", ".join(bundled_course().assignment_names())
    say(f"To add a bundled assignment ({bundled}): autograder add NAME")


def add(name: Annotated[str, typer.Argument(metavar="NAME", show_default=False)]) -> None:
    """Add one of the bundled assignments to this course."""
    add_bundled(Course.here(), name)
    say(f"Added {name}. Next: autograder release {name}")


def build(
    assignment: OptionalAssignment = None,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; fail if a generated file is stale.")
    ] = False,
) -> None:
    """Prove that the reference gets full marks and the stubs none, then generate release/."""
    errors = []
    for each in Course.here().assignments(assignment):
        try:
            stale = build_assignment(each, check_only=True).stale if check else build_and_tell(each)
        except CourseError as error:
            errors.append(str(error))
            continue
        if check and stale:
            errors.append(f"Out of date: {', '.join(stale)}. Run `autograder build`.")
            continue
        changes = f"{len(stale)} file(s) updated" if stale else "release/ is current"
        proof = "" if each.is_ordinary else "the reference gets full marks and the stubs none; "
        say(f"{each.name}: {proof}{changes}.")
    if errors:
        raise CourseError("\n".join(dict.fromkeys(errors)))


def audit(
    assignment: OptionalAssignment = None,
    mutants: Annotated[bool, typer.Option(help="Also mutate the reference automatically.")] = True,
    jobs: Jobs = None,
) -> None:
    """Show how well the suites accept right answers, and catch and name wrong ones."""
    passed = True
    for each in Course.here().assignments(assignment):
        if each.is_ordinary:
            say(f"{each.name} is an ordinary assignment: it has no hidden suite to audit.")
            continue
        with progress_bar(f"Auditing {each.name}") as progress:
            report = run_audit(each, mutants, jobs, progress)
        say("\n".join(describe_audit(report)))
        passed &= not report.failures
    if not passed:
        raise typer.Exit(1)


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", show_default=False)],
    exercise: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Name the first exercise, or add this one to an assignment that exists.",
        ),
    ] = None,
) -> None:
    """Start an assignment of your own, with a small exercise that already works."""
    course = Course.here()
    assignment = Assignment(course, name.rstrip("/\\"))
    if exercise is not None and assignment.name in course.assignment_names():
        if assignment.is_ordinary:
            raise CourseError(f"{assignment.name} is an ordinary assignment: edit its notebooks.")
        # Not built: students may be working from release/, which should not gain the starter.
        paths = add_exercise(assignment, exercise)
        say(f"Added the exercise {exercise} to {assignment.name}. Make it yours in:")
    else:
        paths = create_assignment(assignment, exercise)
        build_assignment(assignment)
        say(f"Made and built the assignment {assignment.name}. Make it yours in:")
    for path in paths:
        say(f"  {path.relative_to(course.root).as_posix()}")
    say(f"Then: autograder build {assignment.name} && autograder audit {assignment.name}")


def gradescope(
    assignment: AssignmentName,
    packages: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="PACKAGE",
            help="Also install this library, in your version, for students to import. Repeatable.",
        ),
    ] = None,
) -> None:
    """Build the autograder zip to upload to Gradescope, in outbox/."""
    found = find(assignment)
    if build_and_tell(found):
        say(f"Rebuilt release/{found.name}. Give students this version.")
    path = write_bundle(found, packages or [])
    automatic, written = points(found)
    say(f"Wrote {path.relative_to(found.course.root).as_posix()}. It holds the solutions.")
    say(
        "Upload it under Configure Autograder, in a programming assignment with "
        f"{automatic:g} autograder points."
    )
    if written:
        say(f"Enable manual grading there for the written answers, worth {written:g} more.")


COMMANDS: Commands = {
    "demo": demo,
    "init": init,
    "add": add,
    "build": build,
    "audit": audit,
    "new": new,
    "gradescope": gradescope,
}
