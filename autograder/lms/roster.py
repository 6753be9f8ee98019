"""The students in a sheet."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.late.times import as_stored, read_clock
from autograder.course.submissions import is_student_id
from autograder.errors import CourseError
from autograder.lms.match_students import Listing, Person, split_name
from autograder.lms.sheet import ID_TITLES, LAST_NAME_TITLES, PARTICIPANT, Row, Sheet, squeezed

_CANVAS_TEST_STUDENT = ("Test", "Student")


@dataclass
class Entry:
    row: Row
    person: Person
    handed_in: datetime | None = None
    listing: Listing | None = None
    """Only a Moodle worksheet has them."""


@dataclass
class Roster:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_roster(sheet: Sheet) -> Roster:
    roster, seen = Roster(), dict[tuple[str, str], Entry]()
    columns = _columns(sheet)
    for row in sheet.rows:
        cells = {name: row.get(column) for name, column in columns.items()}
        try:
            person = _person(sheet, cells)
        except CourseError as problem:
            roster.problems.append(f"{sheet.place(row)} was left out: {problem}")
            continue
        if person is None:
            continue
        entry, key = Entry(row, person), next(iter(person.ids.items()))
        if (first := seen.setdefault(key, entry)).person != person:
            raise CourseError(
                f"{sheet.name}, lines {first.row.line} and {row.line} give {key[1]} "
                "to different students."
            )
        if cells["time"] not in ("", "-") and not _is_unsent(cells["status"]):
            try:
                entry.handed_in = read_clock(cells["time"])
            except CourseError as problem:
                roster.problems.append(f"{sheet.place(row)}: the time was left out. {problem}")
        if sheet.kind == "moodle":
            entry.listing = Listing(
                name=person.name,
                alias=cells["moodle"].rstrip("0123456789 "),
                group=cells["group"],
                draft=cells["status"].casefold().startswith("draft"),
                changed=entry.handed_in and as_stored(entry.handed_in),
            )
        roster.entries.append(entry)
    if not roster.entries:
        raise CourseError(" ".join([f"{sheet.name} lists no students.", *roster.problems[:1]]))
    if sheet.kind == "moodle" and columns["time"] is None:
        roster.problems.append(f'{sheet.name} has no "Last modified (submission)": no times read.')
    return roster


def _is_unsent(status: str) -> bool:
    """Moodle notes a time as soon as a student opens the assignment."""
    return status.casefold().startswith("no submission")


def _columns(sheet: Sheet) -> dict[str, int | None]:
    columns = {
        "first": sheet.column("first_name", "given name"),
        "last": sheet.column(*LAST_NAME_TITLES),
        "name": sheet.column("full name", "student", "name", "student name"),
        "email": sheet.column("email", "email address"),
        "time": None,
    }
    if sheet.kind == "canvas":
        return columns | {"canvas": sheet.column("ID"), "login": sheet.column("SIS Login ID")}
    if sheet.kind == "plain":
        return columns | {"canvas": sheet.column("lms_user_id"), "login": sheet.column(*ID_TITLES)}
    if (identifier := sheet.column("Identifier")) is None:  # The titles are in another language.
        addresses = (place for place, cell in enumerate(sheet.rows[0].cells) if "@" in cell)
        columns |= {"name": 1, "email": next(addresses, None)}
    columns["time"] = sheet.column("Last modified (submission)")
    columns["group"] = sheet.column("Group")
    return columns | {"moodle": identifier or 0, "status": sheet.column("Status")}


def _person(sheet: Sheet, cells: dict[str, str]) -> Person | None:
    """None for a row that Canvas adds, and that is no student."""
    first, last = cells["first"], cells["last"]
    if not (first and last) and cells["name"]:
        first, last = split_name(cells["name"])
    ids = {kind: cells.get(kind, "") for kind in ("moodle", "canvas", "login", "email")}
    if sheet.kind == "canvas":
        is_label = not ids["canvas"] and (not last or is_points_label(cells["name"] or last))
        if is_label or (first, last) == _CANVAS_TEST_STUDENT:
            return None
        if not (match := re.fullmatch(r"([0-9]{1,18})([.,]00?)?", ids["canvas"])):
            raise CourseError(f"the ID {ids['canvas']!r} is not a whole number.")
        ids["canvas"] = str(int(match[1]))
    elif sheet.kind == "moodle":
        if not (match := PARTICIPANT.fullmatch(ids["moodle"])):
            raise CourseError(f'{ids["moodle"]!r} is not an identifier like "Participant 501".')
        ids["moodle"] = str(int(match[2]))
    elif not (ids["login"] or ids["email"]):
        raise CourseError("it has no id and no email address.")
    elif re.fullmatch(r"\d[.,]\d+E\+\d+", ids["login"]):
        raise CourseError(f"a spreadsheet has rounded the id to {ids['login']}.")
    elif ids["login"] and not is_student_id(ids["login"]):
        raise CourseError(f"the id {ids['login']!r} cannot be the name of a folder.")
    return Person(first, last, {kind: value for kind, value in ids.items() if value})


def is_points_label(text: str) -> bool:
    return squeezed(text) == "pointspossible"
