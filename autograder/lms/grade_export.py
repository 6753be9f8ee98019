"""Grades as Canvas and Moodle import them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.final_grade import FinalGrade, by_student
from autograder.course.finality import refresh_grades
from autograder.errors import CourseError
from autograder.gradebook.book import open_book
from autograder.layout import Assignment
from autograder.lms.match_students import Directory, Listing, Person
from autograder.lms.roster import is_points_label, read_roster
from autograder.lms.sheet import Row, Sheet, read_sheet, squeezed
from autograder.text import as_text

# Both importers want these titles in this letter case, and Canvas wants them in this order.
_TITLES = {
    "canvas": (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    "moodle": ("Identifier", "Grade", "Last modified (grade)", "Feedback comments"),
}
_CANVAS_ASSIGNMENT = re.compile(r"(.*?) *\(\d+\)")
_MOST_POINTS = 10_000
"""The highest maximum grade that Moodle allows."""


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
    """`template` is the instructor's own download, which is filled in.

    Students without a grade get no row: an old cell would restore an old grade or comment, and
    Canvas clears a grade for an empty one.
    """
    sheet = read_sheet(template) if template else None
    if sheet and sheet.kind != system:
        wanted = "Canvas gradebook" if system == "canvas" else "Moodle grading worksheet"
        raise CourseError(f"{sheet.name} is not a {wanted}.")
    made = GradeFile(everyone=by_student(refresh_grades(assignment)))
    if not any(final.result for final in made.everyone):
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
    if choices.scale:
        raise CourseError("--scale needs --into, whose file says what the assignment is worth.")
    with_id = {student for student, person in directory.people.items() if system in person.ids}
    sure = set(filter(directory.is_participant, with_id)) if system == "moodle" else with_id
    if not sure:
        cause = f"No student has a {system.title()} id for this assignment."
        if with_id:
            cause = "Only the grading worksheet tells a student's Moodle id from a team's."
        raise CourseError(
            f"{cause} Give the file that you downloaded with --into, or collect it with --roster."
        )
    if system == "canvas":
        made.table.append(["Student", "ID", "Section", title])
        made.table.append(["Points Possible", "", "", _figure(made.everyone[0].max_score)])
    else:
        made.table.append(["Identifier", "Full name", "Grade", "Last modified (grade)"])
    for final in made.everyone:
        person = directory.people[final.student]
        if final.student not in with_id:
            _note_absent(made, final, f"no {system.title()} id")
        elif final.student not in sure:
            _note_absent(made, final, "not in any worksheet that was collected")
        elif grade := _grade(made, final, choices):
            made.table.append(_new_row(system, person, grade))
    made.table = [[str(as_text(cell)) for cell in row] for row in made.table]


def _new_row(system: str, person: Person, grade: str) -> list[str]:
    if system == "moodle":
        return [f"Participant {person.ids[system]}", person.name, grade, "-"]
    sortable = ", ".join(filter(None, (person.last_name, person.first_name)))
    return [sortable, person.ids[system], "", grade]


def _fill(made: GradeFile, sheet: Sheet, directory: Directory, name: str, choices: Choices) -> None:
    roster, grades = read_roster(sheet), {final.student: final for final in made.everyone}
    directory.withdraw_ids([(entry.person, entry.listing) for entry in roster.entries])
    made.problems += roster.problems + directory.problems
    directory.require_same_assignment([entry.person for entry in roster.entries], sheet.name)
    students = [directory.identify(entry.person) for entry in roster.entries]
    if not any(students):
        advice = f"If it is the file for {name}, collect it with --roster first."
        raise CourseError(
            f"None of the students in {sheet.name} is known by id, login or email address. "
            + next(iter(directory.problems), advice)
        )
    column = _grade_column(sheet, name, choices.column)
    points, filled = _points_row(sheet), []
    id_column = sheet.column("ID" if sheet.kind == "canvas" else "Identifier") or 0
    for entry, student in zip(roster.entries, students, strict=True):
        row = entry.row
        if row.get(column).upper() == "EX":
            made.held_back["excused in Canvas"].append(student or entry.person.label)
        elif student not in grades:
            made.held_back["not in the gradebook here"].append(entry.person.label)
        elif entry.listing and _has_changed_group(directory, grades[student], entry.listing):
            made.held_back[f"their group differs: collect {sheet.name} first"].append(student)
        else:
            final = grades[student]
            worth = _worth(sheet, row, column, points)
            factor = _factor(sheet, worth, final.max_score, choices.scale)
            if grade := _grade(made, final, choices, factor):
                # The importers do not know an id that a spreadsheet has padded or reformatted.
                row.cells[id_column] = entry.person.ids.get("canvas") or row.get(id_column)
                row.cells[column] = grade
                filled.append(row)
    for student in sorted(grades.keys() - set(students)):
        _note_absent(made, grades[student], f"not in {sheet.name}")
    if points:
        points.cells = [
            "Points Possible" if is_points_label(c) else c.strip() for c in points.cells
        ]
    made.table = _importable(sheet, column, [points, *filled] if points else filled)


def _has_changed_group(directory: Directory, final: FinalGrade, listing: Listing) -> bool:
    """Also if no worksheet was collected, and they seem to be missing for want of it."""
    collected = directory.listings.get(final.student)
    differs = listing.group != collected.group if collected else final.status == "missing"
    return bool(listing.group) and differs


def _grade(made: GradeFile, final: FinalGrade, choices: Choices, factor: float = 1.0) -> str:
    score = final.exported_score(choices.unfinished, choices.missing_zero)
    if score is None:
        made.held_back[final.status].append(final.student)
        return ""
    made.filled += 1
    return _figure(score * factor)


def _note_absent(made: GradeFile, final: FinalGrade, reason: str) -> None:
    if final.status != "missing":
        made.held_back[reason].append(final.student)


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
    points = _read_points(sheet, worth, None if scale else max_score)
    if round(max_score, 2) == round(points, 2):
        return 1.0
    if not (scale and max_score):
        raise CourseError(
            f"The assignment is worth {max_score:g} points here and {points:g} in {sheet.name}. "
            "Change it in the LMS and download again, or add --scale to convert the grades."
        )
    return points / max_score


def _read_points(sheet: Sheet, worth: str, expected: float | None) -> float:
    """Moodle writes up to five decimals, so "1.000" may be one or a thousand."""
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3}\.|\.[0-9]{3},)[0-9]{1,5}", worth):
        worth = re.sub("[.,]", "", worth, count=1)
    if not re.fullmatch(r"[0-9]+([.,][0-9]{1,5})?", worth):
        raise CourseError(
            f"{sheet.name} gives the assignment's points as {worth!r}, not as a number like 40.00."
        )
    points = float(worth.replace(",", "."))
    may_be_grouped = re.fullmatch(r"[1-9][0-9]?[.,][0-9]{3}", worth)
    if may_be_grouped and points * 1000 <= _MOST_POINTS and points != expected:
        raise CourseError(
            f"{sheet.name} gives the assignment's points as {worth!r}, which may be {points:g} or "
            f"{points * 1000:g}. Write them with two decimals."
        )
    return points


def _importable(sheet: Sheet, column: int, rows: list[Row]) -> list[list[str]]:
    """Without the columns whose old values an import would restore."""
    known = {place: t for t in _TITLES[sheet.kind] if (place := sheet.column(t)) is not None}
    header = [known.get(place, title) for place, title in enumerate(sheet.header)]
    order = [*known, column] if sheet.kind == "canvas" else list(range(len(header)))
    comments = sheet.column("Feedback comments") if sheet.kind == "moodle" else None
    if comments is not None and not any(row.get(comments) for row in rows):
        order.remove(comments)  # Empty cells would erase the comments written since.
    return [[cells[n] for n in order] for cells in (header, *(row.cells for row in rows))]
