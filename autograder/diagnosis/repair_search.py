"""Runs the search for a repair of one answer, and diagnoses the versions that it finds."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder import repair
from autograder.diagnosis.exercise import Exercise
from autograder.diagnosis.finding import Diagnosis
from autograder.diagnosis.oracle import SandboxOracle
from autograder.diagnosis.search import MOST_MISTAKES
from autograder.sandbox.session import Session


class RepairSearch:
    def __init__(
        self, exercise: Exercise, session: Session, sources: repair.Sources, original: Diagnosis
    ) -> None:
        self._exercise, self._session, self._sources = exercise, session, sources
        self._findings = original.findings
        self._diagnoses = {tuple(sources.values()): (MOST_MISTAKES, original)}

    def run(self, neighbours: repair.Neighbours) -> repair.Repair | None:
        exercise = self._exercise
        oracle = SandboxOracle(exercise.rubric, exercise.catalogue, self._session, self._confirm)
        for finding in self._findings:
            if finding.failed_lines and isinstance(finding.error, AssertionError):
                oracle.pin_conventions(self._sources, finding)
        reference, mistaken = exercise.catalogue.source, self._mistaken_references()
        return repair.search(self._sources, reference, exercise.stub, oracle, neighbours, mistaken)

    def _mistaken_references(self) -> dict[int, list[str]]:
        """For each stage, the reference with each spelling of the mistakes named there."""
        catalogue = self._exercise.catalogue
        return {
            number: [
                text
                for finding in self._findings
                if finding.case.line.stage == stage
                if not finding.is_endless  # Any loop may be the endless one.
                for mistake in finding.mistakes
                for choice in catalogue.examples.get(mistake, ())
                if (text := catalogue.text([choice]))
            ]
            for number, stage in enumerate(self._exercise.rubric.stages)
        }

    @property
    def was_cut_short(self) -> bool:
        return self._session.is_out_of_time

    def diagnose(self, sources: repair.Sources, most_mistakes: int = MOST_MISTAKES) -> Diagnosis:
        """In a fresh child, as if these cells had been handed in."""
        text, exercise = tuple(sources.values()), self._exercise
        depth, diagnosis = self._diagnoses.get(text, (0, None))
        if diagnosis is None or (diagnosis.findings and depth < most_mistakes):
            with self._session.sibling(sources) as session:
                diagnosis, _ = exercise.diagnose(session, most_mistakes)
            self._diagnoses[text] = most_mistakes, diagnosis
        return diagnosis

    def _confirm(self, sources: repair.Sources) -> set[int]:
        catalogue, stages = self._exercise.catalogue, self._exercise.rubric.stages
        clean = self.diagnose(sources, MOST_MISTAKES * catalogue.has_promoted).clean_stages
        return {number for number, stage in enumerate(stages) if stage in clean}


@contextmanager
def repair_search(
    exercise: Exercise, session: Session, sources: repair.Sources, original: Diagnosis
) -> Iterator[RepairSearch]:
    """No child of the student's own `session` ever sees a candidate."""
    with session.sibling({}) as own_session:
        yield RepairSearch(exercise, own_session, sources, original)
