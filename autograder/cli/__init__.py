"""The command line. Commands import what they need when they run, so `--help` answers at once."""

import sys

import typer

from autograder.cli import authoring, handing, marking, overview, reporting, scaffolding
from autograder.errors import CourseError

app = typer.Typer(
    help="Release, collect and grade notebook assignments. Run it in the course folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (authoring, scaffolding, handing, marking, reporting, overview):
    for name, command in group.COMMANDS.items():
        app.command(name)(command)


def main() -> None:
    try:
        app()
    except (CourseError, OSError) as error:
        sys.exit(f"Error: {error}")
