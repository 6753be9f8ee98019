"""`doctor`."""

import textwrap
from typing import Annotated

import typer

from autograder.cli.common import Commands, say
lazy from autograder.doctor.checkup import check_all

_INDENT = " " * 19


def doctor(
    modules: Annotated[
        list[str] | None,
        typer.Option("--module", metavar="NAME", help="Also try to import this in the sandbox."),
    ] = None,
) -> None:
    """Check that this machine, and the course if you are in one, are ready for grading."""
    faults = 0
    for finding in check_all(modules or []):
        faults += finding.is_fault
        head = f"{'FAULT' if finding.is_fault else 'ok':<7}{finding.subject}"
        say(head.ljust(len(_INDENT)) + textwrap.indent(finding.text, _INDENT).lstrip())
    if faults:
        say(f"\nNot ready: {faults} fault(s). Remove them, and run `autograder doctor` again.")
        raise typer.Exit(1)
    say("\nReady.")


COMMANDS: Commands = {"doctor": doctor}
