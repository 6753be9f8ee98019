"""Grades submissions to one assignment. Every command and every route comes through here."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from autograder.cells import Role
from autograder.diagnosis.catalogue import load_catalogues
from autograder.diagnosis.exercise import Exercise
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.search import MOST_MISTAKES, diagnose
from autograder.diagnosis.variations import Convention
from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading import formgrader_notebook
from autograder.grading.attempt import Attempt
from autograder.grading.causes import causes_as_found
from autograder.grading.earlier_slips import fairer, without_earlier_slips
from autograder.grading.faults import as_sentence, describe_cause
from autograder.grading.own_code import OwnCode
from autograder.harness.cases import CaseStore
from autograder.harness.code_under_test import RecordingReference
from autograder.harness.collect import load_rubrics
from autograder.harness.data_files import enter_workers_copy
from autograder.harness.rubric import Rubric
from autograder.intake.answers import Answers, Code
from autograder.intake.choose_file import read_answers
from autograder.intake.experiments import invited_failures
from autograder.intake.handout import Handout
from autograder.intake.notebook import Cell, squeeze
from autograder.intake.size_limits import Unreadable
from autograder.intake.upload import Upload
from autograder.layout import Assignment
from autograder.replies import Detail, Graded, Outline
from autograder.results import ExerciseResult, LineScore, Result, Status
from autograder.sandbox import protocol
from autograder.sandbox.pool import SandboxPool
from autograder.sandbox.session import Session

_NOTED_CELL_PROBLEMS = 10


class Grader:
    def __init__(self, assignment: Assignment, sandboxes: SandboxPool) -> None:
        """Raises unless the suite loads and gives the reference full marks."""
        self.assignment, self._sandboxes = assignment, sandboxes
        self._support = assignment.support_files()
        self.handout = Handout(assignment)
        enter_workers_copy(assignment)
        self._store = CaseStore(assignment.suite)
        adapted = self.handout.adapted
        adapted.require_current(assignment.name, assignment.settings)
        rubrics = load_rubrics(assignment, self._store)
        self.rubrics = {name: each for name, each in rubrics.items() if name not in adapted.dropped}
        if self.rubrics.keys() != self.handout.stubs.keys():
            raise CourseError(
                f"The suite of {assignment.name} grades {sorted(self.rubrics)}, but the released "
                f"notebook has the answer cells {sorted(self.handout.stubs)}. Make them agree, "
                "then run `autograder build`."
            )
        self.catalogues = load_catalogues(assignment, self.handout.stubs)
        self._check_costs({line for each in rubrics.values() for line in each.lines})
        self._exercises = {
            name: self.rubrics[name].fitted(partial(self._prepare, name))
            for name in self.handout.stubs
        }
        self._points = {n: round(sum(r.worth.values()), 6) for n, r in self._in_handout_order()}
        self._max_score = round(sum(self._points.values()), 6)

    def _in_handout_order(self) -> list[tuple[str, Rubric]]:
        return [(name, self.rubrics[name]) for name in self.handout.stubs]

    def _check_costs(self, lines: set[str]) -> None:
        for catalogue in self.catalogues.values():
            for variation in catalogue.examples:
                if unknown := set(variation.costs) - lines:
                    raise CourseError(
                        f"{variation.id!r} costs {sorted(unknown)}, but the suite has no such test."
                    )

    def _prepare(self, name: str) -> Exercise:
        """Runs the suite on the reference, which must pass, to learn what it will ask of all."""
        rubric, catalogue = self.rubrics[name], self.catalogues[name]
        reference = RecordingReference(catalogue.source, catalogue.earlier)
        runner = CaseRunner(name, catalogue, reference)
        for cause in causes_as_found(diagnose(rubric, runner))[:1]:
            message = describe_cause(cause, runner, explain=False, cell_problem=None).message
            line = cause.evidence and cause.evidence.case.line.id
            raise CourseError(f"The reference solution of {name} fails test_{line}: {message}")
        for test in rubric.effect_tests:
            if unknown := set(test.stages) - rubric.stages.keys():
                raise CourseError(
                    f"test_{test.id} names {sorted(unknown)}: {name} has no such stage."
                )
        return Exercise(
            rubric, catalogue, self.handout.stubs[name].source, reference.plain_requests()
        )

    def outline(self) -> Outline:
        lines = {
            name: [LineScore(n, rubric.lines[n].title, w, w) for n, w in rubric.worth.items()]
            for name, rubric in self._in_handout_order()
        }
        essentials = {
            name: [test.title for test in rubric.effect_tests if test.is_essential]
            for name, rubric in self._in_handout_order()
        }
        accepted: dict[str, tuple[str, list[str]]] = {}
        for name, catalogue in self.catalogues.items():
            for variation in catalogue.examples:
                if variation.id in catalogue.accepted:
                    tolerated = "" if isinstance(variation, Convention) else "Not charged: "
                    says = tolerated + variation.says
                    accepted.setdefault(variation.id, (says, []))[1].append(name)
        written = {name: self.handout.points[name] for name in self.handout.written}
        return Outline(
            self._points, written, lines, essentials, accepted, self._store.new_content()
        )

    def grade(
        self, upload: Upload, detail: Detail, notebook: bool = False, recorded: Result | None = None
    ) -> Graded:
        """`notebook` adds the one for the formgrader. The repairs in a `recorded` result of the
        same work are not searched for again."""
        answers, started = None, time.process_time()
        for catalogue in self.catalogues.values():
            catalogue.forget_objects()
        try:
            answers = read_answers(upload, self.handout)
            missing = Result(Status.MISSING, None, self._max_score, notes=["No file was sent."])
            result = self._grade(answers, detail, started, recorded) if answers else missing
        except Unreadable as problem:
            result = Result(Status.UNREADABLE, None, self._max_score, notes=[str(problem)])
        except Exception as error:
            notes = [
                f"The grader failed, not the student: {describe_failure(error, self.assignment)}"
            ]
            return Graded(Result(Status.GRADER_ERROR, None, self._max_score, notes=notes))
        result.upload = upload.fingerprint()
        if not notebook:
            return Graded(result)
        marked = formgrader_notebook.build(self.handout, answers, result, self._points)
        return Graded(result, {self.handout.name: marked})

    @contextmanager
    def _session(self, answers: Answers, started: float) -> Iterator[Session]:
        cells = [
            protocol.ProgramCell(code.label, code.cell.source, code.role) for code in answers.code
        ]
        setup = protocol.ProgramCell("the setup cell", self.handout.setup, Role.SETUP)
        names, stubs = self.handout.names, [stub.source for stub in self.handout.stubs.values()]
        program = protocol.Program([setup, *cells], names, stubs, self._support, answers.helpers)
        with self._sandboxes.session(program, started) as session:
            yield session

    def _grade(
        self, answers: Answers, detail: Detail, started: float, recorded: Result | None
    ) -> Result:
        with self._session(answers, started) as session:
            attempts, reused = {}, {}
            for done, name in enumerate(self._exercises, start=1):
                session.keep_time_for(len(self._exercises) - done)
                earlier = recorded.exercises.get(name) if recorded else None
                attempts[name], reused[name] = self._reattempt(name, answers, session, earlier)
            code_of = partial(OwnCode, answers=answers, handout=self.handout)
            spared = {
                name: without_earlier_slips(exercise, attempts, code_of, self.handout, session)
                for name, exercise in self._exercises.items()
                if not reused[name]
            }
            # What only adds detail comes last, so that its time cannot change a score.
            faulty = [attempts[n] for n, each in spared.items() if not each or each.result.faults]
            for attempt in sorted(faulty, key=lambda each: not each.score_needs_repair):
                if attempt.score_needs_repair or detail is not Detail.SCORE:
                    attempt.search_for_repair()
            explain = detail is Detail.FEEDBACK
            exercises = {
                name: reused[name] or fairer(attempt.result(explain), spared[name])
                for name, attempt in attempts.items()
            }
        if setup_problem := session.cell_problems.get(0):
            raise CourseError(f"The handout's setup cell fails. {as_sentence(setup_problem)}")
        holds = [
            f"{name} is held. {result.hold.reason} {result.hold.remedy}"
            for name, result in exercises.items()
            if result.hold
        ]
        invited = invited_failures(session.cell_problems, answers, self.handout)
        if any("NameError" in fault.message for e in exercises.values() for fault in e.faults):
            invited.clear()  # One of them may be the cause.
        notes = holds + answers.notes + _cell_notes(answers, session, invited)
        if holds:
            return Result(
                Status.HELD, None, self._max_score, exercises, notes, self._digests(answers)
            )
        score = round(sum(exercise.score for exercise in exercises.values()), 6)
        return Result(
            Status.GRADED, score, self._max_score, exercises, notes, self._digests(answers)
        )

    def grade_code(self, exercise: str, source: str) -> ExerciseResult:
        """Grade one answer cell by itself, in the sandbox."""
        answers = self._as_answers(exercise, source)
        with self._session(answers, time.process_time()) as session:
            attempt = self._attempt(exercise, answers, session)
            if attempt.score_needs_repair:
                attempt.search_for_repair()
            return attempt.result(explain=False)

    def passes(self, exercise: str, source: str) -> bool:
        """Whether one answer cell would get full marks."""
        with self._session(self._as_answers(exercise, source), time.process_time()) as session:
            return self._exercises[exercise].passes(session)

    def _as_answers(self, exercise: str, source: str) -> Answers:
        earlier = self.catalogues[exercise].earlier.exercises
        texts = {name: self.catalogues[name].source for name in earlier} | {exercise: source}
        return Answers("", [Code(Cell("code", texts[n]), n, Role.OWN, [n]) for n in texts])

    def _attempt(
        self, name: str, answers: Answers, session: Session, most_mistakes: int = MOST_MISTAKES
    ) -> Attempt:
        code = OwnCode(name, answers, self.handout)
        return Attempt(self._exercises[name], code, session, most_mistakes)

    def _reattempt(
        self, name: str, answers: Answers, session: Session, recorded: ExerciseResult | None
    ) -> tuple[Attempt, ExerciseResult | None]:
        """With the recorded result made ready for feedback, where that spares a search."""
        has_promoted = self.catalogues[name].has_promoted
        if recorded and recorded.faults and not (recorded.mistakes or has_promoted):
            attempt = self._attempt(name, answers, session, most_mistakes=0)
            if result := attempt.illustrated(recorded):
                return attempt, result
        attempt = self._attempt(name, answers, session)
        was_searched = attempt.score_needs_repair
        return attempt, attempt.illustrated(recorded) if recorded and was_searched else None

    def _digests(self, answers: Answers) -> dict[str, str]:
        code = {
            name: digest(*(code.cell.source for code in answers.code if name in code.exercises))
            for name in self.handout.stubs
        }
        return code | {key: text and digest(squeeze(text)) for key, text in answers.written.items()}


def _cell_notes(answers: Answers, session: Session, invited: set[int]) -> list[str]:
    notes = []
    for index, problem in sorted(session.cell_problems.items()):
        code = answers.code[index - 1]
        if code.role not in (Role.LOCKED, Role.STUB) and index not in invited:
            place = problem.where if problem.where.startswith(code.label) else code.label
            notes.append(f"Dropped a statement in {place}. {as_sentence(problem)}")
    skipped = "The experiments took too long, so those that no answer depends on were skipped."
    return notes[:_NOTED_CELL_PROBLEMS] + [skipped] * session.omissions.experiments


def describe_failure(error: Exception, assignment: Assignment) -> str:
    """The error and where it arose, with paths as the instructor knows them."""
    text = str(error)
    if not isinstance(error, CourseError):
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(assignment.course.root))]
        place = (own or frames)[-1]
        text = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
    return text.replace(f"{assignment.course.root}/", "")
