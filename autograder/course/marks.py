"""Each student's standing in the gradebook: automatic scores, manual marks and comments."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from autograder.course.gradebook import Book, open_book
from autograder.grading.results import Result
from autograder.intake.upload import read_upload
from autograder.layout import Assignment

Standing = Literal["final", "unmarked", "not-graded", "unreadable", "missing", "grader-error"]


@dataclass
class CellMark:
    max_score: float
    score: float | None = None
    """The manual mark if there is one, plus extra credit. None if there is no mark of any kind."""
    by_hand: bool = False
    needs_person: bool = False


@dataclass
class Marks:
    student: str
    standing: Standing
    max_score: float
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None
    due: datetime | None = None
    timestamp: datetime | None = None
    penalty: float = 0.0
    result: Result | None = None
    cells: dict[str, CellMark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    days_late: int = 0
    notices: list[str] = field(default_factory=list)
    """Sentences for the instructor on what needs a person."""

    @property
    def has_score(self) -> bool:
        return self.standing in ("final", "unmarked")

    @property
    def raw_score(self) -> float:
        return round(sum(cell.score or 0.0 for cell in self.cells.values()), 6)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty), 6)


def read_marks(assignment: Assignment) -> list[Marks]:
    """Everyone in the gradebook or with work in `submitted/`, by student id."""
    with open_book(assignment) as book:
        students, submissions, stored = book.students(), book.submissions(), book.stored()
        cells = {cell.id: cell for cell in book.cells()}
        grades, comments = (_by_page(book, table, list(cells)) for table in ("grade", "comment"))
        due = book.due_date()
    max_score = round(sum(cell.max_score or 0 for cell in cells.values()), 6)
    with_work, everyone = set(assignment.students_with_work()), []
    for student in sorted({*students, *with_work}):
        marks = Marks(student, "missing", max_score, due=due)
        for name in ("first_name", "last_name", "email", "lms_user_id"):
            setattr(marks, name, getattr(students.get(student), name, None))
        if submission := submissions.get(student):
            marks.timestamp, marks.penalty = submission.timestamp, submission.penalty or 0.0
            for grade in grades[submission.page_id]:
                cell = cells[grade.cell_id]
                marks.cells[cell.name] = _cell_mark(grade, cell.max_score)
            for comment in comments[submission.page_id]:
                if comment.manual_comment:
                    marks.comments[cells[comment.cell_id].name] = comment.manual_comment
        marks.result = stored[student].result if student in stored else None
        marks.standing = _standing(marks, assignment, student in with_work)
        everyone.append(marks)
    return everyone


def _by_page(book: Book, table_name: str, cell_ids: list[str]) -> dict[str, list[Any]]:
    rows: dict[str, list[Any]] = defaultdict(list)
    if cell_ids:
        table = book.table(table_name)
        for row in book.rows(sa.select(table).where(table.c.cell_id.in_(cell_ids))):
            rows[row.notebook_id].append(row)
    return rows


def _cell_mark(grade: Any, max_score: float) -> CellMark:
    by_hand = grade.manual_score is not None
    base = grade.manual_score if by_hand else grade.auto_score
    score = None if base is None else base + (grade.extra_credit or 0.0)
    return CellMark(max_score, score, by_hand, bool(grade.needs_manual_grade))


def _standing(marks: Marks, assignment: Assignment, has_work: bool) -> Standing:
    result, cells = marks.result, marks.cells.values()
    if result and result.status == "grader-error":
        return "grader-error"
    sent = read_upload(assignment.submitted(marks.student)).fingerprint() if has_work else None
    if sent and (result is None or result.upload != sent):
        return "not-graded"
    if cells and all(cell.score is not None and not cell.needs_person for cell in cells):
        return "final"  # Work that the grader could not read can be marked wholly by hand.
    if result is None:
        return "missing"
    return "unmarked" if result.status == "graded" else result.status
