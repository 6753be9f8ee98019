"""Holds an exercise whose lost points may not be the work's due, and tells the instructor why."""

import re
from collections.abc import Collection

from autograder.results import ExerciseResult, Hold
from autograder.sandbox.session import Uncertainty

_MORE_TIME = (
    "Read the answer and mark it, or raise `cpu_seconds` in autograder.toml and grade again."
)
_HOLDS = {
    Uncertainty.SLOW: Hold(
        "The code ran out of time, and was not shown to be in an endless loop.", _MORE_TIME
    ),
    Uncertainty.SLOW_STATEMENT: Hold(
        "A top-level statement that the answer depends on ran out of time.", _MORE_TIME
    ),
    Uncertainty.MEMORY: Hold(
        "The code ran out of memory or crashed, on a machine that could not give it `memory_mb`.",
        "Grade again with more memory or fewer jobs, or read the answer and mark it.",
        retry=True,
    ),
    Uncertainty.LARGE_RESULTS: Hold(
        "The code's results were too large for all of them to be checked.",
        "Read the answer and mark it.",
    ),
}
SEARCH_CUT_SHORT = Hold(
    "The submission ran out of time before the search for its slips had ended.", _MORE_TIME
)


def find_hold(doubt: Uncertainty | None, missing_modules: Collection[str]) -> Hold | None:
    if not missing_modules:
        return _HOLDS[doubt] if doubt else None
    # The names are the student's text.
    plain = sorted({re.sub(r"\W", "?", name[:60]) for name in missing_modules})
    names = ", ".join(f"`{name}`" for name in plain[:5])
    return Hold(
        f"The answer needs {names}, which is neither installed and readable, nor among the files "
        "handed in.",
        "If that is a package that you know and allow, install it beside the grader and grade "
        "again. The name comes from the student's code, so check it first. If it is the student's "
        "own module, ask for the file. If it is installed, run `autograder doctor --module NAME`.",
        retry=True,
    )


def apply_hold(result: ExerciseResult, hold: Hold | None) -> None:
    """Names go, because a check that could not run may have pointed to a mistake."""
    if hold and result.score < result.max_score:
        result.hold, result.mistakes = hold, []
        for fault in result.faults:
            fault.mistakes = []
