"""What is the same for every student who answers an exercise."""

from dataclasses import dataclass

from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.run_case import CaseRunner
from autograder.harness.code_under_test import StudentCode
from autograder.harness.rubric import Rubric
from autograder.sandbox.session import Session


@dataclass
class Exercise:
    rubric: Rubric
    catalogue: Catalogue
    stub: str
    likely_requests: list[bytes]

    @property
    def name(self) -> str:
        return self.rubric.exercise

    def runner_in(self, session: Session) -> CaseRunner:
        code = StudentCode(session, self.name, self.likely_requests)
        return CaseRunner(self.name, self.catalogue, code)
