"""Decides which overlaps are worth a person's time."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from autograder.similarity.overlap import SMALLEST_CLASS, overlaps, weight
from autograder.similarity.work import Part, Topic, Work

_ALIKE = 0.5
"""The share of its weight that an answer must have in common with another to count at all."""
_CODE_EVIDENCE, _PROSE_EVIDENCE = 6.0, 12.0
"""What two equal answers must share to be listed, in fingerprints that nobody else has."""
_CODE_POWER, _PROSE_POWER = 5, 2
"""Independent answers share parts and copies nearly all, so the share is raised to this power."""
_PASTING_DISCOUNT = 4
"""So many answers that are close to the reference make it as common as one other answer does."""
_CHANCE = 0.01
"""The expected number of innocent pairs, in a class, that shared mistakes alone may list."""
_MOST_WITH_A_RARE_MISTAKE = 10
_LARGEST_GROUP_AS_PAIRS = 6

Pair = tuple[str, str]


@dataclass
class Match:
    students: list[str]
    """One alone has the reference's answer."""
    topics: list[Topic] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    strength: float = 0.0
    """1 is just enough to be listed."""
    pair: Pair | None = None
    """The two who are most alike."""

    @property
    def why(self) -> str:
        code = ", ".join(topic.name for topic in self.topics if topic.is_code)
        prose = ", ".join(topic.name for topic in self.topics if not topic.is_code)
        if not self.pair:
            return f"Close to the reference in {', '.join(filter(None, (code, prose)))}."
        reasons = {
            "Much the same code, apart from names and layout, in": code,
            "Much the same words in": prose,
            "The same rare mistakes:": ", ".join(self.mistakes),
        }
        return " ".join(f"{lead} {what}." for lead, what in reasons.items() if what)


def find_matches(works: Mapping[str, Work], reference: Work) -> list[Match]:
    """The strongest first."""
    pasted = {match.students[0]: match for match in _close_to_reference(works, reference)}
    pairs: dict[Pair, Match] = {}
    students = sorted(works)
    for topic in dict.fromkeys(t for work in (reference, *works.values()) for t in work.parts):
        # Those who have the reference's answer are listed for that, not with each other.
        answers = [
            () if s in pasted and topic in pasted[s].topics else _part(works[s], topic).fingerprints
            for s in students
        ]
        size = sum(map(bool, answers))
        for first, second, share, evidence in overlaps(answers, _ALIKE):
            pair = students[first], students[second]
            if not (match := pairs.get(pair)):
                match = pairs[pair] = Match(list(pair), pair=pair)
            match.topics.append(topic)
            match.strength += _strength(topic, share, evidence, size)
    for pair, mistakes, strength in _shared_mistakes(works):
        if pair in pairs or len(mistakes) > 1:
            match = pairs.setdefault(pair, Match(list(pair), pair=pair))
            match.mistakes = mistakes
            match.strength += strength
    found = [*_grouped([m for m in pairs.values() if m.strength >= 1]), *pasted.values()]
    return sorted(found, key=lambda match: (-round(match.strength, 6), match.students))


def _part(work: Work, topic: Topic) -> Part:
    return work.parts.get(topic) or Part()


def _strength(topic: Topic, share: float, evidence: float, size: int) -> float:
    if topic.is_code:
        return share**_CODE_POWER * evidence / (_CODE_EVIDENCE * weight(1, size))
    return share**_PROSE_POWER * evidence / (_PROSE_EVIDENCE * weight(1, size))


def _close_to_reference(works: Mapping[str, Work], reference: Work) -> Iterator[Match]:
    """A reference that many have pasted still shows, unless it is short."""
    found: dict[str, Match] = {}
    for topic, model in reference.parts.items():
        wanted = model.fingerprints.keys()
        shared = {s: wanted & _part(work, topic).fingerprints.keys() for s, work in works.items()}
        close = {s for s in works if wanted and len(shared[s]) >= _ALIKE * len(wanted)}
        others = Counter(each for s in works.keys() - close for each in shared[s])
        pasted = Counter(each for s in close for each in shared[s])
        weights = {
            each: weight(others[each] + pasted[each] / _PASTING_DISCOUNT, len(works))
            for each in wanted
        }
        total = sum(weights.values())
        for student in close if total else ():
            evidence = sum(weights[each] for each in shared[student])
            if evidence >= _ALIKE * total:
                match = found.setdefault(student, Match([student]))
                match.topics.append(topic)
                match.strength += _strength(topic, evidence / total, evidence, len(works))
    return (match for match in found.values() if match.strength >= 1)


def _shared_mistakes(works: Mapping[str, Work]) -> Iterator[tuple[Pair, list[str], float]]:
    """The strength is 1 where chance would give some pair in the class as much only rarely."""
    makers = defaultdict(list)
    for student in sorted(works):
        for mistake in works[student].mistakes:
            makers[mistake].append(student)
    pairs, shared = math.comb(max(len(works), SMALLEST_CLASS), 2), defaultdict(list)
    for mistake, students in makers.items():
        if len(students) <= _MOST_WITH_A_RARE_MISTAKE and weight(len(students) - 1, len(works)):
            for pair in combinations(students, 2):
                shared[pair].append(mistake)
    counts = sorted(len(students) for students in makers.values() if len(students) > 1)
    for pair, mistakes in shared.items():
        as_rare = bisect_right(counts, max(len(makers[each]) for each in mistakes))
        needed = math.log(pairs * max(1, math.comb(as_rare, 2)) / _CHANCE)
        surprise = sum(math.log(pairs / math.comb(len(makers[each]), 2)) for each in mistakes)
        yield pair, [works[pair[0]].mistakes[each] for each in mistakes], surprise / needed


def _grouped(pairs: list[Match]) -> Iterator[Match]:
    """A large group comes as one match, with the reasons of its closest pair."""
    groups: dict[str, set[str]] = {}
    for match in pairs:
        one, other = (groups.setdefault(student, {student}) for student in match.students)
        if one is not other:
            one |= other
            groups |= dict.fromkeys(other, one)
    listed = set()
    for match in sorted(pairs, key=lambda match: (-round(match.strength, 6), match.students)):
        group = groups[match.students[0]]
        if len(group) <= _LARGEST_GROUP_AS_PAIRS:
            yield match
        elif id(group) not in listed:
            listed.add(id(group))
            match.students = sorted(group)
            yield match
