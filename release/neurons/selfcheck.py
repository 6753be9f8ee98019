"""Runs an assignment's self-checks and says in plain sentences what they found.

Students call `check("exercise")` in the notebook, or run `pytest` in this folder. The checks are
in `checks.py`, beside this file (see `checks_in` for splitting it), and look like this:

    @self_check("mean", needs=[gives_a_number])
    def averages(work: Work) -> None:
        '''`mean` averages its numbers.'''
        expect("the mean of 1 and 3", 2, work["mean"]([1, 3]), hint="Divide by the count.")

`rules.json` names the conventions that the instructor accepts and the checks to skip.
"""

from __future__ import annotations

import dis
import importlib.util
import io
import json
import linecache
import os
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import numpy as np

RULES_FORMAT = 1
# Lines of the student's code that one call may run. Unlike a clock, this is alike on any computer.
CHECK_LINES = 200_000
EXPERIMENT_LINES = 3_000_000
# `while True: pass` on one line compiles to this, for which Python 3.11 reports no lines.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])

# The relative and the absolute difference that rounding may make.
_FLOAT64, _FLOAT32 = (1e-6, 1e-8), (5e-5, 5e-6)
_rounding = ContextVar("rounding", default=_FLOAT64)

Namespace = Mapping[str, Any]


class Failed(Exception):
    """The student's work is wrong."""

    def __init__(self, problem: str, hint: str = "") -> None:
        super().__init__(f"{problem}\nHint: {hint}" if hint else problem)


class CouldNotCheck(Exception):
    """Something else stands in the way of this check."""


class Endless(BaseException):
    """Stops a loop. It is no `Exception`, so that `except Exception` does not swallow it."""


@dataclass(frozen=True)
class Work:
    """What a check is given. `work["name"]` is the student's definition of that name."""

    exercise: str
    namespace: Namespace
    accepted: Collection[str]

    def __getitem__(self, name: str) -> Any:
        if name not in self.namespace:
            raise CouldNotCheck(f"`{name}` is not defined. Run the cell that defines it.")
        return self.namespace[name]


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    function: Callable[[Work], None]
    exercises: Sequence[str]
    needs: Sequence[Check]
    max_lines: int


def self_check(
    *exercises: str, needs: Sequence[Check] = (), max_lines: int = CHECK_LINES
) -> Callable[[Callable[[Work], None]], Check]:
    """Make a function in `checks.py` a check. Its docstring is the line that the student reads.

    While a check in `needs` does not pass, a failure of this one may be only a consequence, so it
    is reported as "could not check".
    """

    def register(function: Callable[[Work], None]) -> Check:
        title = " ".join((function.__doc__ or function.__name__).split())
        return Check(function.__name__, title, function, exercises, needs, max_lines)

    return register


def checks_in(*modules: ModuleType) -> list[Check]:
    """The modules' checks, in order. If there are several, `checks.py` sets `CHECKS` to this."""
    values = [value for module in modules for value in vars(module).values()]
    return list({value.name: value for value in values if isinstance(value, Check)}.values())


def show(value: Any) -> str:
    """A number, or nested lists of numbers, as one would write it on paper."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(show, value))}]"
    return f"{value + 0.0:.8g}" if isinstance(value, float) else repr(value)


def allow_float32() -> None:
    """For the rest of this check, `close` and `expect` allow for the rounding of float32."""
    _rounding.set(_FLOAT32)


def close(expected: Any, got: Any) -> bool:
    """Whether two numbers, or arrays of one shape, are equal apart from rounding."""
    try:
        return np.shape(expected) == np.shape(got) and np.allclose(got, expected, *_rounding.get())
    except (TypeError, ValueError):
        return False


def expect(what: str, expected: Any, got: Any, hint: str = "") -> None:
    """Fail with "Expected `what` to be X, not Y" unless the numbers agree."""
    if not close(expected, got):
        raise Failed(f"Expected {what} to be {show(expected)}, not {show(got)}.", hint)


def for_all(strategy: Any, holds: Callable[[Any], None], examples: int = 10) -> None:
    """Call `holds` on a few values from a Hypothesis strategy, leaving no files behind."""
    from hypothesis import HealthCheck, Phase, configuration, given, settings

    def run(value: Any) -> None:
        holds(value)

    quick = settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            quick(given(strategy)(run))()
        except Exception as error:
            # Hypothesis's notes describe `run`, which means nothing to the student.
            error.__notes__ = [n for n in getattr(error, "__notes__", []) if "run(" not in n]
            raise
        finally:
            configuration.set_hypothesis_home_dir(None)


def _is_students(frame: FrameType, namespace: Namespace) -> bool:
    """Cells run in the namespace itself, or in one like it: not in an imported module."""
    names = frame.f_globals
    imported = names.get("__spec__") or str(names.get("__name__")).startswith("hypothesis")
    return names is namespace or not imported


@contextmanager
def line_limit(namespace: Namespace, max_lines: int) -> Iterator[None]:
    """Raise `Endless` in any one call of the student's code that runs more than `max_lines`."""
    outermost: FrameType | None = None
    lines = 0

    def on_call(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal outermost, lines
        if not _is_students(frame, namespace):
            return None
        if outermost is None:
            outermost, lines = frame, 0
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        return on_line

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal outermost, lines
        lines += 1
        if event == "return" and frame is outermost:
            outermost = None
        elif event in ("line", "opcode") and lines > max_lines:
            raise Endless
        return on_line

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


@contextmanager
def silence() -> Iterator[None]:
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def explain(error: BaseException, namespace: Namespace) -> str:
    """What went wrong, and on which of the student's own lines. A check may `add_note` more."""
    places = [
        (frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if _is_students(frame, namespace)
    ]
    if isinstance(error, SyntaxError):
        return f"Python cannot read line {error.lineno}: {error.msg}.\n  {error.text or ''}".strip()
    if isinstance(error, NotImplementedError) and places:
        return f"`{places[-1][0].co_name}` still raises NotImplementedError."
    if isinstance(error, Endless):
        text = "Your code seems to loop for ever: check that each loop has a limit. It was stopped"
    else:
        text = f"{type(error).__name__}: {str(error).strip()[:300]}"
        text += "\nThis happened" if places else ""
    if places:
        code, number = places[-1]
        line = linecache.getline(code.co_filename, number).strip()
        inside = "" if code.co_name.startswith("<") else f", in `{code.co_name}`"
        text += f" on line {number} of your cell{inside}" + (f":\n  {line}" if line else ".")
    return _with_notes(text, error)


def _with_notes(text: str, error: BaseException) -> str:
    return "\n".join([text, *getattr(error, "__notes__", [])])


class State(Enum):
    PASSED = "ok"
    FAILED = "FAILED"
    UNCHECKED = "could not check"
    NOT_STARTED = "not started yet"


@dataclass(frozen=True)
class CheckResult:
    check: Check
    state: State
    detail: str = ""


def _specs() -> list[Any]:
    """Of the instructor's own checks, and of those made from public tests. Either may be absent."""
    return [importlib.util.find_spec(name) for name in ("checks", "public_checks")]


def folder() -> Path:
    """The assignment's folder. An instructor runs this file from among the installed packages."""
    here = Path(__file__).resolve().parent
    checks = None if (here / "rules.json").is_file() else next(filter(None, _specs()), None)
    return Path(checks.origin).parent if checks and checks.origin else here


def read_rules() -> dict[str, Any]:
    rules: dict[str, Any] = json.loads((folder() / "rules.json").read_text(encoding="utf-8"))
    if rules.get("format") != RULES_FORMAT:
        raise ValueError("rules.json does not match selfcheck.py. Fetch the assignment again.")
    return rules


def _all_checks() -> list[Check]:
    if (path := str(folder())) not in sys.path:
        sys.path.insert(0, path)
    own = (s for s in _specs() if s and s.origin and folder().samefile(Path(s.origin).parent))
    modules = [importlib.import_module(spec.name) for spec in own]
    return [each for m in modules for each in getattr(m, "CHECKS", None) or checks_in(m)]


def exercises() -> list[str]:
    return list(dict.fromkeys(name for each in _all_checks() for name in each.exercises))


def _attempt(each: Check, work: Work) -> CheckResult:
    try:
        with silence(), line_limit(work.namespace, each.max_lines):
            copy_context().run(each.function, work)
    except Failed as failure:
        return CheckResult(each, State.FAILED, _with_notes(str(failure), failure))
    except CouldNotCheck as obstacle:
        return CheckResult(each, State.UNCHECKED, str(obstacle))
    except NotImplementedError as stub:
        return CheckResult(each, State.NOT_STARTED, explain(stub, work.namespace))
    except (Exception, SystemExit) as error:
        return CheckResult(each, State.FAILED, explain(error, work.namespace))
    return CheckResult(each, State.PASSED)


def _run(exercise: str, namespace: Namespace, waived: Collection[str] = ()) -> list[CheckResult]:
    if exercise not in exercises():
        raise ValueError(f"There is no exercise {exercise!r}. Choose from {exercises()}.")
    work = Work(exercise, namespace, read_rules()["accepted"])
    checks = [c for c in _all_checks() if exercise in c.exercises and c.name not in waived]
    results: list[CheckResult] = []
    for position, each in enumerate(checks):
        try:
            result = _attempt(each, work)
        except Endless as loop:
            results.append(CheckResult(each, State.FAILED, explain(loop, namespace)))
            return results + [CheckResult(rest, State.UNCHECKED) for rest in checks[position + 1 :]]
        if result.state in (State.FAILED, State.UNCHECKED) and _follows_from(result, results):
            result = CheckResult(each, State.UNCHECKED)
        results.append(result)
    return results


def _follows_from(result: CheckResult, earlier: list[CheckResult]) -> bool:
    return any(
        other.check in result.check.needs or other.detail == result.detail
        for other in earlier
        if other.state is not State.PASSED
    )


def failing(exercise: str, namespace: Namespace) -> list[str]:
    """The names of the exercise's checks that do not pass, waived or not."""
    return [r.check.name for r in _run(exercise, namespace) if r.state is not State.PASSED]


@dataclass(frozen=True)
class Report:
    passed: bool
    details: str
    verdict: str


def report(exercise: str, namespace: Namespace) -> Report:
    """Run the exercise's checks, except those waived, and put the results into words."""
    results = _run(exercise, namespace, read_rules()["waived"].get(exercise, ()))
    states = [result.state for result in results]
    passes = states.count(State.PASSED)
    if passes == len(results):
        verdict = f"{passes} of {passes} self-checks pass. The grader tries more cases than these."
        return Report(True, _details(results), f"{exercise}: {verdict}")
    if not passes and State.FAILED not in states:
        if State.NOT_STARTED in states:
            return Report(False, "", f"{exercise}: not started yet.")
        return Report(False, "", f"{exercise}: could not check. {results[0].detail}")
    verdict = f"{passes} of {len(results)} self-checks pass. Start with the first that does not."
    return Report(False, _details(results), f"{exercise}: {verdict}")


def _details(results: list[CheckResult]) -> str:
    lines, said = [], {""}
    for result in results:
        lines.append(f"[{result.state.value}] {result.check.title}")
        if result.detail not in said:
            said.add(result.detail)
            lines += [f"    {line}" for line in result.detail.splitlines()]
    return "".join(f"{line}\n" for line in lines)


def check(exercise: str) -> None:
    """Check one exercise, as it is now defined in the notebook, and print what was found."""
    if os.environ.get("AUTOGRADER_SANDBOX") == "1":
        return
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError("Self-checks give no marks. Grade with the course's nbgrader_config.py.")
    found = report(exercise, sys._getframe(1).f_globals)
    print(found.details, end="", flush=True)
    # Text on stderr fails the cell for `nbgrader validate`, yet lets "Run all" carry on.
    print(found.verdict, file=sys.stdout if found.passed else sys.stderr, flush=True)


@contextmanager
def experiment() -> Iterator[None]:
    """Wraps a given cell that uses the student's code, which may be a stub or never end."""
    try:
        with line_limit({}, EXPERIMENT_LINES):
            yield
    except NotImplementedError:
        print("This experiment needs code that is not started yet. Finish the exercise above.")
    except Endless as loop:
        print(explain(loop, {}), file=sys.stderr)
