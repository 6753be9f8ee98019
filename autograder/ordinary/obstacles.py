"""Why a cell could not run as it would in Jupyter. Points that are lost after that are held."""

from autograder.grading.holds import find_hold
from autograder.intake.ordinary.restore import Entry
from autograder.results import Hold
from autograder.sandbox.protocol import CellReply, Raised
from autograder.sandbox.supervisor import Stopped, Uncertainty

_ALLOW = (
    "To allow that, set `run_unconfined = true` for this assignment in autograder.toml and grade "
    "again. Every student's code then runs with all of your rights."
)
_READ = "Read the notebook and mark it."
_RAISE = "Read the notebook and mark it, or raise `{}` in autograder.toml and grade again."
FILES_NOT_PASSED_ON = Hold(
    "The files that an earlier notebook wrote could not be passed on.", _READ
)


def other_language(language: str) -> Hold:
    return Hold(f"The notebook needs a kernel for {language}, and the sandbox runs Python.", _ALLOW)


def in_solution(errors: list[Raised]) -> Hold | None:
    """For a test that the instructor's own notebook fails here, after these errors. A stub or a
    wrong answer in it would fail anywhere."""
    odd = (
        e for e in errors if e.kind not in ("AssertionError", "NameError", "NotImplementedError")
    )
    if not (error := next(odd, None)):
        return None
    return Hold(
        "The instructor's own solution fails this test here too.",
        f"It stops with {error.kind}: {error.message[:200]!r}. Mend the source notebook and build "
        "it again or, if it needs what the sandbox lacks, set `run_unconfined` in autograder.toml.",
        retry=True,
    )


def in_reply(entry: Entry, reply: CellReply) -> Hold | None:
    where = entry.place.capitalize()
    if reply.missing:
        return find_hold(None, [reply.missing])
    if reply.refused:
        return Hold(f"{where} needs {reply.refused[:80]}, which the sandbox forbids.", _ALLOW)
    if reply.raised and reply.raised.kind.endswith("MemoryError"):
        return Hold(f"{where} ran out of memory.", _RAISE.format("memory_mb"))
    if reply.is_overdue:
        return Hold(f"{where} ran out of time.", _RAISE.format("cpu_seconds"))
    return None


def in_stop(entry: Entry, stop: Stopped) -> Hold | None:
    if stop.doubt is Uncertainty.MEMORY:
        return find_hold(stop.doubt, ())
    remedy = _RAISE.format("cpu_seconds") if stop.doubt is Uncertainty.SLOW else _READ
    return Hold(f"{entry.place.capitalize()} {stop}.", remedy)
