"""Runs an assignment's self-checks and says in plain sentences what they found.

Students call `check("exercise")` in the notebook, or run `pytest` in its folder. The checks are
in `checks.py`, beside this file (see `checks_in` for splitting it), and look like this:

    @self_check("mean", needs=[gives_a_number])
    def averages(work: Work) -> None:
        '''`mean` averages its numbers.'''
        expect("the mean of 1 and 3", 2, work["mean"]([1, 3]), hint="Divide by the count.")

`rules.json` names the conventions that the instructor accepts and the checks to skip.
"""

from __future__ import annotations

import dis
import html
import importlib.util
import io
import json
import linecache
import os
import re
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice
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

_GREEN, _AMBER, _RED = "46, 160, 67", "210, 153, 34", "229, 57, 53"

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
    memory: dict[Any, Any] = field(default_factory=dict)
    """For slow results that several checks need. It lasts for one run of an exercise's checks."""
    names_used: set[str] = field(default_factory=set)

    def __getitem__(self, name: str) -> Any:
        self.names_used.add(name)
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


def hint_for(got: Any, *known: tuple[Any, str]) -> str:
    """Of pairs of what a slip would give and its hint, the first hint that fits `got`, if any."""
    return next((hint for wrong, hint in known if close(wrong, got)), "")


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
    SKIPPED = "skipped"


@dataclass(frozen=True)
class CheckResult:
    name: str
    title: str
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


def read_handout() -> Any:
    """A `selfcheck_cells.Handout`, or None beside the instructor's own notebook."""
    path = folder() / "handout.json"
    return importlib.import_module("selfcheck_cells").Handout(path) if path.is_file() else None


def _all_checks() -> list[Check]:
    if (path := str(folder())) not in sys.path:
        sys.path.insert(0, path)
    own = (s for s in _specs() if s and s.origin and folder().samefile(Path(s.origin).parent))
    modules = [importlib.import_module(spec.name) for spec in own]
    return [each for m in modules for each in getattr(m, "CHECKS", None) or checks_in(m)]


def exercises() -> list[str]:
    return list(dict.fromkeys(name for each in _all_checks() for name in each.exercises))


def _attempt(each: Check, work: Work) -> tuple[State, str]:
    try:
        with silence(), line_limit(work.namespace, each.max_lines):
            copy_context().run(each.function, work)
    except Failed as failure:
        return State.FAILED, _with_notes(str(failure), failure)
    except CouldNotCheck as obstacle:
        return State.UNCHECKED, str(obstacle)
    except NotImplementedError as stub:
        return State.NOT_STARTED, explain(stub, work.namespace)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "hypothesis":
            return State.SKIPPED, "This check needs the package Hypothesis."
        return State.FAILED, explain(error, work.namespace)
    return State.PASSED, ""


def _work(exercise: str, namespace: Namespace) -> Work:
    if exercise not in exercises():
        raise ValueError(f"There is no exercise {exercise!r}. Choose from {exercises()}.")
    return Work(exercise, namespace, read_rules()["accepted"])


def _run(work: Work, waived: Collection[str] = ()) -> Iterator[CheckResult]:
    checks = [c for c in _all_checks() if work.exercise in c.exercises and c.name not in waived]
    results: list[CheckResult] = []
    is_endless = False
    for each in checks:
        try:
            state, detail = (State.UNCHECKED, "") if is_endless else _attempt(each, work)
        except Endless as loop:
            is_endless, state, detail = True, State.FAILED, explain(loop, work.namespace)
        else:
            if state in (State.FAILED, State.UNCHECKED) and _follows(each, detail, results):
                state, detail = State.UNCHECKED, ""
        results.append(CheckResult(each.name, each.title, state, detail))
        yield results[-1]


def _follows(each: Check, detail: str, earlier: list[CheckResult]) -> bool:
    needs = [need.name for need in each.needs]
    return any(other.name in needs or other.detail == detail for other in _obstacles(earlier))


def _obstacles(results: Sequence[CheckResult]) -> list[CheckResult]:
    return [result for result in results if result.state not in (State.PASSED, State.SKIPPED)]


def failing(exercise: str, namespace: Namespace, most: int | None = None) -> list[str]:
    """The names of the exercise's checks that do not pass, waived or not. It stops at `most`."""
    results = _run(_work(exercise, namespace))
    return list(islice((r.name for r in results if r.state is not State.PASSED), most))


@dataclass(frozen=True)
class Report:
    exercise: str
    results: Sequence[CheckResult]
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return not _obstacles(self.results)

    @property
    def first(self) -> CheckResult | None:
        """What to mend first: a failure, rather than what is not written yet."""
        obstacles = _obstacles(self.results)
        return min(obstacles, key=lambda each: each.state is not State.FAILED, default=None)

    @property
    def has_begun(self) -> bool:
        return self.passed or any(r.state in (State.PASSED, State.FAILED) for r in self.results)

    @property
    def verdict(self) -> str:
        states = [result.state for result in self.results if result.state is not State.SKIPPED]
        text = f"{states.count(State.PASSED)} of {len(states)} self-checks pass."
        if self.passed:
            text += " The grader tries more cases than these."
        elif not self.has_begun and State.NOT_STARTED in states:
            text = "not started yet."
        elif not self.has_begun:
            text = f"could not check. {_obstacles(self.results)[0].detail}"
        return f"{self.exercise}: {text}"

    @property
    def details(self) -> str:
        """The first failure in full, and the titles of the others, as plain text."""
        lines = []
        if self.has_begun and (first := self.first):
            lines = [_headline(first), *(f"    {line}" for line in first.detail.splitlines())]
            later = (r for r in self.results if r.state is State.FAILED and r is not first)
            lines += [f"Also not yet: {result.title}" for result in later]
        lines += [f"{_headline(r)} {r.detail}" for r in self.results if r.state is State.SKIPPED]
        return "".join(f"{line}\n" for line in (*lines, *self.notes))

    def as_html(self) -> str:
        """The first failure in a red box, and all other lines folded away."""
        first = self.first
        if first is None:
            parts = [_box(_GREEN, self.verdict)]
        else:
            colour = _RED if first.state is State.FAILED else _AMBER
            parts = [_box(colour, _headline(first), first.detail)]
        parts += [_box(_AMBER, "Note", note) for note in self.notes]
        if rest := [_marked_up(_headline(r)) for r in self.results if r is not first]:
            summary = f"{'Other checks' if first else 'Checks'} ({len(rest)})"
            parts.append(f"<details><summary>{summary}</summary>{'<br>'.join(rest)}</details>")
        return "".join(parts)


def _headline(result: CheckResult) -> str:
    return f"[{result.state.value}] {result.title}"


def _marked_up(text: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", html.escape(text))


def _box(colour: str, title: str, text: str = "") -> str:
    """A tint, so that the text keeps the colour of a light or a dark theme."""
    style = f"border-left: 5px solid rgb({colour}); background-color: rgba({colour}, 0.13); "
    style += "padding: 8px 12px; margin-bottom: 4px; white-space: pre-wrap"
    body = f"<b>{_marked_up(title)}</b>\n{_marked_up(text)}".rstrip()
    return f'<div style="{style}">{body}</div>'


def report(
    exercise: str, namespace: Namespace, history: Sequence[str] = (), saved: Any = None
) -> Report:
    """Run the exercise's checks, except those waived.

    `history` has the cells that made the namespace, and `saved` is the notebook's file. They show
    whether the grader would get the same definitions.
    """
    work = _work(exercise, namespace)
    results = list(_run(work, read_rules()["waived"].get(exercise, ())))
    if history and (handout := read_handout()):
        found = dict.fromkeys(handout.surprises(work.names_used, namespace, history, saved))
        if found:
            title = "Your answer works as the grader runs the notebook."
            results.insert(0, CheckResult("as_graded", title, State.FAILED, "\n".join(found)))
    return Report(exercise, results, list(saved.copies()) if saved else [])


def _saved_notebook(namespace: Namespace) -> Any:
    """The running notebook's file, by VS Code's or Jupyter's word or its name. Colab has none."""
    named = namespace.get("__vsc_ipynb_file__") or namespace.get("__session__")
    if read_handout():
        with suppress(OSError, ValueError):
            path = Path(named or read_rules()["notebook"])
            reader = importlib.import_module("selfcheck_cells").Saved
            return reader.read(path if path.is_file() else Path(path.name))
    return None


def check(exercise: str) -> None:
    """Check one exercise, as it is now defined in the notebook, and show what was found."""
    if os.environ.get("AUTOGRADER_SANDBOX") == "1":
        return
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError("Self-checks give no marks. Grade with the course's nbgrader_config.py.")
    namespace = sys._getframe(1).f_globals
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    history = shell.history_manager.input_hist_raw if shell else ()
    found = report(exercise, namespace, history, _saved_notebook(namespace) if shell else None)
    # Text on stderr fails the cell for Validate, which shows only that, yet lets Run All go on.
    stream = sys.stdout if found.passed else sys.stderr
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        print(found.details + found.verdict, file=stream, flush=True)
    elif hasattr(shell, "kernel") and found.has_begun:
        plain = found.details + found.verdict * found.passed
        display = importlib.import_module("IPython.display").display
        display({"text/html": found.as_html(), "text/plain": plain}, raw=True)
        if not found.passed:
            print(found.verdict, file=stream, flush=True)
    else:
        print(found.details, end="", flush=True)
        print(found.verdict, file=stream, flush=True)


@contextmanager
def experiment() -> Iterator[None]:
    """Wraps a given cell that uses the student's code, which may be a stub, wrong or endless."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            with line_limit({}, EXPERIMENT_LINES):
                yield
        except NotImplementedError:
            print("This experiment needs code that is not started yet. Finish the exercise above.")
        except (Exception, SystemExit, Endless) as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename == __file__:
                frames = frames.tb_next
            frames = frames and frames.tb_next  # The given cell's own line is not to blame.
            advice = "This experiment could not finish. See first what the check above says."
            print(advice, explain(error.with_traceback(frames), {}), sep="\n", file=sys.stderr)
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # A notebook would show the half-drawn figure.
    for text in dict.fromkeys(f"{each.category.__name__}: {each.message}" for each in caught):
        print(text)
