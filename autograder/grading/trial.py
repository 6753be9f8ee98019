"""Runs one check on one subject, under one reading of what the student wrote."""

import copy
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis.errors import UnsatisfiedAssumption

from autograder.grading.catalogue import Catalogue, Reading
from autograder.grading.mismatch import Mismatch
from autograder.grading.rubric import Check
from autograder.grading.subject import ReferenceFailed, StudentError, Subject
from autograder.grading.work import Work
from autograder.sandbox import wire
from autograder.sandbox.launcher import SandboxFailure
from autograder.sandbox.session import Stopped


class Outcome(NamedTuple):
    error: BaseException | None
    blamed: dict[str, Mismatch]


class Trial(NamedTuple):
    exercise: str
    catalogue: Catalogue
    subject: Subject

    def run(self, check: Check, reading: Reading, comparable: bool = True) -> Outcome:
        """Raises if the suite is at fault rather than the subject."""
        work = Work(self.subject, self.exercise, self.catalogue, reading, comparable)
        try:
            self.subject.require_time()
            _call(check, work)
        except (UnsatisfiedAssumption, pytest.skip.Exception):
            pass
        except (StudentError, Stopped, AssertionError, pytest.fail.Exception) as error:
            return Outcome(error, work.blamed)
        except SandboxFailure:
            raise
        except Exception as error:
            if any(spelling.variation in self.catalogue.mistakes for spelling in reading):
                return Outcome(ReferenceFailed(repr(error)), {})  # A wrong guess, no more.
            return Outcome(self._odd_reply(check, work, error), work.blamed)
        return Outcome(None, work.blamed)

    def _odd_reply(self, check: Check, work: Work, error: Exception) -> Mismatch:
        """A test may trip over a reply of the wrong kind, such as None. That is the student's."""
        catalogue = self.catalogue
        right = Work(catalogue.variant(()), self.exercise, catalogue, catalogue.free_choices)
        if not isinstance(error, ReferenceFailed):
            _call(check, right)
            for got, expected in zip(work._replies, right._replies, strict=False):
                if _outline(got) != _outline(expected):
                    return Mismatch(f"Expected {_outline(expected)}, but got {_outline(got)}.")
            # Not only this test's replies: `work.once` shares those of earlier tests.
            decode = wire.reply_decoder(lambda _: None).decode
            replies = (decode(reply).value for reply in self.subject.memory.values())
            if isinstance(error, ArithmeticError | ValueError) and any(map(_is_extreme, replies)):
                return Mismatch("Your code gives NaN, infinity or huge numbers.")
        raise error


def _call(check: Check, work: Work) -> None:
    fixed = copy.deepcopy(check.fixed) if check.fixed else {}
    check.body(work=work, **fixed, **check.drawn)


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
