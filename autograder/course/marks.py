"""Each student's standing in the gradebook: automatic scores, manual marks and comments."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa

from autograder.course.deadline import Arrival, Deadline, read_deadline, write_extensions
from autograder.course.earlier import EARLIER, Earlier, answer_digest, grade_score, hand_marks
from autograder.course.gradebook import Book, open_book
from autograder.course.lock import course_lock
from autograder.grading.results import Result
from autograder.intake.upload import read_upload
from autograder.layout import Assignment

Standing = Literal["final", "unmarked", "not-graded", "unreadable", "missing", "grader-error"]
_AWAITS_GRADING = ("not-graded", "grader-error")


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
    """With the student's extension."""
    timestamp: datetime | None = None
    penalty: float = 0.0
    result: Result | None = None
    cells: dict[str, CellMark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    days_late: int = 0
    notices: list[str] = field(default_factory=list)
    """Sentences for the instructor on what needs a person."""
    undecided: bool = False
    """Lateness may still change the score. A notice says what would settle it."""
    on_time_work: Path | None = None
    """The folder of on-time work that late work replaced."""
    on_time_score: float | None = None
    """What that work earned. `score` is never less."""

    @property
    def has_score(self) -> bool:
        return self.standing in ("final", "unmarked")

    @property
    def raw_score(self) -> float:
        return round(sum(cell.score or 0.0 for cell in self.cells.values()), 6)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty, self.on_time_score or 0.0), 6)

    @property
    def status(self) -> str:
        """The standing, unless lateness keeps the grade from being final."""
        return "late-undecided" if self.standing == "final" and self.undecided else self.standing


def read_marks(assignment: Assignment) -> list[Marks]:
    """Everyone in the gradebook or with work in `submitted/`, by student id.

    Penalties are worked out here, from the deadline and the marks as they are now.
    """
    with open_book(assignment) as book:
        return marks_in(book, assignment, upload_digests(assignment))


def settle(assignment: Assignment) -> list[Marks]:
    """As `read_marks`, and the gradebook's copy of the penalties is brought up to date."""
    with course_lock(assignment.course), open_book(assignment) as book:
        everyone = marks_in(book, assignment, upload_digests(assignment))
        write_lateness(book, assignment, everyone)
    return everyone


def upload_digests(assignment: Assignment) -> dict[str, str]:
    students = assignment.students_with_work()
    return {s: read_upload(assignment.submitted(s)).fingerprint() for s in students}


def marks_in(book: Book, assignment: Assignment, uploads: dict[str, str]) -> list[Marks]:
    students, submissions, stored = book.students(), book.submissions(), book.stored()
    cells = {cell.id: cell for cell in book.cells()}
    grades, comments = (_by_page(book, table, list(cells)) for table in ("grade", "comment"))
    deadline, earlier = read_deadline(assignment, book), EARLIER.read(book)
    max_score = round(sum(cell.max_score or 0 for cell in cells.values()), 6)
    everyone = []
    for student in sorted({*students, *uploads}):
        marks, own = Marks(student, "missing", max_score, due=deadline.due_for(student)), {}
        for name in ("first_name", "last_name", "email", "lms_user_id"):
            setattr(marks, name, getattr(students.get(student), name, None))
        if submission := submissions.get(student):
            marks.timestamp = submission.timestamp
            for grade in grades[submission.page_id]:
                cell = cells[grade.cell_id]
                own[cell.name], marks.cells[cell.name] = grade, _cell_mark(grade, cell.max_score)
            for comment in comments[submission.page_id]:
                if comment.manual_comment:
                    marks.comments[cells[comment.cell_id].name] = comment.manual_comment
        marks.result = stored[student].result if student in stored else None
        marks.standing = _standing(marks, uploads.get(student))
        if submission or student in uploads:
            _apply_deadline(marks, assignment, deadline)
        if marks.on_time_work and marks.result and marks.standing not in _AWAITS_GRADING:
            history = earlier.get(student, Earlier())
            history.keep_marks(marks.result, hand_marks(own))
            _protect_on_time_grade(marks, assignment, marks.result, marks.on_time_work, history)
        everyone.append(marks)
    return everyone


def write_lateness(book: Book, assignment: Assignment, everyone: list[Marks]) -> None:
    """Copies times, extensions and penalties to where nbgrader and the formgrader read them."""
    write_extensions(book, read_deadline(assignment, book))
    submissions, times, penalties = book.submissions(), [], []
    for marks in everyone:
        row = submissions.get(marks.student)
        if row is None or marks.standing in _AWAITS_GRADING:
            continue
        if row.timestamp != marks.timestamp:
            times.append({"key": row.id, "timestamp": marks.timestamp})
        if (row.penalty or 0.0) != marks.penalty:
            penalties.append({"key": row.page_id, "late_submission_penalty": marks.penalty})
    if times or penalties:
        with book.engine.begin() as connection:
            book.update(connection, "submitted_assignment", times)
            book.update(connection, "submitted_notebook", penalties)


def _by_page(book: Book, table_name: str, cell_ids: list[str]) -> dict[str, list[Any]]:
    rows: dict[str, list[Any]] = defaultdict(list)
    if cell_ids:
        table = book.table(table_name)
        for row in book.rows(sa.select(table).where(table.c.cell_id.in_(cell_ids))):
            rows[row.notebook_id].append(row)
    return rows


def _cell_mark(grade: Any, max_score: float) -> CellMark:
    by_hand = grade.manual_score is not None
    return CellMark(max_score, grade_score(grade), by_hand, bool(grade.needs_manual_grade))


def _standing(marks: Marks, sent: str | None) -> Standing:
    result, cells = marks.result, marks.cells.values()
    if result and result.status == "grader-error":
        return "grader-error"
    if sent and (result is None or result.upload != sent):
        return "not-graded"
    if cells and all(cell.score is not None and not cell.needs_person for cell in cells):
        return "final"  # Work that the grader could not read can be marked wholly by hand.
    if result is None:
        return "missing"
    return "unmarked" if result.status == "graded" else result.status


def _apply_deadline(marks: Marks, assignment: Assignment, deadline: Deadline) -> None:
    student = marks.student
    arrival = deadline.arrival(student, assignment.submitted(student), marks.timestamp)
    marks.timestamp, marks.days_late = arrival.time, arrival.days_late
    marks.penalty = deadline.penalty(marks.raw_score, arrival.days_late)
    marks.on_time_work = deadline.on_time_work(assignment, student, arrival)
    marks.notices += arrival.receipt.problems
    if arrival.receipt.problems and marks.standing == "missing":
        marks.standing = "unreadable"
    if arrival.time is None and arrival.late is not False and marks.standing != "missing":
        marks.undecided = bool(deadline.due and deadline.policy.percent_per_day)
        if arrival.late or marks.undecided:
            marks.notices.append(_no_time_notice(arrival))


def _no_time_notice(arrival: Arrival) -> str:
    cause, remedy = "It is not known when this was handed in", "`autograder handed-in`"
    if arrival.late:
        cause = "Canvas marks this as late but gives no time"
    elif arrival.receipt.listed:
        cause, remedy = "Moodle's time for this has no zone", "`autograder deadline --zone`"
    elif arrival.receipt.system == "moodle":
        remedy = f"`autograder collect --roster WORKSHEET` or {remedy}"
    return f"{cause}, so no penalty is applied. Give it with {remedy}."


def _protect_on_time_grade(
    marks: Marks, assignment: Assignment, latest: Result, folder: Path, history: Earlier
) -> None:
    where = folder.relative_to(assignment.course.root).as_posix()
    result = history.results.get(read_upload(folder).fingerprint())
    if result is None:
        marks.undecided = True
        marks.notices.append(f"The on-time work in {where} is not graded. Run `autograder grade`.")
        return
    scores = {cell: history.score(result, cell) for cell in marks.cells}
    if all(score is None for score in scores.values()):
        marks.notices.append(f"Late work replaced the work in {where}, which is {result.status}.")
        return
    earned = round(sum(score or 0.0 for score in scores.values()), 6)
    # An answer that did not change gets its mark in the formgrader, with the late work.
    changed = (c for c in scores if answer_digest(result, c) != answer_digest(latest, c))
    unmarked = [cell for cell in changed if scores[cell] is None]
    at_best = earned + sum(marks.cells[cell].max_score for cell in unmarked)
    late_score = marks.score if marks.has_score else None
    marks.on_time_score = earned
    marks.penalty = round(max(0.0, marks.raw_score - marks.score), 6)
    if late_score is None or earned > late_score:
        outcome = "cannot be graded" if late_score is None else f"would get {late_score:g}"
        marks.notices.append(
            f"The late resubmission {outcome}, so the {earned:g} earned on time stand ({where})."
        )
    if late_score is None:
        marks.standing = "final"
    if unmarked and at_best > marks.score:
        marks.undecided = True
        marks.notices.append(
            f"The on-time work in {where} could earn up to {at_best:g}. Mark its "
            f"{', '.join(unmarked)} with `autograder mark-on-time`."
        )
    elif not marks.undecided and late_score is not None and late_score >= earned:
        marks.notices.append(f"The late resubmission counts. The on-time work earned {earned:g}.")
