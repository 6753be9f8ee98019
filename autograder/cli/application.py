"""The list of commands. Their imports are lazy, so `--help` answers at once."""

import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from autograder.cli import (
    author,
    deadlines,
    doctor,
    grade,
    mark,
    results,
    similar,
    submissions,
    teams,
    upgrade,
)
from autograder.errors import CourseError
from autograder.gradebook.database_errors import plain_database_errors

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_GROUPS = (author, upgrade, submissions, teams, grade, mark, results, similar, deadlines, doctor)
for group in _GROUPS:
    for name, command in group.COMMANDS.items():
        app.command(name)(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"perceptron-autograder {version('perceptron-autograder')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Release, collect and grade notebook assignments. Run it in the course folder."""


def run() -> None:
    try:
        with plain_database_errors():
            app()
    except (CourseError, OSError) as error:
        sys.exit(f"Error: {error}")
