"""The ids under which other systems know the gradebook's students."""

from collections import defaultdict

from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind
from autograder.layout import Assignment

LOGINS = RecordKind("login", str, course_wide=True)
"""A roster's id for the student. It differs from the gradebook's if a download came first."""


class StudentIndex:
    def __init__(self, assignment: Assignment, book: Book) -> None:
        students, logins = book.students(), LOGINS.read(book)
        self._ids = {*students, *assignment.students_with_work()}
        self._by_label: dict[str, list[str]] = defaultdict(list)
        for student, row in students.items():
            name = " ".join(filter(None, (row.first_name, row.last_name)))
            labels = (student, logins.get(student), row.email, row.lms_user_id, name)
            for label in {label.casefold() for label in labels if label}:
                self._by_label[label].append(student)

    def find(self, text: str) -> str:
        """The student with this id or, failing that, this login, email address, LMS id or name."""
        if text in self._ids:
            return text
        found = self._by_label[text.casefold()]
        if len(found) > 1:
            raise CourseError(f"{text!r} could be {' or '.join(found)}. Give one of these ids.")
        if not found:
            raise UnknownStudent(f"The gradebook has no student {text!r}.")
        return found[0]


def find_student(assignment: Assignment, book: Book, text: str) -> str:
    return StudentIndex(assignment, book).find(text)


def add_student(book: Book, student: str) -> None:
    with book.engine.begin() as connection:
        connection.execute(book.table("student", connection).insert(), {"id": student})


class UnknownStudent(CourseError):
    pass
