"""Tries edits until the tests pass, builds on those that help, and proves the result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from autograder.repair.contract import (
    ALONE,
    Advice,
    Failure,
    Neighbours,
    Oracle,
    Place,
    Raised,
    Repair,
    Sources,
)
from autograder.repair.edits import Change, Edit, apply, difference, extend, is_python, mended
from autograder.repair.interface import rename_edit, renames
from autograder.repair.known_mistakes import KnownMistakes
from autograder.repair.likeness import Flow
from autograder.repair.program import Program
from autograder.repair.ranking import Candidate, Evidence, Ranking
from autograder.repair.slips import describe

MOST_LINES = 4
_WATCHED_CASES = 36
_MOST_CANDIDATES = 20_000
_MOST_CONFIRMATIONS = 6
_PATIENCE = 12
"""How many candidates a draft is thought to have had before its first."""
_SECOND_THOUGHTS = 12
"""For each token of the first repair found, how many more candidates may seek a smaller one."""

type _Progress = tuple[list[Failure], float]
"""What still fails with a candidate that helps, and how promising it is."""


def search(
    sources: Sources,
    reference: str,
    stub: str,
    oracle: Oracle,
    neighbours: Neighbours = ALONE,
    mistaken: Mapping[int, Sequence[str]] | None = None,
) -> Repair | None:
    """None if nothing fails, or if no small change makes a failing stage pass.

    `mistaken` gives, by stage, versions of the reference that fail there as the code does.
    """
    return _Search(dict(sources), reference, stub, oracle, mistaken or {}).run(neighbours)


@dataclass
class _Draft:
    """The student's code with some changes."""

    changes: tuple[Change, ...]
    sources: Sources
    watched: list[int]
    """The cases by which progress is measured."""
    failures: dict[int, Failure]
    passed: set[int]
    """The stages that pass wholly."""
    cost: float = 0.0
    coverage: dict[int, set[Place]] = field(default_factory=dict)

    @property
    def lines(self) -> int:
        return _lines(self.changes)


@dataclass
class _Front:
    """The attempt to make one failing case of a draft pass."""

    draft: _Draft
    failure: Failure
    promise: float
    """Its share of the candidates."""
    blocked_by: Failure | None = None
    """The failure of an earlier stage, whose lines are left to its own front."""
    tried: int = 0
    candidates: Iterator[Candidate] | None = None
    offspring: list[float] = field(default_factory=list)
    """The promise of each draft that it has led to."""

    @property
    def earliness(self) -> float:
        return _PATIENCE / (_PATIENCE + self.tried)

    @property
    def turn(self) -> float:
        return (self.tried + _PATIENCE) / self.promise


class _Search:
    def __init__(
        self,
        original: Sources,
        reference: str,
        stub: str,
        oracle: Oracle,
        mistaken: Mapping[int, Sequence[str]],
    ) -> None:
        self._original, self._stub, self._oracle = original, stub, oracle
        self._reference = Flow(Program({0: reference}))
        self._stages = [list(stage) for stage in oracle.stages]
        self._known = [
            KnownMistakes(self._reference.program, mistaken.get(stage, ()))
            for stage in range(len(self._stages))
        ]
        self._stage_of = {case: n for n, stage in enumerate(self._stages) for case in stage}
        self._fronts: list[_Front] = []
        self._proofs: list[_Draft] = []
        self._tried: set[tuple[int, int]] = set()
        self._confirmed: dict[tuple[str, ...], set[int]] = {}

    def run(self, neighbours: Neighbours) -> Repair | None:
        program = Program(self._original)
        if all(function.is_blank for function in program.functions) or self._oracle.exhausted():
            return None
        self._baseline = self._confirm(self._original)
        if len(self._baseline) == len(self._stages):
            return None
        share = max(_WATCHED_CASES // len(self._stages), 2)
        watched = [case for stage in self._stages for case in _spread(stage, share)]
        self._start = self._examine((), watched, self._baseline)
        renamed = self._renamed(program, neighbours)
        if renamed:
            self._keep(self._examine(renamed, watched, set()), 4.0)
        self._keep(self._start, 1.0)
        for _ in range(_MOST_CANDIDATES):
            if repair := self._complete_repair():
                return repair
            if not self._fronts or self._oracle.exhausted():
                break
            self._advance(min(self._fronts, key=lambda front: front.turn))
        ranked = sorted(self._proofs, key=lambda d: (-len(d.passed), d.lines, d.cost))
        return next(filter(None, map(self._prove, ranked[:2])), None)

    def _renamed(self, program: Program, neighbours: Neighbours) -> tuple[Change, ...]:
        """All the renames at once, since one alone may let no case pass."""
        changes: tuple[Change, ...] = ()
        for rename in renames(program, self._reference.program, self._stub, neighbours):
            if edit := rename_edit(rename, program):
                taken = {splice[:3] for change in changes for splice in change.splices}
                if taken.isdisjoint(splice[:3] for splice in edit.splices):
                    changes += extend(self._original, (), edit)
        return changes if _lines(changes) <= MOST_LINES else ()

    # Drafts

    def _examine(
        self,
        changes: tuple[Change, ...],
        watched: list[int],
        passed: set[int],
        found: list[Failure] | None = None,
    ) -> _Draft:
        """Run the watched cases, and the rest of each stage that may pass."""
        sources = mended(self._original, changes)
        if found is None:
            cases = [case for case in watched if self._stage_of[case] not in passed]
            found = self._oracle.failures(sources, cases)
        failures = {failure.case: failure for failure in found}
        watched, passed = list(watched), set(passed)
        failing = {self._stage_of[case] for case in failures}
        for number, stage in enumerate(self._stages):
            if number not in failing | passed and not self._oracle.exhausted():
                rest = [case for case in stage if case not in watched]
                late = self._oracle.failures(sources, rest, 1) if rest else []
                for failure in late:
                    failures[failure.case] = failure
                    watched.append(failure.case)
                passed |= set() if late else {number}
        return _Draft(changes, sources, watched, failures, passed - failing)

    def _keep(self, draft: _Draft, promise: float, aim: int | None = None) -> None:
        breaks = any(c in self._start.watched for c in draft.failures.keys() - self._start.failures)
        # Another stage than the one aimed at may come to pass by chance.
        if draft.passed > self._baseline and not breaks and (aim is None or aim in draft.passed):
            self._proofs.append(draft)
        if draft.lines >= MOST_LINES:
            return
        firsts: dict[int, Failure] = {}
        for case in sorted(draft.failures, key=self._stage_of.__getitem__):
            firsts.setdefault(self._stage_of[case], draft.failures[case])
        for before, failure in pairwise([None, *firsts.values()]):
            assert failure
            self._fronts.append(_Front(draft, failure, promise / (6 if before else 1), before))

    def _covered(self, draft: _Draft, cases: list[int]) -> set[Place]:
        for case in cases:
            if case not in draft.coverage and not self._oracle.exhausted():
                draft.coverage[case] = self._oracle.covered(draft.sources, case)
        return {place for case in cases for place in draft.coverage.get(case, ())}

    def _evidence(self, front: _Front) -> Evidence:
        draft, stage = front.draft, self._stage_of[front.failure.case]
        passing = [case for case in draft.watched if case not in draft.failures]
        beside = [case for case in passing if self._stage_of[case] == stage]
        cleared = {self._stage_of[c]: c for c in passing if self._stage_of[c] in draft.passed}
        earlier = [case for number, case in cleared.items() if number < stage]
        groups = [front.failure.case], beside[-2:], earlier[-3:]
        places = (self._covered(draft, cases) for cases in groups)
        return Evidence(self._known[stage], front.failure.raised, *places)

    def _candidates(self, front: _Front) -> Iterator[Candidate]:
        draft = front.draft
        evidence = self._evidence(front)
        if front.blocked_by:
            evidence.failing -= self._covered(draft, [front.blocked_by.case])
            if not evidence.failing:
                return
        for candidate in Ranking(Program(draft.sources), self._reference, self._stub, evidence):
            if draft.lines + sum(edit.lines for edit in candidate) <= MOST_LINES:
                yield candidate

    # Candidates

    def _advance(self, front: _Front) -> None:
        front.candidates = front.candidates or self._candidates(front)
        if candidate := next(front.candidates, None):
            self._try(front, candidate)
        else:
            self._fronts.remove(front)

    def _try(self, front: _Front, candidate: Candidate) -> None:
        draft, case = front.draft, front.failure.case
        splices = [splice for edit in candidate for splice in edit.splices]
        sources = apply(draft.sources, splices)
        key = (hash(tuple(sources.values())), case)
        if key in self._tried or not all(map(is_python, candidate)):
            return
        self._tried.add(key)
        front.tried += 1
        if still := self._oracle.failures(sources, [case], 1):
            progress = self._past_an_exception(front, sources, candidate[0], still[0].raised)
        else:
            progress = self._on_other_cases(front, sources)
            if self._oracle.exhausted():  # A confirmation can still tell.
                changes, every = self._extended(draft, candidate), set(range(len(self._stages)))
                self._proofs.append(_Draft(changes, sources, draft.watched, {}, every))
                return
        if progress:
            self._follow(front, candidate, sources, *progress)

    def _past_an_exception(
        self, front: _Front, sources: Sources, edit: Edit, raised: Raised | None
    ) -> _Progress | None:
        draft, ran = front.draft, front.draft.coverage.get(front.failure.case, set())
        if (
            not _gets_further(front.failure.raised, raised, edit, ran)
            or front.tried > 3 * _PATIENCE
        ):
            return None
        found = self._oracle.failures(sources, draft.watched)
        breaks_none = {failure.case for failure in found} <= draft.failures.keys()
        return (found, 0.8 * front.earliness**2) if breaks_none else None

    def _on_other_cases(self, front: _Front, sources: Sources) -> _Progress | None:
        draft, stage = front.draft, self._stage_of[front.failure.case]
        others = sorted(draft.watched, key=lambda other: other in draft.failures)
        others.remove(front.failure.case)
        found = self._oracle.failures(sources, others, len(draft.failures))
        if len(found) >= len(draft.failures):
            return None
        breaks_some = any(failure.case not in draft.failures for failure in found)
        gained = 1 - len(found) / len(draft.failures)
        promise = (0.25 + 3 * gained) * front.earliness**0.5 * (0.1 if breaks_some else 1)
        if self._known[stage] and any(self._stage_of[f.case] == stage for f in found):
            promise *= 0.3  # One edit should mend one mistake.
        return sorted(found, key=lambda failure: draft.watched.index(failure.case)), promise

    def _follow(
        self,
        front: _Front,
        candidate: Candidate,
        sources: Sources,
        found: list[Failure],
        promise: float,
    ) -> None:
        draft, case = front.draft, front.failure.case
        front.offspring.append(promise)
        promise /= sum(other >= promise for other in front.offspring) ** 2
        changes = self._extended(draft, candidate)
        if (
            found
            and promise < 0.5
            and len({self._stage_of[f.case] for f in found})
            >= len(self._stages) - len(draft.passed)
        ):
            new = _Draft(changes, sources, draft.watched, {f.case: f for f in found}, set())
        else:
            new = self._examine(changes, draft.watched, draft.passed, found)
        new.cost = draft.cost + candidate[0].cost
        self._keep(new, min(front.promise, 1.5) * promise, self._stage_of[case])

    def _extended(self, draft: _Draft, candidate: Candidate) -> tuple[Change, ...]:
        changes = draft.changes
        for edit in sorted(candidate, key=lambda edit: edit.splices, reverse=True):
            changes = extend(self._original, changes, edit)
        return changes

    # Proof

    def _confirm(self, sources: Sources) -> set[int]:
        key = tuple(sources.values())
        if key not in self._confirmed:
            self._confirmed[key] = self._oracle.confirm(sources)
        return self._confirmed[key]

    def _complete_repair(self) -> Repair | None:
        while draft := self._smallest_complete():
            self._reconsider(draft)
            draft = self._smallest_complete() or draft
            repair = self._prove(draft)
            if repair and repair.complete:
                return repair
            draft.passed = self._confirm(draft.sources)
            if len(self._confirmed) > _MOST_CONFIRMATIONS:
                self._fronts.clear()
                return None
        return None

    def _smallest_complete(self) -> _Draft | None:
        complete = [draft for draft in self._proofs if len(draft.passed) == len(self._stages)]
        return min(complete, key=lambda d: (d.lines, self._size(d.changes)), default=None)

    def _size(self, changes: tuple[Change, ...]) -> int:
        """How many names, numbers and operators are changed. A move counts as one."""
        size = 0
        for change in changes:
            old = " ".join(
                self._original[cell][start:end] for cell, start, end, _ in change.splices
            )
            gone, come = difference(old, " ".join(splice.text for splice in change.splices))
            size += max(len(come), (len(gone) + 1) // 2, 1)
        return size

    def _reconsider(self, draft: _Draft) -> None:
        """Look on for one edit in place of several, or for a small one in place of a large."""
        front = next((front for front in self._fronts if front.draft is self._start), None)
        size = self._size(draft.changes)
        is_least = draft.lines == size == 1
        if not front or not front.candidates or is_least or all(c.is_rename for c in draft.changes):
            return
        more = _SECOND_THOUGHTS * min(size + draft.lines, 10)
        limit = front.tried + more
        for candidate in islice(front.candidates, 6 * more):
            if self._oracle.exhausted() or front.tried >= limit:
                return
            edit = candidate[0]
            is_smaller = self._size(extend(self._original, (), edit)) < size
            if len(candidate) == 1 and (is_smaller or edit.lines < draft.lines):
                self._try(front, candidate)
                if self._smallest_complete() is not draft:
                    return

    def _prove(self, draft: _Draft) -> Repair | None:
        """Confirm it in a fresh grading, and drop each change that it can do without."""
        changes, passed = draft.changes, self._confirm(draft.sources)
        if not passed > self._baseline:
            return None
        index = 0
        while index < len(changes):
            fewer = changes[:index] + changes[index + 1 :]
            if (still := self._confirm(mended(self._original, fewer))) >= passed:
                changes, passed, index = fewer, still, 0
            else:
                index += 1
        slips = describe(self._original, changes, self._stub)
        return Repair(mended(self._original, changes), slips, len(passed) == len(self._stages))


def _lines(changes: tuple[Change, ...]) -> int:
    return sum(change.lines for change in changes)


def _spread(cases: Sequence[int], most: int) -> list[int]:
    """The smallest few, and others from all over."""
    if len(cases) <= most:
        return list(cases)
    first = most // 2
    rest = most - first
    return [*cases[:first], *(cases[first + (len(cases) - first) * n // rest] for n in range(rest))]


def _gets_further(before: Raised | None, after: Raised | None, edit: Edit, ran: set[Place]) -> bool:
    """Whether an edit gets past an exception, other than by dropping it or by raising sooner."""
    if not before or (edit.advice == Advice.EXTRA and edit.cost > 2):
        return False
    if not after:
        return True
    if after.place in ran and edit.advice != Advice.UNDEFINED and edit.cost > 2:
        return False
    return (
        after.kind != "Endless" and after.place != before.place and after.message != before.message
    )
