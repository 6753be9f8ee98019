"""`new` and `gradescope`."""

from typing import Annotated

import typer

from autograder.cli.common import AssignmentName, Commands, build_and_tell, find, say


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
    from autograder.course.build import build
    from autograder.course.scaffold import add_exercise, create_assignment
    from autograder.layout import Assignment, Course

    course = Course.here()
    assignment = Assignment(course, name.rstrip("/\\"))
    if exercise is not None and assignment.name in course.assignment_names():
        # Not built: students may be working from release/, which should not gain the starter.
        paths = add_exercise(assignment, exercise)
        say(f"Added the exercise {exercise} to {assignment.name}. Make it yours in:")
    else:
        paths = create_assignment(assignment, exercise)
        build(assignment)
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
    from autograder.gradescope.bundle import write_bundle
    from autograder.intake.handout import Handout

    found = find(assignment)
    if build_and_tell(found):
        say(f"Rebuilt release/{found.name}. Give students this version.")
    path = write_bundle(found, packages or [])
    handout = Handout(found)
    written = sum(handout.points[name] for name in handout.written)
    say(f"Wrote {path.relative_to(found.course.root).as_posix()}. It holds the solutions.")
    say(
        "Upload it under Configure Autograder, in a programming assignment with "
        f"{sum(handout.points.values()) - written:g} autograder points."
    )
    if written:
        say(f"Enable manual grading there for the written answers, worth {written:g} more.")


COMMANDS: Commands = {"new": new, "gradescope": gradescope}
