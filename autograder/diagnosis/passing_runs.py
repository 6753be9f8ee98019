"""Remembers the replies with which an exercise passed, since right answers behave in few ways.

Every answer still runs on every case, in a child of its own. Only the comparing is spared: tests
that get the same replies ask the same next question, and come to the same verdict.
"""

from collections.abc import Callable

from autograder.diagnosis.finding import Diagnosis
from autograder.files import digest
from autograder.harness.code_under_test import Question, StudentCode
from autograder.sandbox.session import Stopped

_MOST_BYTES = 8 * 2**20
_BYTES_OF_AN_ENTRY = 400


class PassingRuns:
    def __init__(self) -> None:
        self._after: dict[str, Question | Diagnosis] = {}
        """What came next, by a digest of all the replies so far."""
        self._bytes = 0

    def verdict(self, code: StudentCode, diagnose: Callable[[], Diagnosis]) -> Diagnosis:
        """That of an earlier answer that passed with the same replies, or else `diagnose`'s."""
        first = digest(*code.memory.values())
        if known := self._recall(first, code):
            return known
        code.rewind()
        diagnosis = diagnose()
        if not (diagnosis.findings or code.missing_modules or code.was_stopped):
            self._remember(first, code, diagnosis)
        return diagnosis

    def _recall(self, state: str, code: StudentCode) -> Diagnosis | None:
        try:
            while isinstance(step := self._after.get(state), Question):
                state = digest(state, code.ask(*step, {}))
        except Stopped:  # The tests will meet the same stop.
            return None
        return step

    def _remember(self, state: str, code: StudentCode, diagnosis: Diagnosis) -> None:
        size = sum(len(asked.request) + _BYTES_OF_AN_ENTRY for asked, _ in code.transcript)
        if size > _MOST_BYTES:
            return
        self._bytes += size + _BYTES_OF_AN_ENTRY
        if self._bytes > _MOST_BYTES:
            self._after, self._bytes = {}, size
        for question, reply in code.transcript:
            self._after[state], state = question, digest(state, reply)
        self._after[state] = diagnosis
