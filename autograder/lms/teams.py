"""Reads teams from a CSV file or from Moodle's worksheet, and checks them against the work."""

import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from autograder.course.arrival import read_receipt
from autograder.course.grade_change import GradeChange, changing_grades
from autograder.course.submissions import is_student_id
from autograder.course.teams.membership import MEMBERSHIPS, TEAM_ACCOUNTS, Membership, read_teams
from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind
from autograder.gradebook.students import StudentIndex
from autograder.layout import Assignment
from autograder.lms.match_students import Directory, Person, split_name
from autograder.lms.sheet import squeezed
from autograder.lms.student_rows import StudentRow, read_student_rows
from autograder.text import named

_TITLES = ("team", "team name", "group_name", "group", "team_id", "group_id")
TEAM_LIST = RecordKind("team-list", str)
"""The instructor's CSV file. It outranks Moodle's worksheet."""


def set_teams(
    assignment: Assignment, path: Path | None, move_work: bool = False
) -> tuple[GradeChange, list[str]]:
    """The file replaces the earlier one, and None removes that. Returns also notices."""
    with changing_grades(assignment) as (book, change):
        directory, listed = Directory(assignment, book), {}
        if path:
            rows = read_student_rows(path, _TITLES, directory, StudentIndex(assignment, book))
            listed = _enrol(rows, directory)
        if not move_work:
            _require_work_to_stay(assignment, book, listed)
        directory.save()
        with book.engine.begin() as connection:
            TEAM_LIST.write(book, connection, dict.fromkeys(TEAM_LIST.read(book)) | listed)
        notices = directory.problems + link_teams(assignment, book, directory)
    if directory.added:
        notices.append(f"New to the gradebook, so check the spelling: {named(directory.added)}.")
    if lone := [team for team, size in Counter(listed.values()).items() if size == 1]:
        notices.append(f"These teams have one member, so check the spelling: {named(lone)}.")
    return change, notices


def _enrol(rows: list[StudentRow], directory: Directory) -> dict[str, str]:
    new = [row for row in rows if row.student is None]
    for row in new:
        if not row.person.ids or not is_student_id(row.label):
            raise CourseError(f"{row.place}: the gradebook has no student {row.label!r}.")
    for row, student in zip(new, directory.enrol([r.person for r in new], True), strict=True):
        row.student = student
    spellings, listed = dict[str, str](), dict[str, str]()
    for row in rows:
        name = unicodedata.normalize("NFC", "".join(filter(str.isprintable, row.value)))
        team = spellings.setdefault(name.casefold(), name)
        if listed.setdefault(row.student or "", team) != team:
            earlier = listed[row.student or ""]
            raise CourseError(f"{row.place}: {row.student} is in both {earlier} and {team}.")
    return listed


def _require_work_to_stay(assignment: Assignment, book: Book, listed: dict[str, str]) -> None:
    """Work goes with its sender, so moving them would give one team's work to another."""
    teams, moved, with_work = defaultdict(set), [], set(assignment.students_with_work())
    for student, team in listed.items():
        teams[team].add(student)
    for former in map(set, read_teams(book).values()):
        for sender in sorted(former & with_work & listed.keys()):
            present = teams[listed[sender]]
            left, joined = former - present, present - former
            if left and joined and len(former & present) <= len(left):
                moved.append(sender)
    if moved:
        raise CourseError(
            f"Nothing was changed: {named(moved)} handed in for one team, and the file puts them "
            "in another, which would get that work's grade. If that is right, add --move-work."
        )


def link_teams(assignment: Assignment, book: Book, directory: Directory) -> list[str]:
    """Works out everyone's team afresh, and stores it. Returns what the instructor should know."""
    listed = TEAM_LIST.read(book)
    groups = {s: listing.group for s, listing in directory.listings.items() if listing.group}
    found = {student: Membership(team) for student, team in listed.items()}
    accounts = [student for student, person in directory.people.items() if "team" in person.ids]
    claims = _claims([a for a in accounts if a not in listed], groups | listed, directory)
    for account, team in claims.items():
        person = directory.people[account]
        prefix = f"{person.name}_{person.number}_assignsubmission_file_/"
        is_moodle = read_receipt(assignment.submitted(account)).system == "moodle"
        found[account] = Membership(team, return_prefix=prefix if is_moodle else "")
    with_work = {*claims.values(), *_handed_in_by_each(assignment, groups)}
    with_work |= {listed[account] for account in accounts if account in listed}
    found = {s: Membership(team) for s, team in groups.items() if team in with_work} | found

    unclaimed = [a for a in accounts if a not in found and assignment.submitted(a).exists()]
    if unclaimed:
        names = {squeezed(directory.people[account].name) for account in unclaimed}
        problem = f"Their work may be that of {named(unclaimed)}, whose members are not known."
        for student in (*directory.listings, *listed):
            team, listing = listed.get(student) or groups.get(student, ""), directory.listings
            has_sent = squeezed(team) in names or (student in listing and listing[student].changed)
            if has_sent and team not in with_work and not assignment.submitted(student).exists():
                found[student] = Membership(listed.get(student, ""), problem)
    _check_canvas_names(assignment, found)

    stored = MEMBERSHIPS.read(book)
    with book.engine.begin() as connection:
        changed = {s: found.get(s) for s in stored | found if stored.get(s) != found.get(s)}
        MEMBERSHIPS.write(book, connection, changed)
        TEAM_ACCOUNTS.write(book, connection, {a: True for a in accounts if changed.get(a)})
    notices = [
        f"{student} has moved from {stored[student].team} to {new.team}."
        for student, new in changed.items()
        if new and new.team and student in stored and stored[student].team not in ("", new.team)
    ]
    return notices + [_unclaimed(account, directory) for account in unclaimed]


def _unclaimed(account: str, directory: Directory) -> str:
    return (
        f"{directory.people[account].name!r} is taken for a team whose members are not known. Its "
        f"work is graded as {account}, and nobody gets that grade until you collect a worksheet "
        "with a Group column, or list the members with `autograder teams`."
    )


def _claims(accounts: list[str], teams: dict[str, str], directory: Directory) -> dict[str, str]:
    """The team of each account whose name fits one team only, and that no other account fits.

    Moodle's "Default group" has no number. It holds whoever is in no group, or in several.
    """
    names, claims = set(teams.values()), dict[str, str]()
    accounts = [account for account in accounts if directory.people[account].number]
    for spelling in (_as_in_download, lambda name: _as_in_download(name).casefold()):
        fitting: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for account in accounts:
            fitting[spelling(directory.people[account].name)][0].append(account)
        for name in names:  # An account's name was read as a person's, so a comma turned it round.
            fitting[spelling(Person(*split_name(name)).name)][1].append(name)
        claims |= {a[0]: t[0] for key, (a, t) in fitting.items() if key and len(a) == len(t) == 1}
    return claims


def _as_in_download(name: str) -> str:
    """Moodle takes these signs out of a file's name."""
    cleaned = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " "))
    return unicodedata.normalize("NFC", " ".join(cleaned.split()))


def _handed_in_by_each(assignment: Assignment, groups: dict[str, str]) -> set[str]:
    """Before 4.1, Moodle repeats a group's work for each member, as "Team A-Full Name_501_"."""
    return {
        group
        for student, group in groups.items()
        if read_receipt(assignment.submitted(student)).return_prefix.startswith(
            f"{_as_in_download(group)}-"
        )
    }


def _check_canvas_names(assignment: Assignment, found: dict[str, Membership]) -> None:
    """Canvas names a group's download after the group, beside the id of one member."""
    teams = {squeezed(membership.team): membership.team for membership in found.values()}
    for student, membership in found.items():
        receipt = read_receipt(assignment.submitted(student))
        name = squeezed(re.sub(r"(_LATE)?_\d+_\d+_$", "", receipt.return_prefix))
        if (
            receipt.system == "canvas"
            and name
            and name in teams.keys() - {squeezed(membership.team)}
        ):
            membership.problem = f"Canvas has the work of {student} as that of {teams[name]}."
