"""Decides which grades are final. Every export, page and report gets its grades from here.

A grade is final only when it was computed from the present work, suite and settings, and nothing
about it is in doubt. That is worked out afresh on each reading, so no change can go unnoticed.
"""

from collections import defaultdict
from collections.abc import Iterator

from autograder.cells import check_id
from autograder.course import doubts
from autograder.course.arrival import Receipt, read_receipt
from autograder.course.basis import Basis
from autograder.course.final_grade import PERSONAL, Doubt, FinalGrade
from autograder.course.late import penalty
from autograder.course.late.deadline import read_deadline
from autograder.course.late.on_time_work import protect_on_time_grade
from autograder.course.submissions import uncollected
from autograder.course.teams.hand_ins import TeamWork, team_work
from autograder.course.teams.membership import MEMBERSHIPS, TEAM_ACCOUNTS
from autograder.gradebook.book import Book, open_book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.lock import can_change, course_lock
from autograder.gradebook.outdated_marks import OUTDATED
from autograder.gradebook.records import RecordKind
from autograder.gradebook.replaced_work import REPLACED_WORK, ReplacedWork, automatic_score
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.results import Result, Status

WITHDRAWN = RecordKind("withdrawn", str)
"""The digest of graded work whose removal from `submitted/` the instructor has confirmed."""


def read_grades(assignment: Assignment) -> list[FinalGrade]:
    """Everyone in the gradebook or with work in `submitted/`, by student id.

    A team comes once, under the submission that stands for it. `by_student` shares its grade out.
    """
    with open_book(assignment) as book:
        return grades_in(book, assignment, upload_digests(assignment))


def refresh_grades(assignment: Assignment) -> list[FinalGrade]:
    """As `read_grades`. nbgrader's copy of the penalties is brought up to date, if it can be."""
    if not can_change(assignment.course):
        return read_grades(assignment)
    with course_lock(assignment.course), open_book(assignment) as book:
        everyone = grades_in(book, assignment, upload_digests(assignment))
        penalty.write_lateness(book, assignment, everyone)
    return everyone


def upload_digests(assignment: Assignment) -> dict[str, str]:
    students = assignment.students_with_work()
    return {s: read_upload(assignment.submitted(s)).fingerprint() for s in students}


def grades_in(book: Book, assignment: Assignment, uploads: dict[str, str]) -> list[FinalGrade]:
    evidence = _Evidence(book, assignment, uploads)
    return [evidence.grade_of(student) for student in evidence.everyone]


class _Evidence:
    """All that bears on one assignment's grades, read in bulk."""

    def __init__(self, book: Book, assignment: Assignment, uploads: dict[str, str]) -> None:
        self.assignment, self.uploads, self.basis = assignment, uploads, Basis.of(assignment)
        self.students, self.submissions = book.students(), book.submissions()
        self.stored, self.grades, self.comments = book.stored(), book.grades(), book.comments()
        self.points = book.points()
        self.deadline, self.replaced = read_deadline(assignment, book), REPLACED_WORK.read(book)
        self.outdated, self.withdrawn = OUTDATED.read(book), WITHDRAWN.read(book)
        self.uncollected = uncollected(assignment)
        self.memberships, self.accounts = MEMBERSHIPS.read(book), TEAM_ACCOUNTS.read(book)
        with_trace = {*self.submissions, *self.uncollected}
        found = team_work(assignment, book, self.deadline, uploads, with_trace)
        self.teams = {team.submitter: team for team in found}
        self.everyone = self._submitters({*uploads, *with_trace})
        for team in self.teams.values():
            self.deadline.share_extension(team.students)
        self.senders, self.removed = defaultdict(list), defaultdict(list)
        for student, upload in uploads.items():
            self.senders[upload].append(student)
        for student, stored in self.stored.items():
            if student not in uploads and stored.last_result:
                self.removed[stored.last_result.upload].append(student)

    def _submitters(self, active: set[str]) -> list[str]:
        """Everyone but those for whom a teammate's work stands, and idle accounts of teams."""
        represented = {s for team in self.teams.values() for s in team.students} - self.teams.keys()
        return sorted((active | (self.students.keys() - self.accounts.keys())) - represented)

    def grade_of(self, student: str) -> FinalGrade:
        grade, receipt = (
            self._as_recorded(student),
            read_receipt(self.assignment.submitted(student)),
        )
        team = self.teams.get(student)
        grade.doubts += self._about_the_hand_in(team.students if team else [student])
        if team:
            self._share(grade, team)
        obstacle = self._about_the_result(grade)
        grade.doubts += [obstacle] if obstacle else self._about_the_marks(grade, receipt)
        grade.remarks += self._remarks(student, receipt)
        if student in self.uploads or (student in self.submissions and not obstacle):
            earlier = team.earlier if team else []
            penalty.apply_deadline(grade, self.assignment, self.deadline, receipt, earlier)
        if grade.on_time_work and not obstacle:
            history = self.replaced.get(student, ReplacedWork())
            protect_on_time_grade(grade, self.assignment, self.deadline, history, self.basis)
        return grade

    def _about_the_hand_in(self, students: list[str]) -> Iterator[Doubt]:
        for student in students:
            if student in self.uncollected:
                yield doubts.uncollected(student, self.uncollected[student])
            if student in self.memberships and self.memberships[student].problem:
                yield doubts.unsure_team(self.memberships[student].problem)

    def _share(self, grade: FinalGrade, team: TeamWork) -> None:
        grade.members = [self._person(s) for s in team.students if s not in self.accounts]
        if team.doubt:
            grade.doubts.append(team.doubt)

    def _person(self, student: str) -> FinalGrade:
        grade = FinalGrade(student, round(sum(self.points.values()), 6))
        for name in PERSONAL:
            setattr(grade, name, getattr(self.students.get(student), name, None))
        grade.team = self.memberships[student].team if student in self.memberships else ""
        return grade

    def _as_recorded(self, student: str) -> FinalGrade:
        grade = self._person(student)
        grade.due, grade.comments = self.deadline.due_for(student), self.comments.get(student, {})
        grade.timestamp = getattr(self.submissions.get(student), "timestamp", None)
        grade.result = self.stored[student].result if student in self.stored else None
        for name, row in self.grades.get(student, {}).items():
            grade.cells[name] = CellMark.of(row, self.points[name])
        return grade

    def _about_the_result(self, grade: FinalGrade) -> Doubt | None:
        """Why the stored result does not speak for the present work, suite and settings."""
        result, sent = grade.result, self.uploads.get(grade.student)
        if result is None:
            return doubts.NEW_WORK if sent else None
        if sent is None:
            if (
                result.status is Status.MISSING
                or self.withdrawn.get(grade.student) == result.upload
            ):
                return doubts.NOTHING_SENT
            return doubts.removed(self.senders.get(result.upload, []))
        if result.status is Status.GRADER_ERROR:
            return doubts.grader_error(result)
        if result.upload != sent:
            return doubts.NEW_WORK
        if not self.basis.gave(result, self.stored[grade.student].fingerprint):
            return doubts.NEW_BASIS
        return None if _is_in_gradebook(result, grade.cells) else doubts.OTHER_GRADEBOOK

    def _about_the_marks(self, grade: FinalGrade, receipt: Receipt) -> Iterator[Doubt]:
        result, cells = grade.result, grade.cells
        outdated = self.outdated.get(grade.student, {})
        if result is None or not result.was_read:
            # Work that the grader could not read can be marked wholly by hand.
            rescaled = {
                n for n in cells if n in outdated and outdated[n].max_score != self.points[n]
            }
            marked = (
                cell.manual is not None and (name in rescaled or not cell.flagged)
                for name, cell in cells.items()
            )
            if not (cells and all(marked)):
                yield doubts.nothing_to_grade(result, receipt.problems)
                return
        found = [
            *doubts.in_marks(cells, outdated),
            *doubts.in_exercises(result, {n for n, c in cells.items() if c.manual is not None}),
        ]
        yield from found
        asked = {doubt.subject for doubt in found}
        if waiting := {
            n: cell for n, cell in cells.items() if cell.needs_person and n not in asked
        }:
            yield doubts.unmarked(waiting)

    def _remarks(self, student: str, receipt: Receipt) -> Iterator[str]:
        yield from receipt.problems
        if receipt.draft:
            yield "Moodle lists this work as a draft that was never submitted."
        if others := self.removed.get(self.uploads.get(student, "")):
            yield (
                f"These files were graded for {' and '.join(others[:3])}, whose folder is gone. "
                "Marks and extensions do not follow a renamed folder."
            )


def _is_in_gradebook(result: Result, cells: dict[str, CellMark]) -> bool:
    """nbgrader's own commands can rewrite a cell's points or its automatic score."""
    return all(
        (cell := cells.get(check_id(name)))
        and (cell.max_score, cell.automatic) == (exercise.max_score, automatic_score(result, name))
        for name, exercise in result.exercises.items()
    )
