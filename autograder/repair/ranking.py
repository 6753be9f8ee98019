"""Every edit of a program, the likeliest first. Edits are made only when their turn is near."""

import ast
import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count, pairwise

from autograder.repair import expressions, omissions, statements
from autograder.repair.borrowing import Borrower
from autograder.repair.contract import Advice, Place, Raised
from autograder.repair.edits import Edit, new_head
from autograder.repair.known_mistakes import KnownMistakes
from autograder.repair.likeness import Flow, Likeness, overlap, phrases, words
from autograder.repair.program import Function, Program, Statement, Term
from autograder.repair.scope import Scope

Candidate = tuple[Edit, ...]
"""One edit, or the same edit in a few places."""

_MOST_GAIN_IN_WORDING = 3.0
_GAIN_FROM_A_MISTAKE = 0.75
"""For a word that a named mistake lacks, and again for one that it adds."""
_MOST_COST = 16.0
_COST_OF_REPEATING = 0.5
_MOST_REPEATS = 4


@dataclass
class Evidence:
    """What running the program showed."""

    known: KnownMistakes
    raised: Raised | None = None
    failing: set[Place] = field(default_factory=set)
    """The lines that a failing case runs. If there are none, any line may be at fault."""
    passing: set[Place] = field(default_factory=set)
    """The lines that passing cases of the same stage run."""
    cleared: set[Place] = field(default_factory=set)
    """The lines that stages which pass run."""


class Ranking:
    def __init__(self, program: Program, reference: Flow, stub: str, evidence: Evidence) -> None:
        self._program, self._reference, self._stub = program, reference, stub
        self._evidence, self._flow = evidence, Flow(program)
        self._given = {line.strip() for line in stub.splitlines()}
        self._scopes: dict[Function, Scope] = {}
        self._suspicion: dict[Statement, float] = {}
        self._known_cost, self._parallel = cache(self._find_known_cost), cache(_parallel_wording)
        self._phrases = cache(phrases)
        self._queue: list[tuple[float, int, Candidate | Callable[[], None]]] = []
        self._serial = count()
        signs = bool(evidence.known.right_words) + bool(evidence.known.wrong_words)
        self._most_gain = _MOST_GAIN_IN_WORDING + signs * _GAIN_FROM_A_MISTAKE
        self._alike: dict[object, list[Edit]] = defaultdict(list)
        raised = evidence.raised
        place = {raised.place} if raised and raised.place and raised.kind != "Endless" else set()
        self._raiser = next((s for s in program.statements if _is_in(s, place)), None)
        self._quoted = set(re.findall(r"'(\w+)'", raised.message)) if raised else set()

    def __iter__(self) -> Iterator[Candidate]:
        for function in self._program.functions:
            if not function.is_blank:
                floor = min(self._coverage_cost(s) for s in function.statements)
                self._push(floor - 4, partial(self._open, function))
        while self._queue:
            _, _, item = heapq.heappop(self._queue)
            if callable(item):
                item()
            else:
                yield item

    def _push(self, cost: float, item: Candidate | Callable[[], None]) -> None:
        heapq.heappush(self._queue, (cost, next(self._serial), item))

    def _open(self, function: Function) -> None:
        likeness = Likeness(function, self._flow, self._reference, self._stub)
        scope = self._scopes[function] = Scope(likeness, self._evidence.raised)
        borrower = Borrower(scope, self._evidence.known.spoilt)

        def later(floor: float, edits: Iterable[Edit]) -> None:
            self._push(floor, partial(self._add, edits))

        header = [function.header] if function.header else []
        for statement in (*header, *function.statements):
            cost = self._suspicion[statement] = self._line_cost(statement, scope)
            later(cost, _each(expressions.edits_of, statement, scope))
            if statement is not function.header:
                later(cost + 3.5, _each(omissions.edits_of, statement, scope))
                later(cost + 4.0, _each(omissions.combinations_of, statement, scope))
            if statement is not function.header and function.node:
                later(min(cost, 0), statements.edits_of(statement, scope))
                later(cost, borrower.edits_of(statement))
        if function.node:
            floor = min(self._coverage_cost(statement) for statement in function.statements)
            later(floor - 2, borrower.imports())
            later(floor, borrower.insertions())

    # Lines

    def _coverage_cost(self, statement: Statement) -> float:
        evidence, function = self._evidence, statement.function
        if not function.node or not evidence.failing:
            return 0.0
        if statement is function.header:
            statement = function.body[0]
        if _is_in(statement, evidence.failing):
            cost = 0.0
        elif any(_is_in(other, evidence.failing) for other in function.statements):
            cost = 2.5  # An edit of a line that does not run can still move it, or make it run.
        else:
            return 12.0
        if _is_in(statement, evidence.cleared):
            return cost + 1.5
        return cost - bool(
            evidence.passing and not cost and not _is_in(statement, evidence.passing)
        )

    def _find_known_cost(self, statement: Statement) -> float:
        known, likeness = self._evidence.known, self._scopes[statement.function].likeness
        return 1.2 - 3.5 * known.resemblance(statement, likeness) if known else 0.0

    def _line_cost(self, statement: Statement, scope: Scope) -> float:
        cost = self._coverage_cost(statement) + self._known_cost(statement)
        if statement.head in self._given or statement is statement.function.header:
            cost += 3.0
        wording = phrases(words(statement.head))
        share = len(wording & scope.likeness.expected) / max(len(wording), 1)
        cost += 1.5 * share**2 - 0.6 * max(scope.likeness.alignment(statement).values(), default=0)
        if raiser := self._raiser:
            is_near = statement.writes & raiser.reads or statement in (
                raiser.parent,
                raiser.neighbour(-1),
            )
            cost += -1.5 if statement is raiser else 0.0 if is_near else 1.0
        elif self._evidence.raised and self._evidence.raised.kind == "Endless":
            cost -= 1.5 * isinstance(statement.node, ast.While)
        return cost

    # Edits

    def _add(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            statement, (_, start, end, _) = edit.statement, edit.splices[-1]
            is_inside = statement.start <= start and end <= statement.head_end
            if is_inside and edit.advice not in (Advice.PLACE, Advice.EXTRA) and not edit.is_rename:
                cost = edit.cost + self._suspicion[statement]
                self._push(cost - self._most_gain, partial(self._weigh, edit, cost))
            else:
                self._place(edit)

    def _place(self, edit: Edit) -> None:
        """Where a statement stands says little about its wording."""
        cost = self._coverage_cost(edit.statement)
        cost = min(cost, 0.5) if cost == 2.5 else cost
        cost += min(self._known_cost(edit.statement), 0.5)
        if self._raiser:
            cost += -1.0 if edit.statement is self._raiser else 0.5
        cost += edit.cost + 3.0 * (edit.statement.head in self._given)
        self._push(cost, (edit._replace(cost=cost),))

    def _weigh(self, edit: Edit, cost: float) -> None:
        statement = edit.statement
        inside = tuple(splice for splice in edit.splices if not splice.text.endswith("\n"))
        head = statement.head
        new = new_head(edit if inside == edit.splices else edit._replace(splices=inside))
        if not inside or new is None:
            return self._place(edit)
        if new == head:
            return
        cost -= self._gain(statement, new)
        if cost > _MOST_COST:
            return
        edit = edit._replace(cost=cost)
        self._push(cost, (edit,))
        if len(edit.splices) == 1:
            self._repeat(edit, head, new)

    def _gain(self, statement: Statement, new: str) -> float:
        """How much nearer the reference a statement comes, and how many signs of a fault go."""
        scope = self._scopes[statement.function]
        old_words, new_words = words(statement.head), words(new)
        before, after = self._phrases(old_words), phrases(new_words)
        wanted, missing = scope.likeness.wanted(statement), scope.likeness.missing
        come, go = after - before, before - after
        gained = math.fsum(wanted.get(p, 0) * (1.2 if p in missing else 0.5) for p in come)
        gain = min(gained, 2.5) - 0.12 * len(come - wanted.keys())
        gain += min(0.15 * len(go - wanted.keys()), 0.5)
        lost = 0.7 * math.fsum(wanted.get(phrase, 0) for phrase in go)
        gain -= min(lost, 1.0) if len(old_words) == len(new_words) else lost
        for name in scope.unused:
            if (word := name.removeprefix("self.")) in come:
                gain += 1.8 if word == name else 3 * min(wanted.get(word, 0), 0.6)
        gain += 1.5 * bool(go & self._quoted)
        gain += 0.8 * any(_is_number(word) for word in go - scope.likeness.expected)
        gain += min(0.5 * len(come & self._parallel(statement)), 1.5)
        gain = min(gain, _MOST_GAIN_IN_WORDING)
        known = self._evidence.known
        gain += _GAIN_FROM_A_MISTAKE * (
            bool(come & known.right_words) + bool(go & known.wrong_words)
        )
        return gain - _bypass_cost(statement, scope, old_words, new_words)

    def _repeat(self, edit: Edit, head: str, new: str) -> None:
        """A misunderstanding shows wherever it can, and mending one place may change nothing."""
        before, after = words(head), words(new)
        come, go = frozenset(after).difference(before), frozenset(before).difference(after)
        splice = edit.splices[0]
        key = (
            (edit.advice, frozenset((come, go)))
            if come or go
            else (edit.statement.cell.text[splice.start : splice.end], splice.text)
        )
        group = self._alike[key]
        if len(group) >= _MOST_REPEATS or any(other.statement is edit.statement for other in group):
            return
        group.append(edit)
        sets = [(other, edit) for other in group[:-1]] + [tuple(group)] * (len(group) > 2)
        for edits in sets:
            lines = sorted(other.statement.line for other in edits)
            is_close = all(second - first <= 2 for first, second in pairwise(lines))
            cost = max(other.cost for other in edits) + _COST_OF_REPEATING * (1 if is_close else 4)
            self._push(cost, (edits[0]._replace(cost=cost), *edits[1:]))


def _is_number(phrase: object) -> bool:
    return isinstance(phrase, str) and phrase[0].isdigit()


def _parallel_wording(statement: Statement) -> set[object]:
    """That of the neighbours which do the same to another variable, as for weights and bias."""
    own = frozenset(words(statement.head))
    others = filter(None, map(statement.neighbour, (-1, 1)))
    wordings = (words(other.head) for other in others if type(other.node) is type(statement.node))
    alike = (wording for wording in wordings if overlap(own, frozenset(wording)) > 0.3)
    return {pair for wording in alike for pair in pairwise(wording)}


def _bypass_cost(
    statement: Statement, scope: Scope, old: Sequence[str], new: Sequence[str]
) -> float:
    """To go round the student's own result hides the fault in how that was worked out."""
    growth, reads = len(new) - len(old), new[2:] if "=" in new[1:2] else new
    dropped = {name for name in statement.reads if name.removeprefix("self.") not in reads}
    dropped &= {*scope.function.locals, *scope.own_members} - {"self"}
    lost = {name for name in dropped if scope.is_last_reader(statement, name)}
    is_rewritten = len({*new} - {*old}) > (1 if lost & statement.writes else 3)
    if (lost and is_rewritten) or (growth > 3 and (lost or scope.is_first_value(statement))):
        return math.inf
    unused = len(lost & (scope.read_once | statement.writes)) + bool(dropped & scope.own_members)
    # To make up for a helper's result where it is called leaves the helper wrong.
    calls = any(t.is_callee and t.variable in scope.own_members for t in statement.terms)
    makes_up = calls and growth > 0 and {*old} <= {*new}
    return unused * (2.0 + max(growth, 0)) + 2.0 * makes_up


def _is_in(statement: Statement, places: set[Place]) -> bool:
    return any((statement.cell.number, line) in places for line in statement.head_lines)


def _each(
    edits_of: Callable[[Term, Scope], Iterator[Edit]], statement: Statement, scope: Scope
) -> Iterator[Edit]:
    for term in statement.terms:
        yield from edits_of(term, scope)
