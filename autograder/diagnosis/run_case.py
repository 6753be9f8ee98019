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
        work = Work(self.code, self.exercise, self.catalogue, variant, comparable)
        try:
            self.code.require_time()
            _call(case, work)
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
        right = Work(catalogue.reference(()), self.exercise, catalogue, catalogue.free_choices)
        if not isinstance(error, ReferenceFailed):
            _call(case, right)
            for got, expected in zip(work._replies, right._replies, strict=False):
                if _outline(got) != _outline(expected):
                    return Mismatch(f"Expected {_outline(expected)}, but got {_outline(got)}.")
            # Not only this test's replies: `work.once` shares those of earlier tests.
            decode = protocol.reply_decoder(lambda _: None).decode
            replies = (decode(reply).value for reply in self.code.memory.values())
            if isinstance(error, ArithmeticError | ValueError) and any(map(_is_extreme, replies)):
                return Mismatch("Your code gives NaN, infinity or huge numbers.")
        raise error


def _call(case: CaseRun, work: Work) -> None:
    fixed = copy.deepcopy(case.fixed) if case.fixed else {}
    case.body(work=work, **fixed, **case.drawn)


def _is_extreme(value: Any) -> bool:
    """Whether it holds NaN, infinity, or a number whose square overflows."""
    if isinstance(value, list | dict):
        return any(map(_is_extreme, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float | np.ndarray) and not np.all(np.abs(value) < np.float64(1e150))


def _outline(value: Any) -> str:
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
