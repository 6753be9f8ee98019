"""Scores one exercise, by finding the reading of the student's code that explains its behaviour.

Stages are taken in order. For each, the judge looks for the variation of the reference with which
every check passes: conventions alone, then one new mistake, then two. Mistakes found earlier may or
may not reach a later stage, and are not charged again. If nothing explains a stage, its failing
lines are lost and no name is given.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product

from autograder.files import digest
from autograder.grading.catalogue import Reading, Spelling, is_free_choice, spoiler
from autograder.grading.rubric import Check, Rubric, Stage
from autograder.grading.subject import ReferenceFailed
from autograder.grading.trial import Outcome, Trial
from autograder.grading.variations import Mistake, Variation
from autograder.sandbox.session import Stopped

_SPELLINGS_IN_PAIRS = 3
_MANY_SPELLINGS = 20


@dataclass
class Finding:
    """Lost lines, and the failing check that shows why."""

    lines: list[str]
    mistakes: list[Variation]
    check: Check
    reading: Reading
    comparable: bool
    error: BaseException
    blamed: str | None = None
    behaviour: str = ""
    """A digest of which checks fail."""
    is_narrow: bool = False


@dataclass
class Judge:
    rubric: Rubric
    trial: Trial
    most_mistakes: int = 2
    """How many new mistakes one stage's explanation may suppose."""
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._catalogue = self.trial.catalogue
        self._conventions: Reading = self._catalogue.free_choices
        self._settled: set[Variation] = set()
        self._known: list[Spelling] = []
        self._faulty: set[str] = set()
        self._unexplained: set[str] = set()

    def run(self) -> list[Finding]:
        for stage in self.rubric.stages.values():
            if not {check.line.id for check in stage.checks} <= self._lost_to_mistakes():
                self._judge(stage)
        return self.findings

    def _lost_to_mistakes(self) -> set[str]:
        return {line for found in self.findings if found.mistakes for line in found.lines}

    def _judge(self, stage: Stage) -> None:
        self._excuses: dict[tuple[Check, bool], Outcome] = {}
        self._order = list(stage.checks)
        deepest = 0 if stage.after in self._unexplained else self.most_mistakes
        attempts = [(True, deepest), *([(False, 0)] if stage.after in self._faulty else [])]
        for self._comparable, depth in attempts:
            for reading, new in self._readings(stage, depth):
                if (outcomes := self._explains(reading, new)) is not None:
                    self._accept(stage, reading, new)
                    self._charge_blames(stage, outcomes, reading)
                    return
        self._give_up(stage)

    # The search

    def _readings(self, stage: Stage, depth: int) -> Iterator[tuple[Reading, Reading]]:
        """Candidates from the simplest up, each with the mistakes that it newly supposes."""
        catalogue, mixes = self._catalogue, self._convention_mixes(stage)
        options = [[None, known, *catalogue.spellings(known.variation)] for known in self._known]
        for earlier, mix in product(product(*map(dict.fromkeys, options)), mixes):
            yield (*mix, *filter(None, earlier)), ()
        known_ids = {spelling.variation.id for spelling in self._known}
        suspects = [
            catalogue.spellings(mistake)
            for mistake in catalogue.mistakes
            if mistake.id not in known_ids and self._shows_in(mistake, stage)
        ]
        singles = [(spelling,) for group in suspects for spelling in group]
        pairs = (
            pair
            for first, second in combinations(suspects, 2)
            for pair in product(first[:_SPELLINGS_IN_PAIRS], second[:_SPELLINGS_IN_PAIRS])
        )
        reaching = list(dict.fromkeys([(), tuple(self._known)]))
        for group in [singles, pairs][:depth]:
            if group is pairs and len(singles) > _MANY_SPELLINGS and self._fails_rarely(stage):
                return
            for new, carried, mix in product(group, reaching, mixes):
                yield (*mix, *carried, *new), new

    def _fails_rarely(self, stage: Stage) -> bool:
        """Two known mistakes at once would show on many cases, so the search can be spared."""
        _, outcomes = self._kindest(stage)
        return 10 * sum(bool(outcome.error) for outcome in outcomes.values()) < len(outcomes)

    def _kindest(self, stage: Stage) -> tuple[Reading, dict[Check, Outcome]]:
        """The reading that loses least among those that suppose no new mistake."""
        tried = [
            (reading, {check: self._outcome(check, reading) for check in stage.checks})
            for reading, _ in self._readings(stage, depth=0)
        ]
        return min(tried, key=lambda pair: self._loss(pair[1]))

    def _convention_mixes(self, stage: Stage) -> list[Reading]:
        open_ones = [
            convention
            for convention in self._catalogue.conventions
            if convention not in self._settled and self._shows_in(convention, stage)
        ]
        kept = [spelling for spelling in self._conventions if spelling.variation not in open_ones]
        options = [[None, *self._catalogue.spellings(convention)] for convention in open_ones]
        return [(*kept, *filter(None, mix)) for mix in product(*options)]

    def _shows_in(self, variation: Variation, stage: Stage) -> bool:
        if variation.shows_in:
            return stage.name in variation.shows_in
        lines = [self.rubric.lines[cost] for cost in variation.costs if cost in self.rubric.lines]
        return bool(lines) and lines[0].stage == stage.name

    def _explains(self, reading: Reading, new: Reading) -> dict[Check, Outcome] | None:
        outcomes, spoiled = {}, []
        for position, check in enumerate(self._order):
            if _is_spoiled(check, new):
                spoiled.append(check)
                continue
            outcome = outcomes[check] = self._outcome(check, reading)
            if outcome.error:
                # The check that refuted one reading will most likely refute the next.
                self._order.insert(0, self._order.pop(position))
                return None
        if any(spoiler(spelling.variation) for spelling in new):
            failing = sum(bool(self._outcome(check, reading).error) for check in spoiled)
            if 2 * failing <= len(spoiled):
                return None
        return outcomes

    def _outcome(self, check: Check, reading: Reading) -> Outcome:
        """The check's outcome, less whatever follows from a mistake that is already charged."""
        outcome = self.trial.run(check, reading, self._comparable)
        if not self._known or not (outcome.error or outcome.blamed):
            return outcome
        if _is_spoiled(check, tuple(self._known)):
            return Outcome(None, {})
        excuse = self._excuse(check)
        same = type(outcome.error) is type(excuse.error) and str(outcome.error) == str(excuse.error)
        blamed = {name: why for name, why in outcome.blamed.items() if name not in excuse.blamed}
        excused = same and not isinstance(outcome.error, ReferenceFailed)
        return Outcome(None if excused else outcome.error, blamed)

    def _excuse(self, check: Check) -> Outcome:
        """How the reference itself would fare, if it made the mistakes found so far."""
        key = (check, self._comparable)
        if key not in self._excuses:
            reading = (*self._conventions, *self._known)
            try:
                twin = self._catalogue.variant(tuple(s for s in reading if not is_free_choice(s)))
                outcome = self.trial._replace(subject=twin).run(check, reading, self._comparable)
            except ReferenceFailed:
                outcome = Outcome(None, {})
            self._excuses[key] = outcome
        return self._excuses[key]

    # The verdict

    def _accept(self, stage: Stage, reading: Reading, new: Reading) -> None:
        if not self._comparable:
            return
        self._conventions = self._conventions_of(reading)
        if self._conventions == reading:
            self._settled |= {c for c in self._catalogue.conventions if self._shows_in(c, stage)}
        charged = [s for s in new if s.variation.id not in self._catalogue.accepted]
        if charged:
            without = tuple(spelling for spelling in reading if spelling not in charged)
            check, error = next(self._failures(stage.checks, without))
            mistakes = [spelling.variation for spelling in charged]
            self.findings.append(
                Finding(self._costs(mistakes), mistakes, check, without, True, error)
            )
        if any(s.variation.id not in self._catalogue.accepted for s in reading):
            self._faulty.add(stage.name)
        self._known += new

    def _conventions_of(self, reading: Reading) -> Reading:
        return tuple(s for s in reading if s.variation not in self._catalogue.mistakes)

    def _failures(
        self, checks: list[Check], reading: Reading
    ) -> Iterator[tuple[Check, BaseException]]:
        for check in checks:
            if error := self._outcome(check, reading).error:
                yield check, error

    def _charge_blames(
        self, stage: Stage, outcomes: dict[Check, Outcome], reading: Reading
    ) -> None:
        for check in stage.checks:
            for name, evidence in (outcomes[check].blamed if check in outcomes else {}).items():
                if name not in self._catalogue.accepted and not self._is_named(name):
                    mistakes = [self._catalogue.mistake(name)]
                    lines, comparable = self._costs(mistakes), self._comparable
                    self.findings.append(
                        Finding(lines, mistakes, check, reading, comparable, evidence, name)
                    )

    def _give_up(self, stage: Stage) -> None:
        """Lose the lines that fail, and name nothing that a test did not see for itself."""
        reading, outcomes = self._kindest(stage)
        self._conventions = self._conventions_of(reading)
        self._faulty.add(stage.name)
        self._unexplained.add(stage.name)
        self._charge_blames(stage, outcomes, reading)
        lost = self._lost_to_mistakes()
        failures = [(c, o.error) for c, o in outcomes.items() if o.error and c.line.id not in lost]
        if not failures:
            return
        timeouts = [(c, e) for c, e in failures if isinstance(e, Stopped) and e.is_endless]
        endless = [m for m in self._catalogue.mistakes if isinstance(m, Mistake) and m.on_timeout]
        check, error = (timeouts or failures)[0]
        lines = list(dict.fromkeys(failed.line.id for failed, _ in failures))
        pattern = digest(*(type(outcome.error).__name__ for outcome in outcomes.values()))
        names: list[Variation] = list(endless) if timeouts else []
        finding = Finding(lines, names, check, reading, self._comparable, error)
        finding.behaviour, finding.is_narrow = pattern, 4 * len(failures) < len(outcomes)
        self.findings.append(finding)

    def _loss(self, outcomes: dict[Check, Outcome]) -> tuple[bool, float, int]:
        failed = [check for check, outcome in outcomes.items() if outcome.error]
        broken = any(isinstance(outcome.error, ReferenceFailed) for outcome in outcomes.values())
        worth = {check.line.id: check.line.points[self.rubric.exercise] for check in failed}
        return broken, sum(worth.values()), len(failed)

    def _costs(self, mistakes: list[Variation]) -> list[str]:
        return [line for line in self.rubric.lines if any(line in m.costs for m in mistakes)]

    def _is_named(self, name: str) -> bool:
        return any(mistake.id == name for found in self.findings for mistake in found.mistakes)


def _is_spoiled(check: Check, reading: Reading) -> bool:
    return any(
        isinstance(variation, Mistake) and variation.spoils and variation.spoils(**check.arguments)
        for variation, _ in reading
    )
