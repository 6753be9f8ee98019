"""The scoring policy: what an exercise's faults cost. A slip is charged once, by what it does."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

# As shares of the exercise's points.
_MOST_IF_ORDINARY_USE_IS_RIGHT = 0.2
_MOST_IF_OF_SOME_USE = 0.4
_LEAST_LEFT_BY_ONE_SLIP = 0.3


class Kind(Enum):
    NAMED = auto()
    """A known mistake. Its lines are the costs that its author gave it."""
    MENDED = auto()
    """A small change mends it. Its lines are those that it fails, as for the kinds below."""
    MENDED_CRASH = auto()
    """The same, and it raises on most cases."""
    UNEXPLAINED = auto()
    UNWRITTEN = auto()


@dataclass(frozen=True)
class Charge:
    kind: Kind
    lines: Sequence[str]


@dataclass(frozen=True)
class Essential:
    """The outcome of a test of whether part of the answer is of any use."""

    id: str
    lines: Collection[str]
    passed: bool


@dataclass(frozen=True)
class Effect:
    """What the faults do together, by the suite's tests of that."""

    ordinary_use_is_right: bool = False
    essentials: Sequence[Essential] = ()


@dataclass
class Scores:
    lines: dict[str, float]
    charged: list[list[str]] = field(default_factory=list)
    """The lines on which each charge fell."""
    deductions: dict[str, float] = field(default_factory=dict)
    """What each failed essential test cost besides."""

    @property
    def total(self) -> float:
        return round(sum(self.lines.values()) - sum(self.deductions.values()), 6)


def score(
    worth: Mapping[str, float], stages: Mapping[str, str], charges: Sequence[Charge], effect: Effect
) -> Scores:
    """`worth` and `stages` are by rubric line, in the suite's order.

    Charges on one line do not add up: the highest counts.
    """
    scores = Scores(dict(worth))
    for charge in charges:
        losses = _losses(charge, worth, stages, effect)
        scores.charged.append(list(losses))
        for line, loss in losses.items():
            scores.lines[line] = min(scores.lines[line], round(worth[line] - loss, 6))
    halved: set[str] = set()
    for essential in (each for each in effect.essentials if charges and not each.passed):
        lines = set(essential.lines) - halved
        left = sum(scores.lines[line] for line in lines)
        least = _LEAST_LEFT_BY_ONE_SLIP * sum(worth[line] for line in lines)
        if (deduction := round(left - max(left / 2, least), 6)) > 0:
            scores.deductions[essential.id] = deduction
        halved |= lines
    return scores


def _losses(
    charge: Charge, worth: Mapping[str, float], stages: Mapping[str, str], effect: Effect
) -> dict[str, float]:
    in_full = {line: points for line, points in worth.items() if line in charge.lines}
    if not in_full or charge.kind is Kind.UNWRITTEN:
        return in_full
    total, first_stage = sum(worth.values()), stages[next(iter(in_full))]
    main = max((line for line in in_full if stages[line] == first_stage), key=worth.__getitem__)
    tests = [essential.passed for essential in effect.essentials if main in essential.lines]
    if charge.kind is Kind.NAMED and (len(in_full) > 1 or not tests):
        return in_full
    if charge.kind is Kind.UNEXPLAINED and not (tests and all(tests)):
        return in_full
    if charge.kind is Kind.MENDED_CRASH and not tests:
        return _up_to((1 - _LEAST_LEFT_BY_ONE_SLIP) * total, in_full)
    share = _MOST_IF_ORDINARY_USE_IS_RIGHT if effect.ordinary_use_is_right else _MOST_IF_OF_SOME_USE
    return _up_to(share * total, {main: worth[main]})


def _up_to(most: float, lines: Mapping[str, float]) -> dict[str, float]:
    losses: dict[str, float] = {}
    for line, points in lines.items():
        if (left := round(most - sum(losses.values()), 6)) > 0:
            losses[line] = min(points, left)
    return losses
