"""Traces an exercise's findings to the slips in the student's own code, by searching for a repair.

Each slip is then judged by itself, with the others mended, and what is left on the mended code.
"""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder import repair
from autograder.diagnosis.finding import Diagnosis, Finding
from autograder.diagnosis.variations import Variation
from autograder.grading.scoring import Charge, Kind
from autograder.harness.code_under_test import StudentError
from autograder.repair.program import parse, tokens

_TOKEN = re.compile(r"\w+|[-+*/%@<>=!&|^~]+")


@dataclass
class Cause:
    """One fault, as the student is told of it."""

    charges: list[Charge]
    mistakes: list[Variation]
    evidence: Finding | None
    """Always from a run of the student's own code as it was handed in."""
    slips: list[repair.Slip] = field(default_factory=list)


def causes_as_found(diagnosis: Diagnosis) -> list[Cause]:
    """An endless loop stops later calls too, so it is one cause however many stages it fails."""
    loops = [found for found in diagnosis.findings if found.is_endless]
    stopped = Charge(Kind.UNEXPLAINED, [line for found in loops for line in found.failed_lines])
    return [
        Cause([stopped] if found.is_endless else _charges(found), found.mistakes, found)
        for found in diagnosis.findings
        if not found.is_endless or found is loops[0]
    ]


def _charges(finding: Finding) -> list[Charge]:
    if not finding.failed_lines:
        return [Charge(Kind.NAMED, mistake.costs) for mistake in finding.mistakes]
    kind = Kind.UNWRITTEN if finding.is_unwritten else Kind.UNEXPLAINED
    return [Charge(kind, finding.failed_lines)]


def causes_from_repair(
    found: repair.Repair, original: Diagnosis, diagnose: Callable[[repair.Sources], Diagnosis]
) -> list[Cause]:
    left, unclaimed, causes = diagnose(found.sources).findings, list(original.findings), []
    shown = _sure_names(original.findings)

    def cause(charges: list[Charge], findings: list[Finding], slips: list[repair.Slip]) -> Cause:
        evidence = _claim(unclaimed, findings[0])
        # Half-mended code may have mistakes that the student did not make.
        names = [each for each in _sure_names(findings) if found.complete or each in shown]
        names += [each for each in evidence.mistakes if each in shown] if evidence else []
        return Cause(charges, names, evidence, slips)

    for slip in found.slips:
        if own := _beyond(left, diagnose(slip.without).findings):
            causes.append(cause(_charged_once(own), own, [slip]))
        elif causes:
            causes[-1].slips.append(slip)
    return causes + [cause(_charges(finding), [finding], []) for finding in left]


def only_masks(
    found: repair.Repair, original: Diagnosis, diagnose: Callable[[repair.Sources], Diagnosis]
) -> bool:
    """Whether a partial repair makes a new mistake, or leaves a named one past recognition."""
    if found.complete or any(isinstance(each.error, StudentError) for each in original.findings):
        return False
    left = diagnose(found.sources).findings
    before, after = (
        {mistake.id for finding in findings for mistake in finding.mistakes}
        for findings in (original.findings, left)
    )
    explained = {each.case.line.stage for each in original.findings if not each.failed_lines}
    explained -= {each.case.line.stage for each in original.findings if each.failed_lines}
    is_blurred = any(each.failed_lines and each.case.line.stage in explained for each in left)
    return is_blurred or not after <= before


def add_slips(
    causes: list[Cause], found: repair.Repair, diagnose: Callable[[repair.Sources], Diagnosis]
) -> None:
    """Gives causes their lines, and leaves their charges as they are."""
    left = diagnose(found.sources).findings
    for slip in found.slips:
        own = _beyond(left, diagnose(slip.without).findings)
        mended = (c for each in own for c in causes if c.evidence and _is_like(c.evidence, each))
        if cause := next(mended, None):
            cause.slips.append(slip)


def _beyond(left: list[Finding], findings: list[Finding]) -> list[Finding]:
    known = [(each.mistakes, each.failed_lines) for each in left]
    return [each for each in findings if (each.mistakes, each.failed_lines) not in known]


def _charged_once(findings: list[Finding]) -> list[Charge]:
    """The first finding is the slip itself. Those that no mistake explains follow from it."""
    first = findings[0]
    if not first.failed_lines:
        return [charge for each in findings if not each.failed_lines for charge in _charges(each)]
    crashes = isinstance(first.error, StudentError) and not first.is_narrow
    lines = [line for each in findings for line in each.failed_lines]
    return [Charge(Kind.MENDED_CRASH if crashes else Kind.MENDED, lines)]


def _sure_names(findings: list[Finding]) -> list[Variation]:
    """After a fault that has no name, a variant of the reference may fit by chance."""
    first = findings[0]
    sure = (each for each in findings if each is first or each.blamed or not first.failed_lines)
    return [mistake for finding in sure for mistake in finding.mistakes]


def _is_like(one: Finding, other: Finding) -> bool:
    if one.mistakes and other.mistakes:
        return bool({each.id for each in one.mistakes} & {each.id for each in other.mistakes})
    return one.case.line.stage == other.case.line.stage


def _claim(unclaimed: list[Finding], wanted: Finding) -> Finding | None:
    for index, finding in enumerate(unclaimed):
        if _is_like(finding, wanted):
            return unclaimed.pop(index)
    return None


def supplies_substance(found: repair.Repair, sources: repair.Sources, reference: str) -> bool:
    """Whether it adds over a third of the reference's size, or over half to a function."""
    if 3 * sum(slip.supplied for slip in found.slips) > sum(
        _size(function, reference) for function in _functions(reference)
    ):
        return True
    return any(
        2 * sum(slip.supplied for slip in found.slips if _is_in(slip, cell, function))
        > _size(function, source)
        for cell, source in sources.items()
        for function in _functions(source)
    )


def _is_in(slip: repair.Slip, cell: int, function: ast.FunctionDef) -> bool:
    return slip.cell == cell and function.lineno <= slip.line <= (function.end_lineno or 0)


def _functions(source: str) -> list[ast.FunctionDef]:
    nodes = ast.walk(parse(source) or ast.Module([], []))
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


def _size(function: ast.FunctionDef, source: str) -> int:
    """From its text, since a long formula is nested too deeply for `ast.unparse`."""
    body = function.body[ast.get_docstring(function) is not None :]
    lines = source.split("\n")[body[0].lineno - 1 : function.end_lineno] if body else []
    return len(_TOKEN.findall(" ".join(tokens("\n".join(lines)))))
