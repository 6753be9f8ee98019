"""The `work` argument of a hidden test."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from autograder.diagnosis.catalogue import Catalogue, Variant
from autograder.harness.assertions import Mismatch
from autograder.harness.code_under_test import CodeUnderTest
from autograder.harness.proxy import Side

Fact = TypeVar("Fact")


class Work(Side):
    """One exercise of one submission. Under plain pytest, the reference stands in for it.

    `work.Name` is the student's class, function or value, and `work.reference.Name` the
    reference's.
    """

    def __init__(
        self,
        code: CodeUnderTest,
        exercise: str,
        catalogue: Catalogue,
        variant: Variant,
        comparable: bool = True,
        old_values: bool = False,
    ) -> None:
        super().__init__(code, False, None, catalogue.is_variable, old_values)
        self.exercise = exercise
        self.comparable = comparable
        """False on a second chance: an earlier stage has a fault, so check only what it spares."""
        self.blamed: dict[str, Mismatch] = {}
        self._catalogue, self._variant = catalogue, variant
        self._reference: CodeUnderTest | None = None

    @property
    def reference(self) -> Side:
        """The reference under the student's conventions, and the mistakes already charged."""
        self._reference = self._reference or self._catalogue.reference(self._variant)
        return Side(self._reference, True, None, self._is_variable, self._old_values)

    def once(self, name: Hashable, find: Callable[[], Fact]) -> Fact:
        """A fact about the student's code alone, found once and shared by the exercise's tests."""
        facts: dict[Hashable, Fact] = self._code.facts
        if name not in facts:
            facts[name] = find()
        return facts[name]

    def accepts(self, variation_id: str) -> bool:
        return variation_id in self._catalogue.accepted

    def blame(self, mistake_id: str, evidence: Mismatch | str) -> None:
        """Name a mistake and charge its cost. The test goes on."""
        self._catalogue.mistake(mistake_id)
        found = Mismatch(evidence) if isinstance(evidence, str) else evidence
        self.blamed.setdefault(mistake_id, found)
