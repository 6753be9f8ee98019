"""Runs the hidden tests on the candidates of the search for a repair, and keeps its budget.

Candidates may hold statements of the reference. So they run in children of their own, and nothing
that those children say is passed on, except which cases pass.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from autograder.diagnosis.catalogue import Catalogue, Variant
from autograder.diagnosis.finding import Finding
from autograder.diagnosis.run_case import CaseRunner
from autograder.harness.code_under_test import CodeUnderTest, StudentError
from autograder.harness.rubric import Rubric
from autograder.repair.contract import Failure, Place, Raised, Sources
from autograder.sandbox import protocol
from autograder.sandbox.launcher import SandboxFailure
from autograder.sandbox.session import Session, Stopped

CANDIDATES = 1000
"""The budget. A candidate that runs many cases, or many steps, counts as several."""
_CALLS_IN_A_CANDIDATE = 8
_STEPS_IN_A_CANDIDATE = 2500
_CANDIDATES_IN_A_CONFIRMATION = 30
_MOST_FOR_COVERAGE = 30
"""Where one case costs more than this, the budget is better spent on candidates."""
_MOST_STEPS_IN_A_CALL = CANDIDATES * _STEPS_IN_A_CANDIDATE // 4
_LEAST_LINES_IN_A_CALL = 40_000
_MAY_LOOP = re.compile(r"\bwhile\b|\b(?:count|cycle|repeat|iter)\(")
_REPLY = msgspec.msgpack.Decoder(protocol.CandidateReply)


class SandboxOracle:
    def __init__(
        self,
        rubric: Rubric,
        catalogue: Catalogue,
        session: Session,
        confirm: Callable[[Sources], set[int]],
    ) -> None:
        """`confirm` grades changed cells afresh, and gives the stages that pass."""
        self._rubric, self._catalogue, self._session = rubric, catalogue, session
        self._confirm = confirm
        self._cases = [case for stage in rubric.stages.values() for case in stage.cases]
        numbers = iter(range(len(self._cases)))
        self.stages = [[next(numbers) for _ in stage.cases] for stage in rubric.stages.values()]
        self._mixes = _mixes_by_stage(rubric, catalogue)
        self._recent: dict[tuple[str, ...], _Candidate] = {}
        self._is_coverage_dear = False
        self.spent = 0.0

    def pin_conventions(self, sources: Sources, finding: Finding) -> None:
        """A case may pass under conventions that the student's other answers rule out."""
        number = next(n for n, case in enumerate(self._cases) if case is finding.case)
        is_plain = not any(c.variation in self._catalogue.mistakes for c in finding.variant)
        if is_plain and not self.failures(sources, [number]):
            self._mixes[finding.case.line.stage] = [finding.variant]

    def exhausted(self) -> bool:
        return self.spent >= CANDIDATES or self._session.is_out_of_time

    def failures(
        self, sources: Sources, cases: Sequence[int], limit: int | None = None
    ) -> list[Failure]:
        key, found = tuple(sources.values()), list[Failure]()
        candidate = self._recent.pop(key, None) or _Candidate(self, self._session, sources)
        self._recent = dict([*self._recent.items()][-7:]) | {key: candidate}
        for number in cases:
            if len(found) == limit:
                break
            if error := self._run(candidate, number):
                found.append(Failure(number, self._raised(error)))
        return found

    def covered(self, sources: Sources, case: int) -> set[Place]:
        if self._is_coverage_dear:
            return set()
        before = self.spent
        candidate = _Candidate(self, self._session, sources, with_coverage=True)
        self._run(candidate, case)
        self._is_coverage_dear = self.spent - before > _MOST_FOR_COVERAGE
        return candidate.covered

    def confirm(self, sources: Sources) -> set[int]:
        self.spent += _CANDIDATES_IN_A_CONFIRMATION
        return self._confirm(sources)

    def _run(self, candidate: _Candidate, number: int) -> BaseException | None:
        case = self._cases[number]
        try:
            runner = CaseRunner(self._rubric.exercise, self._catalogue, candidate)
            return runner.failure(case, self._mixes[case.line.stage])
        except SandboxFailure:
            raise
        except Exception as error:  # A test tripped over the candidate's nonsense.
            return error

    def _raised(self, error: BaseException) -> Raised | None:
        if isinstance(error, Stopped):
            return Raised("Endless")
        if not isinstance(error, StudentError):
            return None
        raised = error.raised
        return Raised(raised.kind, raised.message, self._session.program.place_of(raised.where))


def _mixes_by_stage(rubric: Rubric, catalogue: Catalogue) -> dict[str, list[Variant]]:
    """Only the conventions that show by then can matter to a stage."""
    mixes, shown = {}, set()
    for stage in rubric.stages:
        shown |= {each for each in catalogue.examples if each.shows(stage, rubric)}
        mixes[stage] = [
            mix
            for mix in catalogue.mixes
            if all(choice in catalogue.free_choices or choice.variation in shown for choice in mix)
        ]
    return mixes


class _Candidate(CodeUnderTest):
    def __init__(
        self, oracle: SandboxOracle, session: Session, sources: Sources, with_coverage: bool = False
    ) -> None:
        super().__init__()
        self.memory, self.covered = {}, set[Place]()
        self._oracle, self._session, self._cells = oracle, session, dict(sources)
        self._with_coverage = with_coverage
        self._may_loop = any(map(_MAY_LOOP.search, sources.values()))
        self._stop: Stopped | None = None
        oracle.spent += 0.5

    def ask(self, probe: str, request: bytes, observed: dict[str, Any]) -> bytes:
        # Some candidates must be finished beyond the budget, but not without end.
        if self._stop or self._oracle.spent > 1.25 * CANDIDATES:
            raise (self._stop or Stopped("was not run")).with_traceback(None)
        most_lines = _LEAST_LINES_IN_A_CALL + 20 * len(request)
        most_lines = most_lines if self._may_loop else _MOST_STEPS_IN_A_CALL
        call = protocol.CandidateCall(
            self._cells, request, most_lines, _MOST_STEPS_IN_A_CALL, self._with_coverage
        )
        try:
            answer = _REPLY.decode(self._session.ask_candidate(call))
        except Stopped, msgspec.DecodeError:
            self._oracle.spent += CANDIDATES / 4
            raise self.past_use(probe, "had to be stopped") from None
        self._oracle.spent += 1 / _CALLS_IN_A_CANDIDATE + answer.steps / _STEPS_IN_A_CANDIDATE
        self.covered.update(answer.covered)
        return answer.reply

    def past_use(self, probe: str, how: str) -> Exception:
        self._stop = Stopped(how)
        return self._stop
