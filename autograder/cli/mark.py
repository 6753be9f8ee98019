"""`mark`."""

import contextlib
import html
import re
import tempfile
import threading
from pathlib import Path
from typing import Annotated
lazy import webbrowser

import typer

from autograder.cli.common import AssignmentName, Commands, find, say
from autograder.errors import CourseError
lazy from autograder.course.finality import refresh_grades
lazy from autograder.gradebook.book import open_book
lazy from autograder.gradebook.lock import can_change
lazy from autograder.marking.marks import Outcome
lazy from autograder.marking.offline import Share, import_marks, write_page
lazy from autograder.marking.questions import stray_guides
lazy from autograder.marking.replies import Marking
lazy from autograder.marking.server import serve


def mark(
    assignment: AssignmentName,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8642, or the next free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    offline: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Write an anonymous HTML file to mark elsewhere."),
    ] = None,
    questions: Annotated[
        list[str] | None,
        typer.Option("--question", help="With --offline: only this question. Can be repeated."),
    ] = None,
    share: Annotated[
        str | None, typer.Option(help="With --offline: a part of the class, such as 2/3.")
    ] = None,
    returned: Annotated[
        Path | None,
        typer.Option(
            "--import", exists=True, dir_okay=False, help="Take in the marks from such a page."
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="With --import: the file wins each conflict.")
    ] = False,
) -> None:
    """Mark written answers, and settle what waits for a decision, in the browser."""
    if offline and returned:
        raise typer.BadParameter("Give --offline or --import, not both.")
    if (questions or share) and not offline:
        raise typer.BadParameter("--question and --share need --offline. The page has its own.")
    if overwrite and not returned:
        raise typer.BadParameter("--overwrite needs --import.")
    if offline and offline.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("The name after --offline must end in .html.")

    found = find(assignment)
    if not can_change(found.course):
        raise CourseError("Marks cannot be saved here: your account may not write to this course.")
    with open_book(found) as book:
        if not any(found.course.folder("autograded").glob(f"*/{found.name}")):
            raise CourseError(f"Nothing is graded yet. Run `autograder grade {found.name}`.")
        marking = Marking(found, book)
        for warning in stray_guides(found, marking.questions):
            say(warning, err=True)
        if offline:
            _write_page(marking, offline, questions or [], _read_share(share or "1/1"))
        elif returned:
            _import(marking, returned, overwrite)
        else:
            _serve(marking, port, no_browser)


def _read_share(text: str) -> Share:
    found = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:/|of)\s*([0-9]{1,3})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise typer.BadParameter("Write --share as 2/3, for the second of three parts.")
    return Share(int(found[1]), int(found[2]))


def _write_page(marking: Marking, path: Path, questions: list[str], share: Share) -> None:
    count = write_page(marking, path, questions, share)
    say(f"Wrote {count} answer(s) to {path}. It holds the model answers: keep it from students.")
    say(f"When the marks come back: autograder mark {marking.assignment.name} --import FILE")


def _import(marking: Marking, path: Path, overwrite: bool) -> None:
    done = import_marks(marking, path, overwrite)
    refresh_grades(marking.assignment)
    say(f"Imported {done.saved} mark(s) by {done.marker}. {done.already} were there already.")
    refused = [line for lines in done.refused.values() for line in lines]
    for line in refused:
        say(line, err=True)
    if refused:
        remedy = " Add --overwrite to let the file win." * (Outcome.CONFLICT in done.refused)
        raise CourseError(f"{len(refused)} change(s) were not imported.{remedy}")


def _serve(marking: Marking, port: int | None, no_browser: bool) -> None:
    with tempfile.TemporaryDirectory() as private, contextlib.suppress(KeyboardInterrupt):

        def announce(link: str) -> None:
            say(f"Marking {marking.assignment.name} at\n\n  {link}\n")
            say("Each mark is saved at once. Stop with Ctrl-C.")
            if not no_browser:
                _open_browser(link, Path(private))

        serve(marking, port, announce)
    refresh_grades(marking.assignment)  # nbgrader's copy of a late penalty depends on the marks.


def _open_browser(link: str, private: Path) -> None:
    """Through a file, because other accounts can read a command line, and with it the token."""
    path = private / "open.html"
    path.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()


COMMANDS: Commands = {"mark": mark}
