"""Grades one exercise of one submission: diagnosis, the search for a repair, and the score."""

import ast
import re
from dataclasses import dataclass, field

from autograder import repair
from autograder.cells import Role
from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.effect import effect_tests_passed
from autograder.diagnosis.finding import Diagnosis
from autograder.diagnosis.oracle import SandboxOracle
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.search import MOST_MISTAKES, diagnose
from autograder.diagnosis.shrink import reproduce
from autograder.grading import causes
from autograder.grading.faults import describe_cause, merge_fault, not_attempted
from autograder.grading.holds import SEARCH_CUT_SHORT, apply_hold, find_hold
from autograder.grading.scoring import Effect, Essential, Scores, score
from autograder.harness.code_under_test import StudentCode
from autograder.harness.rubric import Rubric
from autograder.intake.answers import Answers, Code
from autograder.results import ExerciseResult, Fault, LineScore, MendedCell, Slip
from autograder.sandbox.inside import syntax
from autograder.sandbox.protocol import Raised
from autograder.sandbox.session import Session


@dataclass
class Exercise:
    """What is the same for every student."""

    rubric: Rubric
    catalogue: Catalogue
    stub: str
    likely_requests: list[bytes] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.rubric.exercise

    def runner_in(self, session: Session) -> CaseRunner:
        code = StudentCode(session, self.name, self.likely_requests)
        return CaseRunner(self.name, self.catalogue, code)


class Attempt:
    """One student's answer to an exercise. Making it runs the tests."""

    def __init__(
        self, exercise: Exercise, answers: Answers, session: Session, most_mistakes: int
    ) -> None:
        self._exercise, self._session, self._rubric = exercise, session, exercise.rubric
        self._all_cells = dict(enumerate(answers.code, start=1))
        self._cells = {n: c for n, c in self._all_cells.items() if exercise.name in c.exercises}
        self._runner = exercise.runner_in(session)
        self._diagnosis = diagnose(self._rubric, self._runner, most_mistakes)
        self._causes = causes.causes_as_found(self._diagnosis)
        self._is_faulty = bool(self._causes) and not self._is_untouched()
        self._effect = self._find_effect() if self._is_faulty and most_mistakes else Effect()
        self._hold = find_hold(session.doubts.get(exercise.name), self._runner.code.missing_modules)
        self._repair: repair.Repair | None = None
        self._diagnoses: dict[tuple[tuple[str, ...], int], Diagnosis] = {}

    def _is_untouched(self) -> bool:
        findings, stub = self._diagnosis.findings, self._exercise.stub
        return (
            {line for finding in findings for line in finding.lines} >= self._rubric.lines.keys()
            and all(finding.is_unwritten for finding in findings)
            and not self._session.doubts.get(self._exercise.name)
            and not self._runner.code.missing_modules
            and not any(_departs_from(stub, code) for code in self._cells.values())
        )

    def _find_effect(self) -> Effect:
        passed, lines = effect_tests_passed(self._rubric, self._runner), self._rubric.lines
        ordinary = [passed[test] for test in passed if not test.is_essential]
        essentials = [
            Essential(test.id, [n for n in lines if test.covers(lines[n])], passed[test])
            for test in passed
            if test.is_essential
        ]
        return Effect(bool(ordinary) and all(ordinary), essentials)

    # The search for a repair

    @property
    def score_needs_repair(self) -> bool:
        unexplained = (f.failed_lines and not f.is_unwritten for f in self._diagnosis.findings)
        return self._diagnosis.may_hide_more or any(unexplained)

    def search_for_repair(self) -> None:
        if not self._is_faulty or self._hold:
            return
        exercise, sources = self._exercise, self._sources()
        self._diagnoses[tuple(sources.values()), MOST_MISTAKES] = self._diagnosis
        with self._session.sibling({}) as self._workshop:
            oracle = SandboxOracle(self._rubric, exercise.catalogue, self._workshop, self._confirm)
            found = repair.search(sources, exercise.catalogue.source, exercise.stub, oracle)
            self._repair, reference = found, exercise.catalogue.source
            if (
                found
                and self.score_needs_repair
                and not causes.supplies_substance(found, sources, reference)
            ):
                self._causes = (
                    causes.causes_from_repair(found, self._diagnosis, self._diagnose)
                    or self._causes
                )
            elif found:
                causes.add_slips(self._causes, found, self._diagnose)
            if self._workshop.is_out_of_time and self.score_needs_repair:
                self._hold = SEARCH_CUT_SHORT
        for cause in self._causes:  # Objects that an error refers to ended with their child.
            if cause.evidence:
                cause.evidence = reproduce(cause.evidence, self._runner) or cause.evidence

    def _sources(self) -> dict[int, str]:
        """The answer's cells, and those that define a class or function that it uses."""
        own = {n: code.cell.source for n, code in self._all_cells.items() if code.role != Role.STUB}
        # Failing that, the answer may be there under another name.
        wanted = [number for number in self._cells if number in own] or [
            number
            for number, code in self._all_cells.items()
            if (code.role == Role.SCRIPT or not code.exercises) and _defined_in(own.get(number, ""))
        ]
        for number in wanted:  # The list grows.
            used = set(re.findall(r"\w+", own[number])) - _defined_in(own[number])
            wanted += [n for n in own if n not in wanted and used & _defined_in(own[n])]
        return {number: own[number] for number in sorted(wanted)}

    def _diagnose(self, sources: repair.Sources, most_mistakes: int = MOST_MISTAKES) -> Diagnosis:
        """In a fresh child, as if these cells had been handed in."""
        text = tuple(sources.values())
        for (known, depth), diagnosis in self._diagnoses.items():
            if known == text and (depth >= most_mistakes or not diagnosis.findings):
                return diagnosis
        with self._workshop.sibling(sources) as session:
            diagnosis = diagnose(self._rubric, self._exercise.runner_in(session), most_mistakes)
        return self._diagnoses.setdefault((text, most_mistakes), diagnosis)

    def _confirm(self, sources: repair.Sources) -> set[int]:
        catalogue = self._exercise.catalogue
        has_promoted = any(mistake.id in catalogue.accepted for mistake in catalogue.mistakes)
        clean = self._diagnose(sources, MOST_MISTAKES * has_promoted).clean_stages
        return {number for number, stage in enumerate(self._rubric.stages) if stage in clean}

    # The result

    def result(self, explain: bool) -> ExerciseResult:
        """`explain` shrinks and plots failing cases. The score is the same."""
        rubric, worth = self._rubric, self._rubric.worth
        stages = {name: line.stage for name, line in rubric.lines.items()}
        charges = [charge for cause in self._causes for charge in cause.charges]
        scores = score(worth, stages, charges, self._effect)
        lines = [LineScore(n, rubric.lines[n].title, scores.lines[n], worth[n]) for n in worth]
        lines += [
            LineScore(test.id, test.title, -scores.deductions[test.id], 0.0)
            for test in rubric.effect_tests
            if test.id in scores.deductions
        ]
        if self._is_faulty:
            faults = self._faults(scores, explain and not self._hold)
        else:
            faults = [not_attempted(rubric)] if self._causes else []
        result = ExerciseResult(
            score=scores.total,
            max_score=round(sum(worth.values()), 6),
            mistakes=list(dict.fromkeys(named.id for fault in faults for named in fault.mistakes)),
            lines=lines,
            faults=faults,
            repair=self._mended_cells(),
        )
        apply_hold(result, self._hold)
        return result

    def _faults(self, scores: Scores, explain: bool) -> list[Fault]:
        problem = next(filter(None, map(self._session.cell_problems.get, self._cells)), None)
        faults: list[Fault] = []
        charged = iter(scores.charged)
        for cause in self._causes:
            fault = describe_cause(cause, self._runner, explain, problem)
            fault.lines = list(dict.fromkeys(n for _ in cause.charges for n in next(charged)))
            is_unwritten = bool(cause.evidence and cause.evidence.is_unwritten)
            fault.is_unexplained = not (cause.mistakes or cause.slips or is_unwritten)
            fault.slips = [self._mended_slip(slip) for slip in cause.slips]
            if not (fault.slips or is_unwritten):
                fault.slips = self._raising_slip(fault)
            merge_fault(faults, fault)
        for essential in (e for e in self._effect.essentials if e.id in scores.deductions):
            within = (fault for fault in faults if set(fault.lines) & set(essential.lines))
            max(
                within, key=lambda f: _loss(f, scores, self._rubric), default=faults[0]
            ).lines.append(essential.id)
        if any(finding.failed_lines for finding in self._diagnosis.findings):
            told = " ".join(slip.advice for fault in faults for slip in fault.slips)
            renames = repair.misnamed(
                self._sources(), self._exercise.catalogue.source, self._exercise.stub
            )
            faults[0].renames = [sentence for sentence in renames if sentence not in told]
        return faults

    def _mended_slip(self, slip: repair.Slip) -> Slip:
        code = self._all_cells[slip.cell]
        text = code.cell.source.split("\n")[slip.line - 1].strip()[:500]
        return Slip(code.number, slip.line, text, slip.advice, slip.change[:500], slip.group)

    def _raising_slip(self, fault: Fault) -> list[Slip]:
        index, line = self._session.program.place_of(Raised("", "", fault.where)) or (0, 0)
        code = self._all_cells.get(index)
        return [Slip(code.number, line, fault.code)] if code else []

    def _mended_cells(self) -> list[MendedCell]:
        return [
            MendedCell(self._all_cells[index].number, source)
            for index, source in (self._repair.sources.items() if self._repair else ())
            if source != self._all_cells[index].cell.source
        ]


def _loss(fault: Fault, scores: Scores, rubric: Rubric) -> float:
    return sum(
        rubric.worth[line] - scores.lines[line] for line in fault.lines if line in scores.lines
    )


def _defined_in(source: str) -> set[str]:
    return set(re.findall(r"^(?:class|def) +(\w+)", source, re.M))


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
