"""Looks for the variant of the reference with which every case of one stage passes.

Conventions alone are tried first, then one new mistake, then two. Mistakes found earlier may or may
not reach this stage, and are not found again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from autograder.diagnosis.catalogue import Variant, is_free_choice, spoiler
from autograder.diagnosis.run_case import CaseRunner, Outcome
from autograder.diagnosis.variations import Mistake, Variation
from autograder.harness.code_under_test import ReferenceFailed
from autograder.harness.rubric import CaseRun, Rubric, Stage

_EDITS_IN_PAIRS = 3
_MANY_EDITS = 20


@dataclass(frozen=True)
class Known:
    """What the earlier stages showed."""

    conventions: Variant
    settled: frozenset[Variation] = frozenset()
    """The conventions of which it is known whether the student follows them."""
    mistakes: Variant = ()


class Attempt(NamedTuple):
    variant: Variant
    new: Variant
    """The mistakes that it newly supposes."""
    outcomes: dict[CaseRun, Outcome]


class StageSearch:
    def __init__(
        self, rubric: Rubric, stage: Stage, runner: CaseRunner, known: Known, comparable: bool
    ) -> None:
        self.stage, self.comparable = stage, comparable
        self._rubric, self._runner, self._known = rubric, runner, known
        self._catalogue = runner.catalogue
        self._order = list(stage.cases)
        self._excuses: dict[CaseRun, Outcome] = {}

    def explain(self, most_mistakes: int) -> Attempt | None:
        for variant, new in self._variants(most_mistakes):
            if (outcomes := self._passes_with(variant, new)) is not None:
                return Attempt(variant, new, outcomes)
        return None

    @cached_property
    def closest(self) -> Attempt:
        """The variant that fails least among those that suppose no new mistake."""
        tried = [
            Attempt(variant, (), {case: self.outcome(case, variant) for case in self.stage.cases})
            for variant, _ in self._variants(most_mistakes=0)
        ]
        return min(tried, key=self._distance)

    def _distance(self, attempt: Attempt) -> tuple[bool, float, int]:
        errors = {case: each.error for case, each in attempt.outcomes.items() if each.error}
        worth = {case.line.id: case.line.points[self._rubric.exercise] for case in errors}
        broken = any(isinstance(error, ReferenceFailed) for error in errors.values())
        return broken, sum(worth.values()), len(errors)

    def shows(self, variation: Variation) -> bool:
        return variation.shows(self.stage.name, self._rubric)

    def convention_mixes(self) -> list[Variant]:
        catalogue, known = self._catalogue, self._known
        open_ones = [c for c in catalogue.conventions if c not in known.settled and self.shows(c)]
        kept = [choice for choice in known.conventions if choice.variation not in open_ones]
        options = [[None, *catalogue.choices(convention)] for convention in open_ones]
        return [(*kept, *filter(None, mix)) for mix in product(*options)]

    def _variants(self, most_mistakes: int) -> Iterator[tuple[Variant, Variant]]:
        """From the simplest up, each with the mistakes that it newly supposes."""
        catalogue, known, mixes = self._catalogue, self._known.mistakes, self.convention_mixes()
        options = [[None, choice, *catalogue.choices(choice.variation)] for choice in known]
        for earlier, mix in product(product(*map(dict.fromkeys, options)), mixes):
            yield (*mix, *filter(None, earlier)), ()
        known_ids = {choice.variation.id for choice in known}
        suspects = [
            catalogue.choices(mistake)
            for mistake in catalogue.mistakes
            if mistake.id not in known_ids and self.shows(mistake)
        ]
        singles = [(choice,) for group in suspects for choice in group]
        pairs = (
            pair
            for first, second in combinations(suspects, 2)
            for pair in product(first[:_EDITS_IN_PAIRS], second[:_EDITS_IN_PAIRS])
        )
        reaching = list(dict.fromkeys([(), known]))
        for group in [singles, pairs][:most_mistakes]:
            if group is pairs and len(singles) > _MANY_EDITS and self._fails_rarely():
                return
            for new, carried, mix in product(group, reaching, mixes):
                yield (*mix, *carried, *new), new

    def _fails_rarely(self) -> bool:
        """Two known mistakes at once would show on many cases, so the search can be spared."""
        outcomes = self.closest.outcomes.values()
        return 10 * sum(bool(outcome.error) for outcome in outcomes) < len(outcomes)

    def _passes_with(self, variant: Variant, new: Variant) -> dict[CaseRun, Outcome] | None:
        outcomes, spoiled = {}, []
        for position, case in enumerate(self._order):
            if _is_spoiled(case, new):
                spoiled.append(case)
                continue
            outcome = outcomes[case] = self.outcome(case, variant)
            if outcome.error:
                # The case that refuted one variant will most likely refute the next.
                self._order.insert(0, self._order.pop(position))
                return None
        if any(spoiler(choice.variation) for choice in new):
            failing = sum(bool(self.outcome(case, variant).error) for case in spoiled)
            if 2 * failing <= len(spoiled):
                return None
        return outcomes

    def outcome(self, case: CaseRun, variant: Variant) -> Outcome:
        """The case's outcome, less whatever follows from a mistake that is already known."""
        outcome = self._runner.run(case, variant, self.comparable)
        if not self._known.mistakes or not (outcome.error or outcome.blamed):
            return outcome
        if _is_spoiled(case, self._known.mistakes):
            return Outcome(None, {}, is_excused=True)
        excuse = self._excuse(case)
        same = type(outcome.error) is type(excuse.error) and str(outcome.error) == str(excuse.error)
        blamed = {name: why for name, why in outcome.blamed.items() if name not in excuse.blamed}
        excused = same and not isinstance(outcome.error, ReferenceFailed)
        return Outcome(None if excused else outcome.error, blamed, is_excused=True)

    def _excuse(self, case: CaseRun) -> Outcome:
        """How the reference itself would fare, if it made the mistakes found so far."""
        if case not in self._excuses:
            variant = (*self._known.conventions, *self._known.mistakes)
            try:
                twin = self._catalogue.reference(tuple(c for c in variant if not is_free_choice(c)))
                outcome = self._runner._replace(code=twin).run(case, variant, self.comparable)
            except ReferenceFailed:
                outcome = Outcome(None, {})
            self._excuses[case] = outcome
        return self._excuses[case]


def _is_spoiled(case: CaseRun, variant: Variant) -> bool:
    return any(
        isinstance(variation, Mistake) and variation.spoils and variation.spoils(**case.arguments)
        for variation, _ in variant
    )
