"""Grades one exercise of one submission."""

import ast
from dataclasses import dataclass

from autograder.cells import Role
from autograder.diagnosis.finding import Finding
from autograder.diagnosis.run_case import CaseRunner
from autograder.grading.faults import describe_findings, is_unwritten, not_attempted
from autograder.grading.holds import apply_hold
from autograder.grading.scoring import score_lines
from autograder.harness.rubric import Rubric
from autograder.intake.answers import Code
from autograder.results import ExerciseResult, Hold, LineScore
from autograder.sandbox.inside import syntax
from autograder.sandbox.protocol import Raised


@dataclass
class Diagnosed:
    """An exercise whose tests have run."""

    rubric: Rubric
    runner: CaseRunner
    findings: list[Finding]
    hold: Hold | None = None
    """It applies only if points are lost."""

    def result(
        self, stub: str, cells: list[Code], cell_problem: Raised | None, explain: bool
    ) -> ExerciseResult:
        """`explain` shrinks and plots failing cases. The score is the same."""
        rubric, worth = self.rubric, self.rubric.worth
        scores = score_lines(worth, self.findings)
        if self._is_untouched(stub, cells):
            faults = [not_attempted(rubric)]
        else:
            explain = explain and not self.hold
            faults = describe_findings(self.findings, rubric, self.runner, explain, cell_problem)
        result = ExerciseResult(
            score=round(sum(scores.values()), 6),
            max_score=round(sum(worth.values()), 6),
            mistakes=list(dict.fromkeys(named.id for fault in faults for named in fault.mistakes)),
            lines=[
                LineScore(n, line.title, scores[n], worth[n]) for n, line in rubric.lines.items()
            ],
            faults=faults,
        )
        apply_hold(result, self.hold)
        return result

    def _is_untouched(self, stub: str, cells: list[Code]) -> bool:
        failed = {line for finding in self.findings for line in finding.lines}
        return (
            failed >= self.rubric.lines.keys()
            and all(is_unwritten(finding.error) for finding in self.findings)
            and not (self.hold or any(_departs_from(stub, code) for code in cells))
        )


def _departs_from(stub: str, code: Code) -> bool:
    """Whether the code defines an exercise's names other than as its stub does."""
    if code.role == Role.STUB:
        return False
    try:
        given, written = (
            [node for node in ast.parse(source).body if isinstance(node, syntax.DEFINITIONS)]
            for source in (stub, code.cell.source)
        )
        names = {node.name for node in given}
        outlines = {syntax.outline(node) for node in written if node.name in names}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    if not outlines:
        return code.role != Role.SCRIPT
    return not outlines <= set(map(syntax.outline, given))
