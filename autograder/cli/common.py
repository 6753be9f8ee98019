"""Arguments and output that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.layout import Assignment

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
        "--unconfined", help="Where the system cannot confine, run student code with your rights."
    ),
]


def find(name: str) -> "Assignment":
    from autograder.layout import Course

    return Course.here().assignment(name)


def say(text: str, err: bool = False) -> None:
    """Students' text may hold escape codes, which a terminal would obey."""
    typer.echo("".join(c if c.isprintable() or c == "\n" else "?" for c in text), err=err)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Elsewhere, a line for each quarter of a long run."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if total >= 100 and 4 * done // total > 4 * (done - 1) // total:
                say(f"{label}: {done} of {total}", err=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
