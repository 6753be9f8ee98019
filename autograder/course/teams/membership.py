"""Who is in which team, for one assignment."""

from collections import defaultdict

import msgspec

from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind


class Membership(msgspec.Struct):
    team: str
    """Empty for a student whose team could not be told."""
    problem: str = ""
    """Why the team's grade may not be this student's."""
    return_prefix: str = ""
    """For a Moodle group: its members get the feedback files whose paths start so."""


MEMBERSHIPS = RecordKind("team", Membership)
TEAM_ACCOUNTS = RecordKind("team-account", bool, course_wide=True)
"""The gradebook's students that are no persons: Moodle hands in a group's work in its own name."""
CHOICES = RecordKind("team-choice", str)
"""For the member whose hand-in the instructor chose, a digest of all that there was to choose."""


def read_teams(book: Book) -> dict[str, list[str]]:
    """Each team's students, and its account if it has one."""
    teams = defaultdict(list)
    for student, membership in sorted(MEMBERSHIPS.read(book).items()):
        if membership.team:
            teams[membership.team].append(student)
    return dict(teams)
