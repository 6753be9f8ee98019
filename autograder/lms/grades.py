"""Grades as Canvas and Moodle import them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.final_grade import FinalGrade
from autograder.course.finality import refresh_grades
from autograder.course.gradebook import open_book
from autograder.errors import CourseError
from autograder.layout import Assignment
from autograder.lms.people import Directory, Person
from autograder.lms.roster import is_points_label, read_roster
from autograder.lms.sheet import Row, Sheet, read_sheet, squeezed

# Both importers want these titles in this letter case, and Canvas wants them in this order.
_TITLES = {
    "canvas": (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    "moodle": ("Identifier", "Grade", "Last modified (grade)", "Feedback comments"),
}
_CANVAS_ASSIGNMENT = re.compile(r"(.*?) *\(\d+\)")


@dataclass
class Choices:
    unfinished: bool = False
    missing_zero: bool = False
    column: str | None = None
    scale: bool = False


@dataclass
class GradeFile:
    table: list[list[str]] = field(default_factory=list)
    filled: int = 0
    held_back: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The students who get no grade in the file, by the reason."""
    problems: list[str] = field(default_factory=list)
    everyone: list[FinalGrade] = field(default_factory=list)


def grade_file(
    assignment: Assignment, system: str, template: Path | None, choices: Choices
) -> GradeFile:
    """`template` is the instructor's own download, which is filled in."""
    sheet = read_sheet(template) if template else None
    if sheet and sheet.kind != system:
        wanted = "Canvas gradebook" if system == "canvas" else "Moodle grading worksheet"
        raise CourseError(f"{sheet.name} is not a {wanted}.")
    made = GradeFile(everyone=refresh_grades(assignment))
    if not any(marks.result for marks in made.everyone):
        raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
    with open_book(assignment) as book:
        directory = Directory(assignment, book)
    if sheet:
        _fill(made, sheet, directory, assignment.name, choices)
    else:
        _start_afresh(made, system, directory, choices.column or assignment.name, choices)
    return made


def _start_afresh(
    made: GradeFile, system: str, directory: Directory, title: str, choices: Choices
) -> None:
    """Students without a grade get no row, because Canvas clears a grade for an empty cell."""
    if choices.scale:
        raise CourseError("--scale needs --into, whose file says what the assignment is worth.")
    if not any(system in person.ids for person in directory.people.values()):
        raise CourseError(
            f"No student has a {system.title()} id for this assignment. Give the file that you "
            "downloaded with --into, or collect it with --roster."
        )
    if system == "canvas":
        made.table.append(["Student", "ID", "Section", title])
        made.table.append(["Points Possible", "", "", _figure(made.everyone[0].max_score)])
    else:
        made.table.append(["Identifier", "Full name", "Grade", "Last modified (grade)"])
    for marks in made.everyone:
        person = directory.people[marks.student]
        if system not in person.ids:
            _note_absent(made, marks, f"no {system.title()} id")
        elif grade := _grade(made, marks, choices):
            made.table.append(_new_row(system, person, grade))


def _new_row(system: str, person: Person, grade: str) -> list[str]:
    if system == "moodle":
        return [f"Participant {person.ids[system]}", person.name, grade, "-"]
    sortable = ", ".join(filter(None, (person.last_name, person.first_name)))
    return [sortable, person.ids[system], "", grade]


def _fill(made: GradeFile, sheet: Sheet, directory: Directory, name: str, choices: Choices) -> None:
    roster, by_student = read_roster(sheet), {marks.student: marks for marks in made.everyone}
    made.problems += roster.problems
    directory.require_same_assignment([entry.person for entry in roster.entries], sheet.name)
    students = [directory.identify(entry.person) for entry in roster.entries]
    if not any(students):
        raise CourseError(
            f"None of the students in {sheet.name} is known by id, login or email address. If it "
            f"is the file for {name}, collect it with --roster first."
        )
    column = _grade_column(sheet, name, choices.column)
    points = _points_row(sheet)
    for entry, student in zip(roster.entries, students, strict=True):
        row = entry.row
        if row.get(column).upper() == "EX":
            made.held_back["excused in Canvas"].append(student or entry.person.label)
        elif student is None:
            made.held_back["not in the gradebook here"].append(entry.person.label)
        else:
            marks = by_student[student]
            worth = _worth(sheet, row, column, points)
            factor = _factor(sheet, worth, marks.max_score, choices.scale)
            row.cells[column] = _grade(made, marks, choices, factor) or row.cells[column]
    for student in sorted(by_student.keys() - set(students)):
        _note_absent(made, by_student[student], f"not in {sheet.name}")
    if points:
        points.cells = ["Points Possible" if is_points_label(c) else c for c in points.cells]
    made.table = _importable(sheet)


def _grade(made: GradeFile, marks: FinalGrade, choices: Choices, factor: float = 1.0) -> str:
    score = marks.exported_score(choices.unfinished, choices.missing_zero)
    if score is None:
        made.held_back[marks.status].append(marks.student)
        return ""
    made.filled += 1
    return _figure(score * factor)


def _note_absent(made: GradeFile, marks: FinalGrade, reason: str) -> None:
    if marks.status != "missing":
        made.held_back[reason].append(marks.student)


def _figure(points: float) -> str:
    return f"{points:.4f}".rstrip("0").rstrip(".")


def _grade_column(sheet: Sheet, name: str, chosen: str | None) -> int:
    titles = dict(enumerate(sheet.header))
    if sheet.kind == "canvas":
        titles = {n: title for n, title in titles.items() if _CANVAS_ASSIGNMENT.fullmatch(title)}
        bare = {n: _CANVAS_ASSIGNMENT.sub(r"\1", title) for n, title in titles.items()}
    else:
        bare, name = {}, "Grade"
    wanted = squeezed(chosen or name)
    found = [
        place
        for place, title in enumerate(sheet.header)
        if wanted in (squeezed(title), squeezed(bare.get(place, title)))
    ]
    if len(found) != 1:
        raise CourseError(
            f"{sheet.name} has {len(found) or 'no'} columns called {chosen or name!r}. Name the "
            f"one for the grades with --column: {', '.join(titles.values()) or 'there is none'}."
        )
    return found[0]


def _points_row(sheet: Sheet) -> Row | None:
    rows = sheet.rows if sheet.kind == "canvas" else []
    return next((row for row in rows if any(map(is_points_label, row.cells))), None)


def _worth(sheet: Sheet, row: Row, column: int, points: Row | None) -> str:
    """What the LMS says the assignment is out of. Empty if it does not say."""
    if sheet.kind == "canvas":
        return points.get(column) if points else ""
    if sheet.column("Identifier") is None:  # In any language, it follows the grade.
        return row.get(column + 1) if column + 1 < len(row.cells) else ""
    return row.get(sheet.column("Maximum Grade", "Scale"))


def _factor(sheet: Sheet, worth: str, max_score: float, scale: bool) -> float:
    if not worth and not scale:
        return 1.0
    # Both write two decimals, so "1,000" is a thousand or a mistake.
    if not re.fullmatch(r"[0-9]+([.,][0-9]{1,2})?", worth):
        raise CourseError(
            f"{sheet.name} gives the assignment's points as {worth!r}, not as a number like 40.00."
        )
    points = float(worth.replace(",", "."))
    if round(max_score, 2) == points:
        return 1.0
    if not (scale and max_score):
        raise CourseError(
            f"The assignment is worth {max_score:g} points here and {points:g} in {sheet.name}. "
            "Change it in the LMS and download again, or add --scale to convert the grades."
        )
    return points / max_score


def _importable(sheet: Sheet) -> list[list[str]]:
    known = {place: t for t in _TITLES[sheet.kind] if (place := sheet.column(t)) is not None}
    header = [known.get(place, title) for place, title in enumerate(sheet.header)]
    order = list(range(len(header)))
    if sheet.kind == "canvas":
        order = [*known, *(place for place in order if place not in known)]
    return [[cells[n] for n in order] for cells in (header, *(row.cells for row in sheet.rows))]
