"""Tells a student why a test cell failed, without what its hidden part holds."""

import builtins
import re
from itertools import takewhile

from autograder.files import digest
from autograder.intake.ordinary.restore import Entry
from autograder.intake.ordinary.template import Kind, Slot
from autograder.ordinary.execute import Outcomes
from autograder.ordinary.points import Earned
from autograder.results import NOT_ATTEMPTED, Fault, NamedMistake, Slip
from autograder.sandbox.protocol import CellReply

_QUOTED = 300
_HEADING = re.compile(r"""\s*(?:#+ *|r?"{3}|r?'{3})\s*(\w.*?)\s*(?:"{3}|'{3}|\n|$)""")
_UNWRITTEN = NamedMistake(
    NOT_ATTEMPTED, "This exercise was not attempted.", "Put your code in the answer's cell."
)


def title(test: Slot) -> str:
    """The docstring or comment that the released cell starts with."""
    heading = _HEADING.match(test.released.source)
    return heading[1][:_QUOTED].rstrip(".") if heading else "The cell's tests pass"


def answers_above(entries: list[Entry], test: int) -> list[int]:
    """The answers that a test cell is for: those since the tests of the exercise before."""
    found: list[int] = []
    for index in reversed(range(test)):
        entry = entries[index]
        if entry.kind is Kind.TEST and any(entries[n].kind.is_answer for n in found):
            break
        if entry.cell.kind == "code" and (entry.kind.is_answer or entry.is_work):
            found.insert(0, index)
    return found


def is_unwritten(entries: list[Entry], outcomes: Outcomes, test: int) -> bool:
    """Whether its answers are untouched, and a stub raised as it was meant to."""
    above = answers_above(entries, test)
    errors = (outcomes[index].reply.raised for index in (*above, test) if index in outcomes)
    has_raised = any(error and error.kind == "NotImplementedError" for error in errors)
    return bool(above) and has_raised and not any(entries[index].is_work for index in above)


def not_attempted(test: Slot) -> Fault:
    return Fault([test.name], "", [_UNWRITTEN])


def describe_failure(
    entries: list[Entry], outcomes: Outcomes, index: int, earned: Earned, shows_hidden: bool
) -> Fault:
    test, reply = entries[index].slot, outcomes[index].reply
    assert test
    lines = test.master.split("\n")
    at = max((line for cell, line in reply.frames if cell == index), default=0)
    at = at if 0 < at <= len(lines) else 0
    is_open = shows_hidden or (at or len(lines)) <= _released_lines(test)
    check = f"The test `{lines[at - 1].strip()[:_QUOTED]}`" if at else "A test"
    check = check if is_open else "A hidden test"
    if reply.is_endless:
        message = f"{check} never ends."
    elif reply.raised and reply.raised.kind == "AssertionError":
        said = reply.raised.message if is_open else ""
        message = f"{check} fails: {said}" if said else f"{check} fails."
    elif reply.raised:
        message = f"{check} raises {_error(reply, is_open)}"
    elif earned.warning:
        text = f": {earned.warning.strip()[:_QUOTED]}" if is_open else "."
        message = f"The test cell prints a warning, which counts as a failure{text}"
    else:
        message = f"The tests give {earned.points:g} of {test.points:g} points."
    kind = reply.raised.kind if reply.raised else ""
    fault = Fault([test.name], message, behaviour=digest(str(at), kind, str(earned.points)))
    if not _point_at_own_line(fault, entries, reply):
        for above in answers_above(entries, index):
            before = outcomes[above].reply if above in outcomes else None
            if before and entries[above].is_work and kind == "NameError" and before.raised:
                stop = f"Before that, {entries[above].place} stopped with {_error(before, True)}"
                fault.message = f"{message} {stop}"
                _point_at_own_line(fault, entries, before)
                break
    return fault


def _released_lines(test: Slot) -> int:
    """How many lines come before the first hidden one."""
    pairs = zip(test.master.split("\n"), test.released.source.split("\n"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _error(reply: CellReply, is_open: bool) -> str:
    """A message, or even a class's name, could carry a hidden test's values."""
    assert reply.raised
    kind, message = reply.raised.kind, reply.raised.message[:_QUOTED].rstrip(". ")
    if is_open:
        return f"`{kind}`: {message}." if message else f"`{kind}`."
    return f"`{kind}`." if kind in vars(builtins) else "an error."


def _point_at_own_line(fault: Fault, entries: list[Entry], reply: CellReply) -> bool:
    for index, line in reversed(reply.frames):
        if 0 <= index < len(entries) and entries[index].is_work:
            entry, lines = entries[index], entries[index].cell.source.split("\n")
            if 0 < line <= len(lines):
                fault.where, fault.code = (
                    f"{entry.place}, line {line}",
                    lines[line - 1].strip()[:_QUOTED],
                )
                fault.slips = [Slip(entry.number, line, fault.code)]
                return True
    return False
