"""What is the same for every student who answers an exercise."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.finding import Diagnosis
from autograder.diagnosis.passing_runs import PassingRuns
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.search import diagnose, passes
from autograder.harness.code_under_test import StudentCode
from autograder.harness.rubric import Rubric
from autograder.sandbox.session import Session


@dataclass
class Exercise:
    rubric: Rubric
    catalogue: Catalogue
    stub: str
    likely_requests: list[bytes]
    _passing: dict[int, PassingRuns] = field(default_factory=lambda: defaultdict(PassingRuns))

    @property
    def name(self) -> str:
        return self.rubric.exercise

    def diagnose(self, session: Session, most_mistakes: int) -> tuple[Diagnosis, CaseRunner]:
        code = StudentCode(session, self.name, self.likely_requests)
        runner = CaseRunner(self.name, self.catalogue, code)
        afresh = partial(diagnose, self.rubric, runner, most_mistakes)
        return self._passing[most_mistakes].verdict(code, afresh), runner

    def passes(self, session: Session) -> bool:
        """For code that most likely fails, and whose faults need no name."""
        code = StudentCode(session, self.name, [])
        return passes(self.rubric, CaseRunner(self.name, self.catalogue, code))
