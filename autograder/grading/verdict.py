"""Turns the judge's findings into a score, and into sentences for the student."""

import contextlib
from collections.abc import Callable, Iterable
from typing import TypeVar

from autograder.files import digest
from autograder.grading.judge import Finding, Judge
from autograder.grading.mismatch import Mismatch, show
from autograder.grading.results import (
    NOT_ATTEMPTED,
    ExerciseResult,
    Fault,
    LineScore,
    NamedMistake,
    Table,
)
from autograder.grading.shrink import shrink
from autograder.grading.subject import ReferenceFailed, StudentError
from autograder.grading.trial import Trial
from autograder.grading.variations import Mistake, Variation
from autograder.sandbox import wire
from autograder.sandbox.session import Stopped

Detail = TypeVar("Detail")


def grade_exercise(
    judge: Judge,
    explain: bool = False,
    cell_problem: Callable[[], wire.Raised | None] = lambda: None,
    has_work: Callable[[], bool] = lambda: False,
) -> ExerciseResult:
    """For a judge that has run. `explain` shrinks and plots failing cases, for the same score."""
    rubric, trial, findings = judge.rubric, judge.trial, judge.findings
    lost = {line for finding in findings for line in finding.lines}
    lines = [
        LineScore(line.id, line.title, 0.0 if line.id in lost else worth, worth)
        for line in rubric.lines.values()
        for worth in [float(line.points[rubric.exercise])]
    ]
    faults: list[Fault] = []
    unwritten = all(_is_unwritten(found.error) for found in findings)
    if lost == rubric.lines.keys() and unwritten and not has_work():
        says, hint = (
            "This exercise was not attempted.",
            "Replace each `raise` in the stub with your code.",
        )
        faults = [Fault(list(rubric.lines), "", [NamedMistake(NOT_ATTEMPTED, says, hint)])]
    else:
        for finding in findings:
            _merge(faults, _fault(finding, trial, explain, cell_problem()))
    return ExerciseResult(
        score=round(sum(line.score for line in lines), 6),
        max_score=round(sum(line.max_score for line in lines), 6),
        mistakes=list(dict.fromkeys(named.id for fault in faults for named in fault.mistakes)),
        lines=lines,
        faults=faults,
    )


def _is_unwritten(error: BaseException) -> bool:
    return isinstance(error, StudentError) and error.raised.kind == "NotImplementedError"


def _merge(faults: list[Fault], new: Fault) -> None:
    """One cause that fails several stages is told once."""
    for fault in faults:
        same_cause = (fault.message, fault.where) == (new.message, new.where)
        if same_cause and fault.mistakes == new.mistakes:
            fault.lines += [line for line in new.lines if line not in fault.lines]
            return
    faults.append(new)


def _fault(finding: Finding, trial: Trial, explain: bool, problem: wire.Raised | None) -> Fault:
    if explain and not _is_unwritten(finding.error):
        finding = shrink(finding, trial)
    error, accepted = finding.error, trial.catalogue.accepted
    fault = Fault(list(finding.lines), "", [_named(mistake) for mistake in finding.mistakes])
    show_case = True
    if isinstance(error, Stopped):
        fault.stopped, show_case = True, False
        fault.message = f"Your code {error}, so part of it could not be checked."
    elif isinstance(error, StudentError):
        raised = error.raised
        undefined = raised.kind == "NameError" and not raised.where
        show_case = not (undefined or _is_unwritten(error))
        fault.message = _describe(raised)
        if undefined and problem:
            raised = problem
            fault.message = f"The answer's cell fails. {as_sentence(problem)}"
        elif raised.kind == "NameError" and trial.subject.missing_modules:
            fault.message += ". The grader lacks a package that you import."
        fault.where, fault.code = raised.where, raised.code
    else:
        fault.message = str(error).strip()[:1000] or "The result is not the expected one."
        fault.keeps_other_mistakes = any(s.variation.id not in accepted for s in finding.reading)
    if isinstance(error, Mismatch):
        fault.tables = _details(error.tables)
        fault.plots = _details(error.plots) if explain else []
    if show_case and (arguments := finding.check.arguments):
        fault.tables = _case_tables(arguments) + fault.tables
    # Failing only certain cases is a behaviour in itself. Failing most is not, so numbers count.
    numbers = "" if finding.is_narrow else repr(fault.tables)
    fault.behaviour = digest(finding.behaviour, fault.message, numbers)[:12]
    return fault


def as_sentence(raised: wire.Raised) -> str:
    return ": ".join(filter(None, (raised.kind, raised.message)))


def _describe(raised: wire.Raised) -> str:
    if raised.is_leftover:
        return "This `raise` is left over from the stub, and stops your code. Delete it."
    if raised.kind == "NotImplementedError":
        return "This part is not written yet."
    if raised.where:
        return f"Your code raised {as_sentence(raised)}"
    return raised.message if raised.kind in ("Unusable", "NameError") else as_sentence(raised)


def _named(variation: Variation) -> NamedMistake:
    if isinstance(variation, Mistake):
        return NamedMistake(variation.id, variation.says, variation.hint)
    says = f"You follow a convention that this course does not accept: {variation.says}"
    return NamedMistake(variation.id, says, "Follow the rule as the handout states it.")


def _details(make: Callable[[], Iterable[Detail]] | None) -> list[Detail]:
    """Details run the student's code on further inputs, on which it may fail too."""
    details: list[Detail] = []
    with contextlib.suppress(StudentError, Stopped, ReferenceFailed, Mismatch):
        for detail in make() if make else ():
            details.append(detail)
    return details


def _case_tables(arguments: dict[str, object]) -> list[Table]:
    flat: dict[str, object] = {}
    for name, value in arguments.items():
        flat |= value if isinstance(value, dict) else {name: value}
    return [Table("The case", [], [[name, show(value)] for name, value in flat.items()])]
