"""The ids under which other systems know the gradebook's students."""

from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind
from autograder.layout import Assignment

LOGINS = RecordKind("login", str, course_wide=True)
"""A roster's id for the student. It differs from the gradebook's if a download came first."""


def find_student(assignment: Assignment, book: Book, text: str) -> str:
    """The student with this id or, failing that, this login, email address, LMS id or name."""
    students, logins = book.students(), LOGINS.read(book)
    if text in students or text in assignment.students_with_work():
        return text
    found = []
    for student, row in students.items():
        name = " ".join(filter(None, (row.first_name, row.last_name)))
        labels = (student, logins.get(student), row.email, row.lms_user_id, name)
        if text.casefold() in (label.casefold() for label in labels if label):
            found.append(student)
    if len(found) > 1:
        raise CourseError(f"{text!r} could be {' or '.join(found)}. Give one of these ids.")
    if not found:
        raise UnknownStudent(f"The gradebook has no student {text!r}.")
    return found[0]


def add_student(book: Book, student: str) -> None:
    with book.engine.begin() as connection:
        connection.execute(book.table("student", connection).insert(), {"id": student})


class UnknownStudent(CourseError):
    pass
