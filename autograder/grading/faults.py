"""Turns findings into sentences and tables for the student."""

import contextlib
from collections.abc import Callable, Iterable
from typing import TypeVar

from autograder.diagnosis.finding import Finding
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.shrink import shrink
from autograder.diagnosis.variations import Mistake, Variation
from autograder.files import digest
from autograder.grading.causes import Cause
from autograder.harness.assertions import Mismatch, show
from autograder.harness.code_under_test import ReferenceFailed, StudentError
from autograder.harness.rubric import Rubric
from autograder.results import CASE_CAPTION, NOT_ATTEMPTED, Fault, NamedMistake, Table
from autograder.sandbox import protocol
from autograder.sandbox.session import Stopped

Detail = TypeVar("Detail")
_BEHIND_ANOTHER = "This would still be wrong once your other slips are mended."


def not_attempted(rubric: Rubric) -> Fault:
    hint = "Replace each `raise` in the stub with your code."
    mistake = NamedMistake(NOT_ATTEMPTED, "This exercise was not attempted.", hint)
    return Fault(list(rubric.lines), "", [mistake])


def describe_cause(
    cause: Cause, runner: CaseRunner, explain: bool, cell_problem: protocol.Raised | None
) -> Fault:
    """`explain` shrinks and plots the failing case."""
    if cause.evidence:
        fault = describe_finding(cause.evidence, runner, explain, cell_problem)
    else:
        fault = Fault([], "" if cause.mistakes else _BEHIND_ANOTHER)
    fault.mistakes = [_named(mistake) for mistake in dict.fromkeys(cause.mistakes)]
    return fault


def merge_fault(faults: list[Fault], new: Fault) -> None:
    """One cause that fails several stages is told once."""
    for fault in faults:
        same_cause = (fault.message, fault.where) == (new.message, new.where)
        if same_cause and (fault.mistakes, fault.slips) == (new.mistakes, new.slips):
            fault.lines += [line for line in new.lines if line not in fault.lines]
            return
    faults.append(new)


def describe_finding(
    finding: Finding, runner: CaseRunner, explain: bool, problem: protocol.Raised | None
) -> Fault:
    if explain and not finding.is_unwritten:
        finding = shrink(finding, runner)
    error, accepted = finding.error, runner.catalogue.accepted
    fault = Fault([], "")
    show_case = True
    if isinstance(error, Stopped):
        fault.stopped, show_case = True, False
        fault.message = f"Your code {error}, so part of it could not be checked."
    elif isinstance(error, StudentError):
        raised = error.raised
        undefined = raised.kind == "NameError" and not raised.where
        show_case = not (undefined or raised.kind == "NotImplementedError")
        fault.message = _describe(raised)
        if undefined and problem:
            raised = problem
            fault.message = f"The answer's cell fails. {as_sentence(problem)}"
        elif raised.kind == "NameError" and runner.code.missing_modules:
            fault.message += ". The grader lacks a package that you import."
        fault.where, fault.code = raised.where, raised.code
    else:
        fault.message = str(error).strip()[:1000] or "The result is not the expected one."
        fault.keeps_other_mistakes = any(s.variation.id not in accepted for s in finding.variant)
    if isinstance(error, Mismatch):
        fault.tables = _details(error.tables)
        fault.plots = _details(error.plots) if explain else []
    if show_case and (arguments := finding.case.arguments):
        fault.tables = _case_tables(arguments) + fault.tables
    # Failing only certain cases is a behaviour in itself. Failing most is not, so numbers count.
    numbers = "" if finding.is_narrow else repr(fault.tables)
    fault.behaviour = digest(finding.behaviour, fault.message, numbers)[:12]
    return fault


def as_sentence(raised: protocol.Raised) -> str:
    return ": ".join(filter(None, (raised.kind, raised.message)))


def _describe(raised: protocol.Raised) -> str:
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


def _details[Detail](make: Callable[[], Iterable[Detail]] | None) -> list[Detail]:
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
    return [Table(CASE_CAPTION, [], [[name, show(value)] for name, value in flat.items()])]
