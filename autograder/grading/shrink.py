"""Has live Hypothesis look for a smaller failing case than the stored one, for the feedback."""

import contextlib
import dataclasses
from typing import Any

from hypothesis.errors import Flaky

from autograder.grading.cases import as_text, body_replaced, drawn_part
from autograder.grading.judge import Finding
from autograder.grading.trial import Trial
from autograder.sandbox.session import Stopped

_CALLS = 60


class _OutOfCalls(BaseException):
    """Hypothesis has no setting for a budget of calls, but lets a BaseException through."""


class _Fails(Exception):
    pass


def shrink(finding: Finding, trial: Trial) -> Finding:
    test, fixed = finding.check.test, finding.check.fixed
    if not hasattr(test, "hypothesis") or isinstance(finding.error, Stopped):
        return finding
    found, calls = [finding], 0
    explicit = len(getattr(test, "hypothesis_explicit_examples", ()))

    def attempt(*_: object, **arguments: Any) -> None:
        nonlocal calls
        calls += 1
        if calls > _CALLS + explicit:
            raise _OutOfCalls
        check = dataclasses.replace(finding.check, drawn=drawn_part(arguments, fixed))
        outcome = trial.run(check, finding.reading, finding.comparable)
        error = outcome.blamed.get(finding.blamed) if finding.blamed else outcome.error
        # A failing explicit example would end the run before any shrinking.
        if error and type(error) is type(finding.error) and calls > explicit:
            found.append(dataclasses.replace(finding, check=check, error=error))
            raise _Fails

    with body_replaced(test, attempt), contextlib.suppress(_OutOfCalls, _Fails, Flaky):
        test(work=None, **fixed)
    return min(reversed(found), key=_size)


def _size(finding: Finding) -> tuple[int, int]:
    text = as_text(finding.check.drawn)
    return text.count(","), len(text)
