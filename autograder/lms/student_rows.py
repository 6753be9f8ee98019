"""A CSV file that says one thing of each student, such as their team or when they handed in."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.students import StudentIndex, UnknownStudent
from autograder.lms.match_students import Directory, Person, split_name
from autograder.lms.names import is_same_name
from autograder.lms.sheet import ID_TITLES, LAST_NAME_TITLES, Header, read_sheet

# Canvas's export of a group set has canvas_user_id, user_id (the SIS id), login_id and name.
_CANVAS = ("canvas_user_id", "lms_user_id", "canvas_id")
_EMAIL = ("email", "email address")
_IDS = (*ID_TITLES, "login_id", "SIS Login ID", "user_id")
_NAMES = ("student", "member", "name", "full name", "student name")


@dataclass
class StudentRow:
    place: str
    value: str
    person: Person
    student: str | None
    """None if the gradebook does not know them."""

    @property
    def label(self) -> str:
        return next(iter(self.person.ids.values()), self.person.name)


def read_student_rows(
    path: Path, titles: tuple[str, ...], directory: Directory, index: StudentIndex
) -> list[StudentRow]:
    """`titles` are those that the column of values may have. Rows without a value are left out."""
    advice = f"Give it a column `{titles[0]}`, and one of `student_id`, `email` or `student`."
    sheet = read_sheet(path, Header((titles, (*_CANVAS, *_EMAIL, *_IDS, *_NAMES)), advice))
    kinds = (titles, _CANVAS, _EMAIL, _IDS, _NAMES, ("first_name", "given name"), LAST_NAME_TITLES)
    columns, rows = [sheet.column(*kind) for kind in kinds], []
    for row in sheet.rows:
        value, canvas, email, login, name, first, last = (row.get(column) for column in columns)
        if value in ("", "-"):
            continue
        if not (canvas or email or login or " " in name or "," in name):
            login, name = name, ""  # A column called "student" may hold ids.
        ids = {"canvas": canvas, "login": login, "email": email}
        names = (first, last) if last else split_name(name)
        person = Person(*names, {kind: text for kind, text in ids.items() if text})
        try:
            rows.append(StudentRow(sheet.place(row), value, person, _who(person, directory, index)))
        except CourseError as problem:
            raise CourseError(f"{sheet.place(row)}: {problem}") from None
    if not rows:
        raise CourseError(f"{sheet.name} has no row with a {titles[0]}.")
    return rows


def _who(person: Person, directory: Directory, index: StudentIndex) -> str | None:
    if not (person.ids or person.name):
        raise CourseError("it names no student.")
    student = directory.identify(person)
    if student is None and "canvas" not in person.ids:
        try:
            student = index.find(next(iter(person.ids.values()), person.name))
        except UnknownStudent:
            return None
    known = directory.people[student] if student else person
    # Canvas's download puts a group's name beside the id of one member, so that name tells nothing.
    if known.first_name and person.first_name and not is_same_name(known.name, person.name):
        raise CourseError(f"the id is that of {known.name}, not of {person.name}.")
    return student
