"""The mark that makes a hidden test, or one of its cases, a self-check too."""

from typing import Any

import hypothesis
import pytest

from autograder.harness.cases import as_json
from autograder.harness.hypothesis_adapter import Case, example_case, is_property, written_function

_PARAMETER_ID = "@public"
_DRAWN_CASES = 5


def public(marked: Any) -> Any:
    """Give students a self-check of this test, `example(...)` or `pytest.param(...)`.

    They can read the test, what it uses from the suite's files, and the reference's replies to it.
    """
    if isinstance(marked, hypothesis.example):

        def decorate(test: Any) -> Any:
            vars(test).setdefault("public_examples", []).append(marked)
            return marked(test)

        return decorate
    if isinstance(marked, type(pytest.param())):
        return pytest.param(
            *marked.values, marks=marked.marks, id=f"{_PARAMETER_ID}{marked.id or ''}"
        )
    if not callable(marked):
        raise TypeError("`public` takes a test, an `example(...)` or a `pytest.param(...)`.")
    vars(marked)["is_public"] = True
    return marked


def public_cases(test: Any, test_id: str, cases: list[Case]) -> list[bool]:
    """For each of a test's stored cases, which come smallest first."""
    layers = [test, written_function(test)] if is_property(test) else [test]
    is_whole = _PARAMETER_ID in test_id or any(hasattr(each, "is_public") for each in layers)
    examples = (example for each in layers for example in getattr(each, "public_examples", ()))
    chosen = [sorted(example_case(example, test).items()) for example in examples]
    texts = {as_json(dict(case)) for case in chosen}
    return [
        (is_whole and number < _DRAWN_CASES)
        or (bool(texts) and as_json(dict(sorted(case.items()))) in texts)
        for number, case in enumerate(cases)
    ]
