"""Runs one test on one case, comparing the code under test with one variant of the reference."""

import copy
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis.errors import UnsatisfiedAssumption

from autograder.diagnosis.catalogue import Catalogue, Variant
from autograder.diagnosis.work import Work
from autograder.harness.assertions import Mismatch
from autograder.harness.code_under_test import CodeUnderTest, ReferenceFailed, StudentError
from autograder.harness.rubric import CaseRun
from autograder.sandbox import protocol
from autograder.sandbox.launcher import SandboxFailure
from autograder.sandbox.session import Stopped
from autograder.sandbox.values.frames import is_from_pandas


class Outcome(NamedTuple):
    error: BaseException | None
    blamed: dict[str, Mismatch]
    is_excused: bool = False
    """The case fails, but that may follow from a mistake that is already known."""


class CaseRunner(NamedTuple):
    exercise: str
    catalogue: Catalogue
    code: CodeUnderTest

    def run(self, case: CaseRun, variant: Variant, comparable: bool = True) -> Outcome:
        """Raises if the suite is at fault rather than the code."""
        work = Work(self.code, self.exercise, self.catalogue, variant, comparable, case.old_values)
        try:
            self.code.require_time()
            call_test(case, work)
        except UnsatisfiedAssumption, pytest.skip.Exception:
            pass
        except (StudentError, Stopped, AssertionError, pytest.fail.Exception) as error:
            return Outcome(error, work.blamed)
        except SandboxFailure:
            raise
        except Exception as error:
            if any(choice.variation in self.catalogue.mistakes for choice in variant):
                return Outcome(ReferenceFailed(repr(error)), {})  # A wrong guess, no more.
            return Outcome(self._odd_reply(case, work, error), work.blamed)
        return Outcome(None, work.blamed)

    def failure(self, case: CaseRun, variants: list[Variant]) -> BaseException | None:
        """None if the case passes with one of the variants, and no mistake is blamed."""
        first = None
        for variant in variants:
            error, blamed, _ = self.run(case, variant)
            charged = (why for name, why in blamed.items() if name not in self.catalogue.accepted)
            if not (error := error or next(charged, None)):
                return None
            first = first or error
            if isinstance(error, StudentError | Stopped):  # No other reference would change that.
                break
        return first

    def _odd_reply(self, case: CaseRun, work: Work, error: Exception) -> Mismatch:
        """A test may trip over a reply of the wrong kind, such as None. That is the student's."""
        catalogue = self.catalogue
        code, choices = catalogue.reference(()), catalogue.free_choices
        right = Work(code, self.exercise, catalogue, choices, True, case.old_values)
        if not isinstance(error, ReferenceFailed):
            call_test(case, right)
            for got, expected in zip(work._replies, right._replies, strict=False):
                if _outline(got) != _outline(expected):
                    return Mismatch(f"Expected {_outline(expected)}, but got {_outline(got)}.")
            pairs = zip(_tables(work._replies), _tables(right._replies), strict=False)
            if not all(got.equals(want) and repr(got) == repr(want) for got, want in pairs):
                return Mismatch("Your table does not have the expected labels or values.")
            # Not only this test's replies: `work.once` shares those of earlier tests.
            decode = protocol.reply_decoder(lambda _: None).decode
            replies = (decode(reply).value for reply in self.code.memory.values())
            if isinstance(error, ArithmeticError | ValueError) and any(map(_is_extreme, replies)):
                return Mismatch("Your code gives NaN, infinity or huge numbers.")
        raise error


def call_test(case: CaseRun, work: Work) -> None:
    fixed = copy.deepcopy(case.fixed) if case.fixed else {}
    drawn = {n: copy.deepcopy(v) if is_from_pandas(v) else v for n, v in case.drawn.items()}
    case.body(work=work, **fixed, **drawn)


def _is_extreme(value: Any) -> bool:
    """Whether it holds NaN, infinity, or a number whose square overflows."""
    if isinstance(value, list | dict):
        return any(map(_is_extreme, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float | np.ndarray) and not np.all(np.abs(value) < np.float64(1e150))


def _tables(value: Any) -> list[Any]:
    """The pandas objects in a reply."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [table for item in items for table in _tables(item)]
    return [value] if is_from_pandas(value) and hasattr(value, "equals") else []


def _outline(value: Any) -> str:
    if is_from_pandas(value):
        labels = [str(label) for label in getattr(value, "columns", ())]
        columns = f" with the columns {', '.join(labels)[:200]}" if labels else ""
        return f"a {type(value).__name__}{columns}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list):
        kinds = " and ".join(sorted({_outline(item) for item in value[:3]}))
        return f"a sequence of {len(value)}" + (f", with {kinds}" if kinds else "")
    if isinstance(value, int | float):
        return "a number"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(map(str, value)))[:200]}"
    return "text" if isinstance(value, str | bytes) else repr(value)[:80]
