"""nbgrader's API as the formgrader should see it. Assignments that the kit does not grade, and
other courses on the same server, keep nbgrader's own behaviour."""

from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.server_extensions.formgrader import base
from nbgrader.utils import capture_log, temp_attrs

from autograder import settings
from autograder.course.final_grade import FinalGrade
from autograder.course.finality import read_grades
from autograder.course.return_address import NOTHING_RETURNED, returned_by_exchange
from autograder.errors import CourseError
from autograder.gradebook.lock import can_change
from autograder.layout import Assignment, Course
from autograder.results import Status

Json = dict[str, Any]


def install() -> None:
    """nbgrader has no setting for the class that its handlers use."""
    base.NbGraderAPI = CourseAPI


class _AutogradeAnyFiles(Autograde):
    """nbgrader stops at a folder without a notebook, but the kit also reads scripts and zips."""

    def init_notebooks(self) -> None:
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        self.assignments: dict[str, list[str]] = {folder: []}


class CourseAPI(NbGraderAPI):
    """The formgrader makes a new one for each request, so what it reads is never stale."""

    exchange_missing: bool

    def __init__(self, *given: Any, **traits: Any) -> None:
        super().__init__(*given, **traits)
        self._course = Course(Path(self.coursedir.root).resolve())
        self._read: dict[str, dict[str, FinalGrade] | None] = {}
        own_exchange = self._course.root / "exchange"
        is_new = self.exchange_root == str(own_exchange) and not own_exchange.exists()
        if is_new and self._names and can_change(self._course):
            own_exchange.mkdir(exist_ok=True)  # Without it there is no Release or Collect button.
            self.exchange_missing = False

    @cached_property
    def _names(self) -> list[str]:
        is_ours = (self._course.root / settings.FILE_NAME).is_file()
        return self._course.assignment_names() if is_ours else []

    def _grades(self, name: str) -> dict[str, FinalGrade] | None:
        """By the id under which they stand. None if the kit has none to give."""
        if name not in self._read:
            self._read[name] = None
            try:
                if name in self._names and Assignment(self._course, name).students_with_work():
                    grades = read_grades(self._course.assignment(name))
                    self._read[name] = {grade.student: grade for grade in grades}
            except CourseError as error:  # The buttons that could mend it must still be shown.
                self.log.warning("The scores of %s are nbgrader's own: %s", name, error)
        return self._read[name]

    def get_submitted_students(self, assignment_id: str) -> set[str]:
        students: set[str] = super().get_submitted_students(assignment_id)
        grades = self._grades(assignment_id)
        return students if grades is None else students & grades.keys()

    def get_autograded_students(self, assignment_id: str) -> set[str]:
        """nbgrader compares timestamps, which an LMS's work lacks and `handed-in` changes."""
        if (grades := self._grades(assignment_id)) is None:
            return set(super().get_autograded_students(assignment_id))
        return {
            student
            for student, grade in grades.items()
            if grade.cells and not any(map(grade.awaits, (Status.NOT_GRADED, Status.GRADER_ERROR)))
        }

    def get_submission(self, assignment_id: str, student_id: str, *given: Any, **named: Any) -> Any:
        submission = super().get_submission(assignment_id, student_id, *given, **named)
        return submission and self._corrected(assignment_id, [submission], [submission])[0]

    def get_submissions(self, assignment_id: str) -> list[Json]:
        return self._corrected(assignment_id, super().get_submissions(assignment_id), [])

    def get_notebook_submissions(self, assignment_id: str, notebook_id: str) -> list[Json]:
        rows = super().get_notebook_submissions(assignment_id, notebook_id)
        corrected = self._corrected(assignment_id, [dict(row) for row in rows], [])
        if self._is_one_notebook(assignment_id):
            return corrected
        own = {row["student"]: row["score"] for row in rows}  # A grade is of all the notebooks.
        return [row | {"score": own[row["student"]]} for row in corrected]

    def _is_one_notebook(self, name: str) -> bool:
        return name in self._names and len(Assignment(self._course, name).notebook_names) == 1

    def _corrected(self, name: str, rows: list[Json], otherwise: list[Json]) -> list[Json]:
        """With the score that is exported, and without hand-ins that do not count for a team."""
        if (grades := self._grades(name)) is None:
            return [_named(row, row["student"]) for row in rows]
        kept = [row for row in rows if row["student"] in grades]
        for row in kept:
            grade = grades[row["student"]]
            if grade.has_score:
                row["score"] = grade.score
            if grade.members:
                members = ", ".join(member.student for member in grade.members)
                row |= {"last_name": grade.team, "first_name": members}
        return [_named(row, row["student"]) for row in kept or otherwise]

    def get_students(self) -> list[Json]:
        return [self._with_total(student) for student in super().get_students()]

    def get_student(self, student_id: str, submitted: Any = None) -> Any:
        student = super().get_student(student_id, submitted)
        return student and self._with_total(student)

    def _with_total(self, student: Json) -> Json:
        student["score"] += self._corrections.get(student["id"], 0.0)
        return _named(student, student["id"])

    @cached_property
    def _corrections(self) -> dict[str, float]:
        """What penalties and teams add to nbgrader's sum of each student's marks."""
        found: dict[str, float] = {}
        for grades in filter(None, map(self._grades, self._names)):
            for grade in (grade for grade in grades.values() if grade.has_score):
                found[grade.student] = found.get(grade.student, 0.0) - grade.raw_score
                for each in grade.for_each_page():
                    found[each.student] = found.get(each.student, 0.0) + grade.score
        return found

    def get_assignment(self, assignment_id: str, released: Any = None) -> Any:
        assignment = super().get_assignment(assignment_id, released)
        return assignment and assignment | self._averages(assignment_id)

    def get_notebooks(self, assignment_id: str) -> list[Json]:
        notebooks = super().get_notebooks(assignment_id)
        averages = self._averages(assignment_id) if self._is_one_notebook(assignment_id) else {}
        return [notebook | averages for notebook in notebooks]

    def _averages(self, name: str) -> Json:
        """Work without a score is left out: it is not a zero."""
        if (grades := self._grades(name)) is None:
            return {}
        scored = {student: grade for student, grade in grades.items() if grade.has_score}
        rows = []
        if scored:
            with self.gradebook as gradebook:
                rows = [row for row in gradebook.submission_dicts(name) if row["student"] in scored]
        parts = ("code_score", "written_score", "task_score")
        scores = {part: [row[part] for row in rows] for part in parts}
        scores["score"] = [grade.score for grade in scored.values()]
        return {f"average_{part}": mean(values or [0.0]) for part, values in scores.items()}

    def autograde(
        self, assignment_id: str, student_id: str, force: bool = True, **named: Any
    ) -> Any:
        if assignment_id not in self._names:
            return super().autograde(assignment_id, student_id, force, **named)
        with temp_attrs(self.coursedir, assignment_id=assignment_id, student_id=student_id):
            converter = _AutogradeAnyFiles(coursedir=self.coursedir, parent=self)
            converter.force = force
            return _plainly(capture_log(converter))

    def generate_assignment(self, *given: Any, **named: Any) -> Json:
        return _plainly(super().generate_assignment(*given, **named))

    def generate_feedback(self, *given: Any, **named: Any) -> Json:
        return _plainly(super().generate_feedback(*given, **named))

    def release_feedback(self, assignment_id: str, student_id: str | None = None) -> Json:
        outcome = _plainly(super().release_feedback(assignment_id, student_id))
        if outcome["success"] and assignment_id in self._names:
            returned = returned_by_exchange(Assignment(self._course, assignment_id))
            if not (student_id in returned if student_id else returned):
                outcome |= {"success": False, "error": NOTHING_RETURNED}
        return outcome


def _named(row: Json, student: str) -> Json:
    """The formgrader would write "None, None"."""
    last, first = row["last_name"], row["first_name"]
    return row | {"last_name": last or ("" if first else student), "first_name": first or ""}


def _plainly(outcome: Json) -> Json:
    """A refusal needs its message, and no traceback."""
    for kind in (".NbGraderException: ", ".ExchangeError: "):
        if kind in outcome.get("error", ""):
            outcome["error"] = outcome["error"].rpartition(kind)[2]
    return outcome
