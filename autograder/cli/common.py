"""Arguments and output that several commands share."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

from autograder.text import named
lazy from autograder.authoring.build import build
lazy from autograder.layout import Assignment, Course

_LISTED = 30
_SECONDS_BETWEEN_LINES = 10
Commands = dict[str, Callable[..., None]]
AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", show_default=False)]
OptionalAssignment = Annotated[
    str | None, typer.Argument(metavar="[ASSIGNMENT]", help="All of them, if left out.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Grading processes. By default, one a core, up to 8.")
]
Unconfined = Annotated[
    bool,
    typer.Option(
        "--unconfined",
        help="Where the system cannot confine, use no container: student code gets your rights.",
    ),
]


def find(name: str) -> Assignment:
    return Course.here().assignment(name)


def build_and_tell(assignment: Assignment) -> list[str]:
    """Returns the files that were out of date."""
    built = build(assignment)
    if tests := built.new_cases_for:
        say(
            f"{assignment.name}: drew new cases for {len(tests)} test(s), such as {tests[0]}. "
            "Scores may move at the next `grade`."
        )
    for warning in built.warnings:
        say(f"{assignment.name}: {warning}", err=True)
    return built.stale


def say_some(lines: list[str], err: bool = False) -> None:
    for line in lines[:_LISTED]:
        say(line, err)
    if len(lines) > _LISTED:
        say(f"... and {len(lines) - _LISTED} more. `autograder export` lists every student.", err)


def say_notices(notices: Mapping[str, list[str]], err: bool = True) -> None:
    """Each sentence once, after the students to whom it applies."""
    students: dict[str, list[str]] = {}
    for student, sentences in notices.items():
        for sentence in sentences:
            students.setdefault(sentence, []).append(student)
    say_some([f"{named(group)}: {sentence}" for sentence, group in students.items()], err)


def say(text: str, err: bool = False) -> None:
    """Students' text may hold escape codes, which a terminal would obey."""
    typer.echo("".join(c if c.isprintable() or c == "\n" else "?" for c in text), err=err)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Elsewhere, a line every few seconds."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                say(f"{label}: {done} of {total}", err=True)

        yield log
        return

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
