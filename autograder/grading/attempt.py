"""Grades one exercise of one submission: diagnosis, the search for a repair, and the score."""

from msgspec.structs import replace

from autograder.diagnosis.effect import effect_tests_passed
from autograder.diagnosis.exercise import Exercise
from autograder.diagnosis.repair_search import repair_search
from autograder.diagnosis.search import MOST_MISTAKES
from autograder.diagnosis.shrink import reproduce
from autograder.grading import causes
from autograder.grading.faults import describe_cause, describe_finding, merge_fault, not_attempted
from autograder.grading.holds import SEARCH_CUT_SHORT, apply_hold, find_hold
from autograder.grading.own_code import OwnCode
from autograder.grading.scoring import Effect, Essential, Scores, score
from autograder.repair import Repair, misnamed
from autograder.results import ExerciseResult, Fault, LineScore
from autograder.sandbox.protocol import Raised
from autograder.sandbox.session import Session


class Attempt:
    """One student's answer to an exercise. Making it runs the tests."""

    def __init__(
        self,
        exercise: Exercise,
        code: OwnCode,
        session: Session,
        most_mistakes: int = MOST_MISTAKES,
    ) -> None:
        self._exercise, self._code, self._session = exercise, code, session
        self._rubric = exercise.rubric
        self._diagnosis, self._runner = exercise.diagnose(session, most_mistakes)
        self._causes = causes.causes_as_found(self._diagnosis)
        self._effect = self._find_effect() if self._causes else Effect()
        self._hold = find_hold(session.doubts.get(exercise.name), self._runner.code.missing_modules)
        self.is_faulty = bool(self._causes) and not self._is_untouched()
        self._repair: Repair | None = None

    @property
    def failures(self) -> list[tuple[list[str], str]]:
        return [(found.lines, repr(found.error)) for found in self._diagnosis.findings]

    def _is_untouched(self) -> bool:
        findings = self._diagnosis.findings
        return (
            {line for finding in findings for line in finding.lines} >= self._rubric.lines.keys()
            and all(finding.is_unwritten for finding in findings)
            and not (self._hold or self._code.has_work)
        )

    def _find_effect(self) -> Effect:
        passed, lines = effect_tests_passed(self._rubric, self._runner), self._rubric.lines
        ordinary = [passed[test] for test in passed if not test.is_essential]
        essentials = [
            Essential(test.id, [name for name in lines if test.covers(lines[name])], passed[test])
            for test in passed
            if test.is_essential
        ]
        return Effect(bool(ordinary) and all(ordinary), essentials)

    @property
    def _is_unexplained(self) -> bool:
        return any(
            found.failed_lines and not found.is_unwritten for found in self._diagnosis.findings
        )

    @property
    def score_needs_repair(self) -> bool:
        return self._diagnosis.may_hide_more or self._is_unexplained

    def search_for_repair(self) -> None:
        """Unless `score_needs_repair`, it only gives the faults their lines."""
        if self._hold or not (self.is_faulty and self._code.sources):
            return
        if self._code.is_only_variables:  # Any wrong number is one small change from the right one.
            return
        sources, reference = self._code.sources, self._exercise.catalogue.source
        with repair_search(self._exercise, self._session, sources, self._diagnosis) as search:
            found = search.run(self._code.neighbours)
            if found and not causes.only_masks(found, self._diagnosis, search.diagnose):
                self._repair = found
                # A known mistake is better told as it is than as part of a repair.
                counts = self.score_needs_repair and (found.complete or self._is_unexplained)
                if counts and not causes.supplies_substance(found, sources, reference):
                    traced = causes.causes_from_repair(found, self._diagnosis, search.diagnose)
                    self._causes = traced or self._causes
                else:
                    causes.add_slips(self._causes, found, search.diagnose)
            if search.was_cut_short and self.score_needs_repair:
                self._hold = SEARCH_CUT_SHORT
        for cause in self._causes:  # The objects that an error refers to ended with their child.
            if cause.evidence:
                cause.evidence = reproduce(cause.evidence, self._runner) or cause.evidence

    def illustrated(self, recorded: ExerciseResult) -> ExerciseResult | None:
        """An earlier result with its failing cases shrunk and plotted, which spares the search.

        None unless the code fails now just as it did then.
        """
        problem, findings = self._cell_problem, self._diagnosis.findings
        found = {describe_finding(f, self._runner, False, problem).behaviour: f for f in findings}
        shown = {fault.behaviour for fault in recorded.faults} - {""}
        if self._hold or not shown or not shown <= found.keys():
            return None

        def with_details(fault: Fault) -> Fault:
            if finding := found.get(fault.behaviour):
                new = describe_finding(finding, self._runner, True, problem)
                if new.where == fault.where:
                    return replace(fault, message=new.message, tables=new.tables, plots=new.plots)
            return fault

        return replace(recorded, faults=list(map(with_details, recorded.faults)))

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
        if self.is_faulty:
            faults = self._faults(scores, explain and not self._hold)
        else:
            faults = [not_attempted(rubric)] if self._causes else []
        if any(finding.failed_lines for finding in self._diagnosis.findings):
            faults[0].renames = self._renames(faults)
        result = ExerciseResult(
            score=scores.total,
            max_score=round(sum(worth.values()), 6),
            mistakes=list(dict.fromkeys(named.id for fault in faults for named in fault.mistakes)),
            lines=lines,
            faults=faults,
            repair=self._code.changed_by(self._repair) if self._repair else [],
        )
        apply_hold(result, self._hold)
        return result

    @property
    def _cell_problem(self) -> Raised | None:
        return next(filter(None, map(self._session.cell_problems.get, self._code.cells)), None)

    def _faults(self, scores: Scores, explain: bool) -> list[Fault]:
        faults, charged = list[Fault](), iter(scores.charged)
        for cause in self._causes:
            fault = describe_cause(cause, self._runner, explain, self._cell_problem)
            fault.lines = list(dict.fromkeys(line for _ in cause.charges for line in next(charged)))
            fault.slips = [self._code.mended_slip(slip) for slip in cause.slips]
            if not (cause.slips or (cause.evidence and cause.evidence.is_unwritten)):
                fault.is_unexplained = not cause.mistakes
                place = self._session.program.place_of(fault.where)
                fault.slips = self._code.raising_slips(place, fault.code)
            merge_fault(faults, fault)
        for essential in (e for e in self._effect.essentials if e.id in scores.deductions):
            within = (fault for fault in faults if set(fault.lines) & set(essential.lines))
            costliest = max(within, key=lambda f: self._cost(f, scores), default=faults[0])
            costliest.lines.append(essential.id)
        return faults

    def _cost(self, fault: Fault, scores: Scores) -> float:
        worth = self._rubric.worth
        return sum(worth[line] - scores.lines[line] for line in fault.lines if line in worth)

    def _renames(self, faults: list[Fault]) -> list[str]:
        told = " ".join(slip.advice for fault in faults for slip in fault.slips)
        exercise, code = self._exercise, self._code
        sentences = misnamed(
            code.sources, exercise.catalogue.source, exercise.stub, code.neighbours
        )
        return [sentence for sentence in sentences if sentence not in told]
