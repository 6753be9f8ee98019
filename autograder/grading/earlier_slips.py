"""Spares an exercise the slips of the earlier ones that it uses, which are charged there.

It is graded again, in children where the reference stands in for those answers. Student code could
read the reference there, so none of what those children say reaches the result: only which tests
pass, the course's own names for mistakes, and lines of the student's own text.
"""

import ast
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from autograder.diagnosis.exercise import Exercise
from autograder.grading.attempt import Attempt
from autograder.grading.own_code import OwnCode
from autograder.intake.handout import Handout
from autograder.results import ExerciseResult, Fault, Hold
from autograder.sandbox.protocol import StandIns
from autograder.sandbox.session import Session

_UNDECIDED = Hold(
    "It uses an earlier answer that has a fault, and could not be checked with that one mended.",
    "Read the answer and mark it, or raise `cpu_seconds` in autograder.toml and grade again.",
)


class Spared(NamedTuple):
    result: ExerciseResult
    fails_alike: bool
    """The earlier slips made no difference to which tests fail, or how."""


def without_earlier_slips(
    exercise: Exercise,
    attempts: Mapping[str, Attempt],
    code_of: Callable[[str], OwnCode],
    handout: Handout,
    session: Session,
) -> Spared | None:
    """None if there is nothing to spare it."""
    own, earlier = attempts[exercise.name], exercise.catalogue.earlier
    faulty = [name for name in earlier.exercises if attempts[name].failures]
    if not (faulty and own.failures and own.is_faulty):
        return None
    last_cells = {
        name: max(code_of(cell.name).cells, default=0)
        for cell in earlier.used
        if cell.name in faulty
        for name in cell.defines & {*earlier.names, *handout.names[cell.name]}
    }
    stand_ins = StandIns("\n".join(ast.unparse(cell.tree) for cell in earlier.used), last_cells)
    code = code_of(exercise.name)
    theirs = {cell for name in faulty for cell in code_of(name).cells} - set(code.cells)
    code.sources = {cell: text for cell, text in code.sources.items() if cell not in theirs}
    with session.sibling({}) as apart:
        apart.program = replace(apart.program, stand_ins=stand_ins)
        apart.omissions.experiments = session.omissions.experiments  # An answer may be a plot.
        attempt = Attempt(exercise, code, apart)
        attempt.search_for_repair()
        result = attempt.result(explain=False)
    names = ", ".join(f"`{name}`" for name in faulty)
    message = f"This would still be wrong with a right answer to {names}."
    result.faults = [
        Fault(
            each.lines,
            message,
            each.mistakes,
            slips=[slip for slip in each.slips if slip.advice],
            is_unexplained=each.is_unexplained,
        )
        for each in result.faults
    ]
    result.hold = result.hold and _UNDECIDED
    return Spared(result, attempt.failures == own.failures)


def fairer(own: ExerciseResult, spared: Spared | None) -> ExerciseResult:
    """The student's two answers may fit each other better than either fits the reference."""
    if not spared:
        return own
    other = spared.result
    if own.score < other.score or (own.score == other.score and not spared.fails_alike):
        return other
    return replace(own, hold=own.hold or other.hold)
