"""`teams`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import AssignmentName, Commands, find, say, say_notices, say_some
from autograder.cli.deadlines import tell_outcome
lazy from autograder.course.finality import read_grades
lazy from autograder.course.teams.choose import choose_hand_in
lazy from autograder.course.teams.membership import TEAM_ACCOUNTS, read_teams
lazy from autograder.gradebook.book import open_book
lazy from autograder.layout import Assignment
lazy from autograder.lms.teams import set_teams


def teams(
    assignment: AssignmentName,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            exists=True,
            dir_okay=False,
            help="A CSV file with a student and a team in each row. If left out, list the teams.",
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the file given earlier.")] = False,
    use: Annotated[
        str | None,
        typer.Option(metavar="STUDENT", help="Of their team's hand-ins, count this student's."),
    ] = None,
    use_latest: Annotated[
        bool, typer.Option("--use-latest", help="Count the latest wherever a choice is open.")
    ] = False,
    move_work: Annotated[
        bool, typer.Option("--move-work", help="Let work go to another team with its sender.")
    ] = False,
) -> None:
    """Say who works together. A team's work is graded and marked once, for all of its members."""
    found = find(assignment)
    if sum(map(bool, (file, clear, use, use_latest))) > 1:
        raise typer.BadParameter("Give only one of FILE, --clear, --use and --use-latest.")
    if file or clear:
        change, notices = set_teams(found, file, move_work)
        say_some(notices, err=True)
    elif use or use_latest:
        change = choose_hand_in(found, use)
    else:
        _list_teams(found)
        return
    tell_outcome(change)
    say(f"Done. `autograder teams {found.name}` lists the teams, and whose work counts.")


def _list_teams(assignment: Assignment) -> None:
    with open_book(assignment) as book:
        found, accounts = read_teams(book), TEAM_ACCOUNTS.read(book)
    grades = {grade.team: grade for grade in read_grades(assignment) if grade.members}
    for name, students in sorted(found.items()):
        work = f"the work of {grades[name].student}" if name in grades else "nothing handed in"
        say(f"{name}: {', '.join(s for s in students if s not in accounts)} ({work})")
    say(f"{assignment.name} has {len(found)} team(s).")
    say_notices({grade.student: grade.notices for grade in grades.values()})


COMMANDS: Commands = {"teams": teams}
