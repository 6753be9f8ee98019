"""Examines a call that runs long, to tell an endless loop from slow work.

Nothing here runs before the watchdog's signal. Only a `while` loop, or a loop over an infinite
iterator, can be endless. It is taken to be so if it has no exit, or if one activation goes round
far more often than its data is long while no comparison in the code comes closer to changing.
Otherwise the examination ends, and the call goes on.
"""

import ast
import contextlib
import inspect
import itertools
import math
import numbers
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from autograder.sandbox.inside.syntax import function_at, identifiers, is_own, nodes_of, stack

_SAMPLES, _SAMPLE_SECONDS = 16, 0.015
_ROUNDS_IF_CERTAIN, _MIN_ROUNDS, _ROUNDS_PER_ITEM = 3, 200, 5
_QUIET_SECONDS, _MAX_SECONDS = 0.25, 2
_FOR_EVER_SECONDS = 3600
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_EXITS = (ast.Break, ast.Return, ast.Raise, ast.Assert)
_YIELDS = (ast.Yield, ast.YieldFrom, ast.GeneratorExp)
# With these, a loop can end on a count that no comparison shows.
_HIDDEN_COUNTS = {"next", "send", "islice", "takewhile", "StopIteration", "IndexError", "Empty"}

Tracer = Callable[[FrameType, str, Any], Any]


_unsafe_evaluations: set[ast.expr] = set()
"""Expressions that were evaluated here, and whose calls may have changed the student's data."""


class Examiner:
    """Enter it for each call. `report` ends the child."""

    def __init__(self, report: Callable[[str], None], known: Collection[str]) -> None:
        """`report` gets the place of an endless loop or wait, or "" if examining the call may have
        changed its result. `known` holds the places that were reported before."""
        self._report, self._known = report, known
        self._is_calling = False
        self._examination: _Examination | None = None
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, self._on_signal)
            signal.signal(signal.SIGUSR2, self._on_signal)

    def __enter__(self) -> None:
        self._is_calling = True

    def __exit__(self, *_: object) -> None:
        self._is_calling = False
        if self._examination:
            self._examination.end()
            if _unsafe_evaluations:
                self._report("")

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        try:
            if self._is_calling:
                self._examine(frame, is_blocked=number == signal.SIGUSR2)
        except Exception:  # It must not surface as the student's.
            self._report("")

    def _examine(self, frame: FrameType | None, is_blocked: bool) -> None:
        if is_blocked and not any(map(_has_timeout, (frame, *sys._current_frames().values()))):
            self._report("a wait")
        if self._examination and not self._examination.is_over:
            return
        self._examination = _Examination(self._report, self._known)
        for each in stack(frame):
            if place := _loop_without_exit(each):
                self._report(place)
            each.f_trace = self._examination.tracer(each)
        sys.settrace(self._examination.enter)


def _line(frame: FrameType) -> int:
    """A signal often finds a frame at the jump that closes a loop, which may have no line."""
    lines = (line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti)
    return frame.f_lineno or [0, *lines][-1]


def _loop_without_exit(frame: FrameType) -> str:
    """It needs no watching, and Python reports no rounds of `while True: pass`."""
    for loop in _loops_in(frame.f_code) if is_own(frame.f_code.co_filename) else ():
        is_inside = loop.node.lineno <= _line(frame) <= loop.last
        if is_inside and not loop.iterable and not any(_exits(loop, frame)):
            return _Activation(loop, frame).place
    return ""


def _has_timeout(top: FrameType | None) -> bool:
    for frame in stack(top):
        timeout = frame.f_locals.get("timeout")
        if isinstance(timeout, int | float) and 0 <= timeout < _FOR_EVER_SECONDS:
            return True
    if top is None or not is_own(top.f_code.co_filename):
        return False
    # A built-in that waits has no frame, but takes its timeout as an argument.
    calls = (node for node in nodes_of(top.f_code.co_filename) if isinstance(node, ast.Call))
    here = (call for call in calls if call.lineno <= _line(top) <= (call.end_lineno or 0))
    return any((call.args or call.keywords) and "read" not in identifiers(call) for call in here)


class _Loop(NamedTuple):
    node: Any
    iterable: ast.expr | None
    last: int
    """Its last line."""
    body_start: int | None
    """The offset at which a round begins. None if its body has no line of its own."""


class _Activation:
    """One run of one loop, from the first round that was seen."""

    def __init__(self, loop: _Loop, frame: FrameType) -> None:
        self.place = f"{frame.f_code.co_filename}:{loop.node.lineno}"
        self.rounds = self.samples = 0
        self.sampled_at = time.process_time()
        self.gaps: defaultdict[ast.expr, list[tuple[int, float]]] = defaultdict(list)
        self.measured: set[ast.expr] = set()
        self.lengths: dict[tuple[int, str], int] = {}
        self.has_exit, self.has_hidden_exit = _exits(loop, frame)


class _Examination:
    def __init__(self, report: Callable[[str], None], known: Collection[str]) -> None:
        self._report, self._known = report, known
        self._sampling: set[_Activation] = set()
        self._started = self._last_sample = time.process_time()
        self._events = 0
        self.is_over = False

    def end(self) -> None:
        self.is_over = True
        sys.settrace(None)

    def enter(self, frame: FrameType, *_: object) -> Tracer | None:
        try:
            return frame.f_trace or self.tracer(frame)  # A generator that resumes keeps its own.
        except Exception:
            self._report("")
            raise

    def tracer(self, frame: FrameType) -> Tracer | None:
        if not is_own(frame.f_code.co_filename):
            return None
        active: dict[_Loop, _Activation | None] = {}

        def trace(frame: FrameType, event: str, _: object) -> Tracer | None:
            try:
                if self.is_over:  # Left on a generator by an earlier examination.
                    del frame.f_trace
                    return None
                if event == "line":
                    self._on_line(frame, active)
            except Exception:
                self._report("")
            return trace

        return trace

    def _on_line(self, frame: FrameType, active: dict[_Loop, _Activation | None]) -> None:
        line = frame.f_lineno
        for loop in _loops_in(frame.f_code):
            if not loop.node.lineno <= line <= loop.last:
                active.pop(loop, None)
            elif loop.body_start in (frame.f_lasti, None):
                if loop not in active:
                    unbounded = not loop.iterable or _is_infinite(loop.iterable, frame)
                    active[loop] = _Activation(loop, frame) if unbounded else None
                if activation := active[loop]:
                    self._count_round(activation, frame)
        for test in _tests_in(frame.f_code.co_filename).get(line, ()):
            self._measure(test, frame)
        self._events += 1
        if self._events % 100 == 0:
            until = min(self._last_sample + _QUIET_SECONDS, self._started + _MAX_SECONDS)
            if time.process_time() > until:
                self.end()

    def _measure(self, test: ast.expr, frame: FrameType) -> None:
        for activation in self._sampling:
            if test not in activation.measured:
                activation.measured.add(test)
                with contextlib.suppress(Exception):
                    activation.gaps[test].append((activation.rounds, _gap(test, frame)))

    def _count_round(self, activation: _Activation, frame: FrameType) -> None:
        activation.rounds += 1
        if activation.has_hidden_exit:
            return
        if not activation.has_exit or activation.place in self._known:
            if activation.rounds >= _ROUNDS_IF_CERTAIN:
                self._report(activation.place)
            return
        if (now := time.process_time()) < activation.sampled_at + _SAMPLE_SECONDS:
            return
        activation.sampled_at = self._last_sample = now
        activation.samples += 1
        activation.measured.clear()
        self._sampling.add(activation)
        if activation.samples == 1:
            activation.lengths = _lengths(frame)
        elif activation.samples > _SAMPLES:
            before = activation.lengths
            steady = (n for key, n in _lengths(frame).items() if n <= before.get(key, 0))
            if any(map(_is_closing, activation.gaps.values())):
                self.end()
            elif activation.rounds > _MIN_ROUNDS + _ROUNDS_PER_ITEM * max(steady, default=0):
                self._report(activation.place)


# What the source says


@cache
def _loops_in(code: CodeType) -> list[_Loop]:
    loops = []
    starts = [(offset, line) for offset, _, line in code.co_lines() if line]
    lines = {line for _, line in starts}
    for node in nodes_of(code.co_filename):
        if isinstance(node, _COMPREHENSIONS) and node.lineno in lines:
            loops.append(_Loop(node, node.generators[0].iter, node.end_lineno or 0, None))
        elif isinstance(node, ast.While | ast.For) and node.lineno in lines:
            head = node.iter if isinstance(node, ast.For) else node.test
            body = range((head.end_lineno or 0) + 1, (node.body[-1].end_lineno or 0) + 1)
            start = min((offset for offset, line in starts if line in body), default=None)
            if not code.co_name.startswith("<"):  # Not a comprehension or lambda on the same line.
                iterable = head if isinstance(node, ast.For) else None
                loops.append(_Loop(node, iterable, body.stop - 1, start))
    return loops


@cache
def _tests_in(file: str) -> dict[int, list[ast.expr]]:
    """Comparisons, and values that are tested for truth, by line."""
    found: list[ast.expr] = []
    ignored: set[ast.AST] = set()
    for node in nodes_of(file):
        if isinstance(node, ast.If) and not node.orelse and all(map(_is_print, node.body)):
            ignored.update(ast.walk(node.test))
        elif isinstance(node, ast.Compare):
            found.append(node)
        elif isinstance(node, ast.If | ast.While | ast.IfExp | ast.Assert):
            found.append(node.test)
        elif isinstance(node, ast.BoolOp):
            found += node.values
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            found.append(node.operand)
    tests = defaultdict(list)
    for test in dict.fromkeys(found):
        if test not in ignored and not isinstance(test, ast.BoolOp | ast.UnaryOp | ast.Constant):
            tests[test.lineno].append(test)
    return tests


def _is_print(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and "print" in identifiers(statement)


def _exits(loop: _Loop, frame: FrameType) -> tuple[bool, bool]:
    """Whether the loop has a way out, and whether it may have one that no comparison shows."""
    has_exit, yields, hidden = _own_exits(loop.node)
    can_raise = bool(identifiers(loop.node))
    for each in (each for each in stack(frame) if is_own(each.f_code.co_filename)):
        if function := function_at(each.f_code.co_filename, _line(each)):
            catches, counts, zips = _ways_to_stop_others(function)
            catches &= can_raise
            has_exit |= catches
            # How long a generator runs is up to its consumers, down to the first plain function.
            hidden |= (catches and counts) or (yields and (counts or (zips and each is not frame)))
        yields &= each is frame or _is_generator(each)
    return has_exit, hidden


def _is_generator(frame: FrameType) -> bool:
    code = frame.f_code
    return bool(code.co_flags & inspect.CO_GENERATOR) or code.co_name.startswith("<")


@cache
def _own_exits(node: Any) -> tuple[bool, bool, bool]:
    inside = list(ast.walk(node))
    yields = isinstance(node, _YIELDS) or any(isinstance(n, _YIELDS[:2]) for n in inside)
    has_test = isinstance(node, ast.While) and not isinstance(node.test, ast.Constant)
    has_exit = yields or has_test or any(isinstance(each, _EXITS) for each in inside)
    return has_exit, yields, has_exit and bool(identifiers(node) & _HIDDEN_COUNTS)


@cache
def _ways_to_stop_others(function: ast.FunctionDef) -> tuple[bool, bool, bool]:
    """Whether it catches exceptions, counts items unseen, or zips one iterable with another."""
    nodes, names = list(ast.walk(function)), identifiers(function)
    catches = "suppress" in names or any(isinstance(node, ast.Try) for node in nodes)
    calls = (node for node in nodes if isinstance(node, ast.Call))
    zips = any(getattr(call.func, "id", "") == "zip" and len(call.args) > 1 for call in calls)
    return catches, bool(names & (_HIDDEN_COUNTS | {"pop", "popleft"})), zips


# What the running code shows


@cache
def _compiled(node: ast.expr) -> Any:
    calls = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    if any(getattr(function, "id", "") not in ("len", "abs") for function in calls):
        _unsafe_evaluations.add(node)
    return compile(ast.Expression(node), "<examined>", "eval")


def _value(node: ast.expr, frame: FrameType) -> Any:
    return eval(_compiled(node), {**frame.f_globals, **frame.f_locals})


def _is_infinite(iterable: ast.expr, frame: FrameType) -> bool:
    with contextlib.suppress(Exception):
        if isinstance(iterable, ast.Name | ast.Attribute):
            return isinstance(_value(iterable, frame), itertools.count | itertools.cycle)
        if isinstance(iterable, ast.Call):
            maker, arguments = _value(iterable.func, frame), iterable.args
            if maker is enumerate or maker is zip:
                wrapped = arguments if maker is zip else arguments[:1]
                return all(_is_infinite(each, frame) for each in wrapped)
            if maker is iter and len(arguments) == 2:
                return isinstance(_value(arguments[0], frame), type)  # `iter(int, 1)`
            if maker is itertools.repeat:
                return len(arguments) + len(iterable.keywords) == 1
            return maker is itertools.count or maker is itertools.cycle
    return False


def _lengths(frame: FrameType) -> dict[tuple[int, str], int]:
    lengths = {}
    for each in (each for each in stack(frame) if is_own(each.f_code.co_filename)):
        for name, value in each.f_locals.items():
            with contextlib.suppress(Exception):
                lengths[id(each), name] = len(value)
    return lengths


def _gap(test: ast.expr, frame: FrameType) -> float:
    """How far a test is from changing its outcome. Raises if that is not a number."""
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) else [test]
    if isinstance(sides[0], ast.BinOp) and isinstance(sides[0].op, ast.Mod):
        return _magnitude(_value(sides[0].right, frame) - _value(sides[0], frame))
    values = [_magnitude(_value(side, frame)) for side in sides]
    return abs(values[-1] - values[-2]) if len(values) > 1 else abs(values[0])


def _magnitude(value: Any) -> float:
    if isinstance(value, range):
        return value.stop
    if getattr(value, "size", None) == 1:
        value = value.item()
    if isinstance(value, bool):
        raise TypeError
    if isinstance(value, int):
        return value
    return float(value) if isinstance(value, numbers.Number) else len(value)  # type: ignore[arg-type]


def _is_closing(gaps: list[tuple[int, float]]) -> bool:
    """Whether a gap, sampled as (round, size), is on its way to zero."""
    falls = [before - after for (_, before), (_, after) in itertools.pairwise(gaps)]
    falling = sum(fall > 0 for fall in falls)
    if not falling or (any(fall < 0 for fall in falls) and 4 * falling < 3 * len(falls)):
        return False
    left = gaps[-1][1]
    return isinstance(left, int) or not (abs(sum(falls)) < 1e-9 * left or _levels_off(gaps))


def _levels_off(gaps: list[tuple[int, float]]) -> bool:
    """As a loss does on its way to a minimum above the tolerance."""
    rates = list(_rates(gaps))
    if len(rates) < _SAMPLES // 2 or any(a <= b for a, b in itertools.pairwise(rates) if a):
        return False
    if rates[-1] <= 0 or rates[0] <= rates[-1]:
        return rates[-1] == 0
    decay = math.log(rates[0] / rates[-1]) / (gaps[-1][0] - gaps[0][0])
    return rates[-1] / decay < gaps[-1][1] / 2


def _rates(gaps: list[tuple[int, float]]) -> Iterator[float]:
    for (start, before), (end, after) in itertools.pairwise(gaps):
        yield (before - after) / max(end - start, 1)
