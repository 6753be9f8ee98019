"""Grades submissions to one ordinary assignment. Each test cell becomes an exercise."""

import contextlib
import io
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from autograder.errors import CourseError
from autograder.files import Files, digest
from autograder.grading.grader import describe_failure
from autograder.intake.notebook import Cell, read_notebook
from autograder.intake.ordinary.restore import Entry, Restored, restore
from autograder.intake.ordinary.submission import Submission, read_submission
from autograder.intake.ordinary.template import Kind, Slot, Template, read_templates
from autograder.intake.size_limits import Room, Unreadable
from autograder.intake.upload import Upload
from autograder.layout import LAST_BUILT, Assignment
from autograder.ordinary import explain, marked_notebook, obstacles, slips
from autograder.ordinary.execute import Execution, Outcomes
from autograder.ordinary.points import earned
from autograder.replies import Detail, Graded, Outline
from autograder.results import ExerciseResult, Fault, Hold, LineScore, Result, Status
from autograder.sandbox.confine import MAX_FILE_BYTES
from autograder.sandbox.pool import SandboxPool
from autograder.sandbox.protocol import CellReply
lazy from autograder.ordinary.jupyter_kernel import JupyterKernel

_SUBMISSION_FACTOR = 10
"""In multiples of `cpu_seconds`."""
_NOTE_CHARACTERS = 2000


@dataclass
class _Run:
    """One notebook of a submission."""

    template: Template
    restored: Restored
    files: Files = field(default_factory=dict)
    outcomes: Outcomes = field(default_factory=dict)

    @property
    def tests(self) -> Iterator[tuple[int, Slot]]:
        slots = enumerate(entry.slot for entry in self.restored.entries)
        return ((index, slot) for index, slot in slots if slot and slot.kind is Kind.TEST)


class OrdinaryGrader:
    def __init__(self, assignment: Assignment, sandboxes: SandboxPool) -> None:
        self._assignment, self._sandboxes = assignment, sandboxes
        self._settings, self._masters = assignment.settings, assignment.masters
        self._templates = read_templates(assignment)
        self._support = assignment.support_files()
        self._points = self._worth(Kind.TEST)
        self._max_score = round(sum(self._points.values()), 6)
        large = [name for name, data in self._support.items() if len(data) > MAX_FILE_BYTES]
        if large and not self._settings.run_unconfined:
            raise CourseError(
                f"{large[0]} is over the sandbox's limit of {MAX_FILE_BYTES >> 20} MB for a file. "
                "Compress or split it, or set `run_unconfined` in autograder.toml."
            )

    def _worth(self, *kinds: Kind) -> dict[str, float]:
        return {name: n for each in self._templates for name, n in each.points(*kinds).items()}

    def outline(self) -> Outline:
        return Outline(self._points, self._worth(Kind.MANUAL, Kind.TASK), {}, {}, {}, None)

    def grade(self, upload: Upload, detail: Detail, notebook: bool = False) -> Graded:
        """`notebook` adds those for the markers."""
        runs, started = dict[str, _Run](), time.process_time()
        try:
            given = self._support.keys() - self._masters.editable_files
            result = Result(Status.MISSING, None, self._max_score, notes=["No file was sent."])
            if submission := read_submission(upload, self._templates, given):
                runs = self._execute(submission, started, draws=notebook)
                result = self._result(runs, submission.notes)
                for run in runs.values() if detail is not Detail.SCORE else ():
                    self._add_slips(run, result)
        except Unreadable as problem:
            result = Result(Status.UNREADABLE, None, self._max_score, notes=[str(problem)])
        except Exception as error:
            cause = (
                f"The grader failed, not the student: {describe_failure(error, self._assignment)}"
            )
            return Graded(Result(Status.GRADER_ERROR, None, self._max_score, notes=[cause]))
        result.upload, marked = upload.fingerprint(), {}
        for template in self._templates if notebook else ():
            run = runs.get(template.name) or _Run(template, _as_released(template))
            entries = run.restored.entries
            marked[template.name] = marked_notebook.build(
                template, entries, run.outcomes, result.notes
            )
        return Graded(result, marked)

    def _execute(self, submission: Submission, started: float, draws: bool) -> dict[str, _Run]:
        sent = submission.notebooks
        runs = {t.name: _Run(t, sent[t.name]) for t in self._templates if t.name in sent}
        is_unconfined, seconds = self._settings.run_unconfined, self._settings.limits.cpu_seconds
        runnable = [
            run
            for run in runs.values()
            if (is_unconfined or run.template.language == "python") and _code(run)
        ]
        files = self._support | submission.files
        if is_unconfined:
            with JupyterKernel(seconds) as jupyter:
                execution = Execution(jupyter, files, draws)
                for run in runnable:
                    jupyter.name = run.template.kernel
                    run.outcomes = execution.run(run.restored.entries, run is not runnable[-1])
        elif runnable:
            modules = (data for name, data in submission.files.items() if name.endswith(".py"))
            code = "".join(map(_code, runnable)) + b"\n".join(modules).decode(errors="replace")
            with self._sandboxes.kernel(code, started, _SUBMISSION_FACTOR * seconds) as kernel:
                execution = Execution(kernel, files, draws)
                for run in runnable:
                    run.files = execution.files
                    run.outcomes = execution.run(run.restored.entries, run is not runnable[-1])
        return runs

    def _result(self, runs: dict[str, _Run], notes: list[str]) -> Result:
        exercises, answers = dict[str, ExerciseResult](), dict[str, str]()
        for template in self._templates:
            if run := runs.get(template.name):
                tests = {slot: self._exercise(run, index, slot) for index, slot in run.tests}
                answers |= _digests(run.restored)
            else:
                slots = [slot for slot in template.slots if slot.kind is Kind.TEST]
                tests = {slot: _scored(slot, 0.0, explain.not_attempted(slot)) for slot in slots}
                answers |= {slot.name: "" for slot in template.slots if slot.kind is not Kind.PLAIN}
            exercises |= {slot.name: tests[slot] for slot in template.slots if slot in tests}
        holds = dict.fromkeys(
            f"{e.hold.reason} {e.hold.remedy}" for e in exercises.values() if e.hold
        )
        notes = [*(f"Held. {hold}" for hold in holds), *(note[:_NOTE_CHARACTERS] for note in notes)]
        score = None if holds else round(sum((each.score for each in exercises.values()), 0.0), 6)
        status = Status.HELD if holds else Status.GRADED
        return Result(status, score, self._max_score, exercises, notes, answers)

    def _exercise(self, run: _Run, index: int, test: Slot) -> ExerciseResult:
        entries, outcomes = run.restored.entries, run.outcomes
        if index not in outcomes:
            return _scored(test, 0.0, hold=obstacles.other_language(run.template.language))
        outcome = outcomes[index]
        got = earned(outcome.reply, test.points, self._masters.ignored_stderr)
        if not got.has_failed:
            # A test that was refused something may have passed for that reason alone.
            return _scored(test, got.points, hold=outcome.obstacle)
        if explain.is_unwritten(entries, outcomes, index):
            return _scored(test, got.points, explain.not_attempted(test))
        if hold := outcome.earlier_obstacle or outcome.obstacle or got.hold:
            return _scored(test, got.points, hold=hold)
        if hold := self._failed_by_solution.get(test):
            return _scored(test, got.points, hold=hold)
        shows_hidden = bool(self._settings.show_hidden_tests)
        fault = explain.describe_failure(entries, outcomes, index, got, shows_hidden)
        return _scored(test, got.points, fault)

    @cached_property
    def _failed_by_solution(self) -> dict[Slot, Hold | None]:
        """It tells of what the sandbox lacks without refusing it, such as a library's own data."""
        notebooks = {t.name: restore(cells, t) for t, cells in self._sources.items()}
        runs = self._execute(Submission(notebooks, {}, []), time.process_time(), draws=False)
        return {
            test: obstacles.in_solution(
                [o.reply.raised for n, o in run.outcomes.items() if n <= index and o.reply.raised]
            )
            for run in runs.values()
            for index, test in run.tests
            if index in run.outcomes and run.outcomes[index].reply.raised
        }

    @cached_property
    def _sources(self) -> dict[Template, list[Cell]]:
        """The cells of the source notebooks, which grading can do without."""
        found = {}
        for template in self._templates:
            with contextlib.suppress(OSError, Unreadable):
                content = (self._assignment.course.root / LAST_BUILT / template.name).read_bytes()
                found[template] = read_notebook(template.name, io.BytesIO(content), Room())
        return found

    def _add_slips(self, run: _Run, result: Result) -> None:
        exercises = ((index, result.exercises[slot.name]) for index, slot in run.tests)
        faults = {index: e.faults[0] for index, e in exercises if e.faults and not e.mistakes}
        if not faults or self._settings.run_unconfined:
            return

        def passes(test: Entry, reply: CellReply) -> bool:
            assert test.slot
            return not earned(reply, test.slot.points, self._masters.ignored_stderr).has_failed

        entries = run.restored.entries
        solutions = {cell.grade_id: cell.source for cell in self._sources.get(run.template, [])}
        with self._sandboxes.kernel(_code(run), time.process_time(), slips.SECONDS) as kernel:
            for index, found in slips.find_slips(
                kernel, run.files, entries, run.outcomes, set(faults), solutions, passes
            ):
                faults[index].slips = found


def _code(run: _Run) -> str:
    return "".join(f"{entry.cell.source}\n" for entry in run.restored.entries if entry.runs)


def _as_released(template: Template) -> Restored:
    return restore([slot.released for slot in template.slots], template)


def _scored(
    test: Slot, points: float, fault: Fault | None = None, hold: Hold | None = None
) -> ExerciseResult:
    line = LineScore(test.name, explain.title(test), points, test.points)
    faults = [fault] if fault else []
    mistakes = [mistake.id for fault in faults for mistake in fault.mistakes]
    return ExerciseResult(
        points, test.points, mistakes, [line], faults, hold if test.points else None
    )


def _digests(restored: Restored) -> dict[str, str]:
    """A test's is of the student's code above it. An answer that may be anywhere has none."""
    digests, code = {}, ""
    for entry in restored.entries:
        if entry.is_work and entry.runs:
            code = digest(code, entry.cell.source)
        if entry.slot and entry.kind is Kind.TEST:
            digests[entry.slot.name] = digest(code)
        elif entry.slot and entry.kind.is_answer:
            if entry.is_work:
                text = entry.cell.source if entry.runs else entry.cell.squeezed
                digests[entry.slot.name] = digest(text, *entry.cell.pictures)
            elif restored.is_blank(entry):
                digests[entry.slot.name] = ""
    return digests
