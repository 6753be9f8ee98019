"""Grades submissions to one assignment. Every command and every route comes through here."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading import marked_notebook
from autograder.grading.cases import CaseStore
from autograder.grading.catalogue import load_catalogues
from autograder.grading.judge import Judge
from autograder.grading.messages import Graded, Outline
from autograder.grading.results import ExerciseResult, LineScore, Result, Status
from autograder.grading.rubric import load_rubrics
from autograder.grading.sandboxes import Sandboxes
from autograder.grading.subject import RecordingSubject, SandboxedSubject
from autograder.grading.trial import Trial
from autograder.grading.variations import Convention
from autograder.grading.verdict import as_sentence, grade_exercise
from autograder.intake.answers import Answers, Code
from autograder.intake.choose import read_answers
from autograder.intake.handout import Handout
from autograder.intake.limits import Unreadable
from autograder.intake.notebook import Cell, squeeze
from autograder.intake.upload import Upload
from autograder.layout import Assignment
from autograder.sandbox import wire
from autograder.sandbox.session import Session

_NOTED_CELL_PROBLEMS = 10


class Engine:
    def __init__(self, assignment: Assignment, sandboxes: Sandboxes) -> None:
        """Raises unless the suite loads and gives the reference full marks."""
        self.assignment, self._sandboxes = assignment, sandboxes
        self._support = assignment.support_files()
        self.handout = Handout(assignment)
        self._store = CaseStore(assignment.suite)
        self.rubrics = load_rubrics(assignment, self._store)
        if self.rubrics.keys() != self.handout.stubs.keys():
            raise CourseError(
                f"The suite of {assignment.name} grades {sorted(self.rubrics)}, but the released "
                f"notebook has the answer cells {sorted(self.handout.stubs)}. Make them agree, "
                "then run `autograder build`."
            )
        self.catalogues = load_catalogues(assignment, self.handout.stubs)
        self._check_costs()
        self._likely_requests: dict[str, list[bytes]] = {}
        self._full_marks = {name: self._grade_reference(name) for name in self.handout.stubs}
        self._points = {name: result.max_score for name, result in self._full_marks.items()}
        self._max_score = round(sum(self._points.values()), 6)

    def _check_costs(self) -> None:
        lines = {line for rubric in self.rubrics.values() for line in rubric.lines}
        for catalogue in self.catalogues.values():
            for variation in catalogue.examples:
                if unknown := set(variation.costs) - lines:
                    raise CourseError(
                        f"{variation.id!r} costs {sorted(unknown)}, but the suite has no such test."
                    )

    def _grade_reference(self, exercise: str) -> ExerciseResult:
        catalogue = self.catalogues[exercise]
        reference = RecordingSubject(catalogue.source)
        result = grade_exercise(
            Judge(self.rubrics[exercise], Trial(exercise, catalogue, reference))
        )
        self._likely_requests[exercise] = reference.plain_requests()
        for fault in result.faults:
            raise CourseError(
                f"The reference solution of {exercise} fails test_{fault.lines[0]}: {fault.message}"
            )
        return result

    def outline(self) -> Outline:
        lines: dict[str, list[LineScore]] = {n: r.lines for n, r in self._full_marks.items()}
        accepted: dict[str, tuple[str, list[str]]] = {}
        for name, catalogue in self.catalogues.items():
            for variation in catalogue.examples:
                if variation.id in catalogue.accepted:
                    tolerated = "" if isinstance(variation, Convention) else "Not charged: "
                    says = tolerated + variation.says
                    accepted.setdefault(variation.id, (says, []))[1].append(name)
        written = {name: self.handout.points[name] for name in self.handout.written}
        return Outline(self._points, written, lines, accepted, self._store.new_content())

    def grade(self, upload: Upload, explain: bool = False, rebuild: bool = False) -> Graded:
        """`explain` shrinks and plots failures. `rebuild` adds the notebook for the formgrader."""
        answers = None
        for catalogue in self.catalogues.values():
            catalogue.forget_objects()
        try:
            answers = read_answers(upload, self.handout)
            missing = Result(Status.MISSING, None, self._max_score, notes=["No file was sent."])
            result = self._grade(answers, explain) if answers else missing
        except Unreadable as problem:
            result = Result(Status.UNREADABLE, None, self._max_score, notes=[str(problem)])
        except Exception as error:
            notes = [
                f"The grader failed, not the student: {describe_failure(error, self.assignment)}"
            ]
            return Graded(Result(Status.GRADER_ERROR, None, self._max_score, notes=notes))
        result.upload = upload.fingerprint()
        if not rebuild:
            return Graded(result)
        return Graded(result, marked_notebook.build(self.handout, answers, result, self._points))

    @contextmanager
    def _session(self, answers: Answers) -> Iterator[Session]:
        cells = [wire.Cell(code.label, code.cell.source, code.role) for code in answers.code]
        setup = wire.Cell("the setup cell", self.handout.setup, "setup")
        names = self.handout.graded_names
        program = wire.Program([setup, *cells], names, self._support, answers.helpers)
        with self._sandboxes.session(program) as session:
            yield session

    def _grade(self, answers: Answers, explain: bool) -> Result:
        with self._session(answers) as session:
            exercises = {
                name: self._grade_exercise(name, answers, session, explain)
                for name in self.handout.stubs
            }
        if setup_problem := session.cell_problems.get(0):
            raise CourseError(f"The handout's setup cell fails. {as_sentence(setup_problem)}")
        score = round(sum(exercise.score for exercise in exercises.values()), 6)
        notes = answers.notes + _cell_notes(answers, session)
        return Result(
            Status.GRADED, score, self._max_score, exercises, notes, self._digests(answers)
        )

    def _grade_exercise(
        self, name: str, answers: Answers, session: Session, explain: bool
    ) -> ExerciseResult:
        def cell_problem() -> wire.Raised | None:
            problems = (
                session.cell_problems.get(index)
                for index, code in enumerate(answers.code, start=1)
                if name in code.exercises
            )
            return next(filter(None, problems), None)

        return grade_exercise(self._judge(name, session), explain, cell_problem)

    def grade_code(self, exercise: str, source: str, diagnose: bool = True) -> ExerciseResult:
        """Grade one answer cell by itself, in the sandbox."""
        code = Code(Cell("code", source), exercise, "own", [exercise])
        with self._session(Answers("", [code])) as session:
            judge = self._judge(exercise, session)
            judge.most_mistakes *= diagnose
            return grade_exercise(judge)

    def _judge(self, exercise: str, session: Session) -> Judge:
        subject = SandboxedSubject(session, exercise, self._likely_requests[exercise])
        return Judge(self.rubrics[exercise], Trial(exercise, self.catalogues[exercise], subject))

    def _digests(self, answers: Answers) -> dict[str, str]:
        code = {
            name: digest(*(code.cell.source for code in answers.code if name in code.exercises))
            for name in self.handout.stubs
        }
        return code | {key: text and digest(squeeze(text)) for key, text in answers.written.items()}


def _cell_notes(answers: Answers, session: Session) -> list[str]:
    notes = []
    for index, problem in sorted(session.cell_problems.items()):
        code = answers.code[index - 1]
        if code.role != "locked":
            place = problem.where if problem.where.startswith(code.label) else code.label
            notes.append(f"Dropped a statement in {place}. {as_sentence(problem)}")
    return notes[:_NOTED_CELL_PROBLEMS]


def describe_failure(error: Exception, assignment: Assignment) -> str:
    """The error and where it arose, with paths as the instructor knows them."""
    text = str(error)
    if not isinstance(error, CourseError):
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(assignment.course.root))]
        place = (own or frames)[-1]
        text = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
    return text.replace(f"{assignment.course.root}/", "")
