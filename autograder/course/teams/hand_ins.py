"""Tells which of its members' hand-ins counts for each team."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.arrival import read_receipt
from autograder.course.final_grade import Doubt
from autograder.course.late.deadline import Deadline
from autograder.course.teams.membership import CHOICES, read_teams
from autograder.files import digest, digest_tree
from autograder.gradebook.book import Book
from autograder.intake.contents import Contents
from autograder.intake.upload import SECRET, TIMESTAMP, read_upload
from autograder.layout import Assignment
from autograder.results import Status


@dataclass
class TeamWork:
    name: str
    students: list[str]
    submitter: str
    """Whose submission in the gradebook stands for the team."""
    senders: list[str] = field(default_factory=list)
    """Those with work in `submitted/`, the earliest first."""
    choice: str = ""
    """A digest of their hand-ins, if there are several."""
    doubt: Doubt | None = None

    @property
    def earlier(self) -> list[str]:
        return self.senders[: self.senders.index(self.submitter)] if self.senders else []


def team_work(
    assignment: Assignment,
    book: Book,
    deadline: Deadline,
    with_work: Collection[str],
    with_trace: Collection[str],
) -> Iterator[TeamWork]:
    """`with_trace` has those whose work is gone, or was not collected. A team with neither work
    nor a trace of any is left out."""
    choices = CHOICES.read(book)
    for name, students in read_teams(book).items():
        senders = [student for student in students if student in with_work]
        if len(senders) > 1:
            senders.sort(key=lambda student: _order(assignment, deadline, student))
            yield _choose(assignment, TeamWork(name, students, "", senders), choices)
        elif candidates := senders or [student for student in students if student in with_trace]:
            yield TeamWork(name, students, candidates[0], senders)


def _order(
    assignment: Assignment, deadline: Deadline, student: str
) -> tuple[datetime, int, datetime]:
    folder = assignment.submitted(student)
    receipt = read_receipt(folder)
    time = deadline.arrival(student, folder, receipt).time
    return time or datetime.max, receipt.serial, receipt.collected or datetime.max


def _choose(assignment: Assignment, team: TeamWork, choices: dict[str, str]) -> TeamWork:
    """Work that differs needs a person: the latest may be a draft, or one member's part."""
    contents = {student: _content(assignment, student) for student in team.senders}
    team.choice = digest(*(part for each in sorted(contents.items()) for part in each))
    chosen = [student for student in team.senders if choices.get(student) == team.choice]
    latest = [s for s in team.senders if contents[s] == contents[team.senders[-1]]]
    team.submitter = (chosen or latest)[0]  # The same files sent again are no later.
    if not chosen and latest != team.senders:
        team.doubt = Doubt(
            Status.HELD,
            f"In {team.name}, {' and '.join(team.senders)} handed in different work. "
            f"That of {team.submitter} is graded for now.",
            f"Choose with `autograder teams {assignment.name} --use STUDENT`, or `--use-latest`.",
        )
    return team


def _content(assignment: Assignment, student: str) -> str:
    files = Contents(read_upload(assignment.submitted(student)).files)
    return digest_tree(files.without([TIMESTAMP, SECRET]))
