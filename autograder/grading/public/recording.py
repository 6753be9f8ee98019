"""Records what the reference answers a public test, so that the self-check needs no reference."""

import operator
from collections.abc import Callable
from typing import Any

from autograder.diagnosis.catalogue import Catalogue, Variant, is_free_choice
from autograder.diagnosis.run_case import call_test
from autograder.diagnosis.work import Work
from autograder.grading.public.literals import literal
from autograder.harness.proxy import Remote, Side
from autograder.harness.rubric import CaseRun
from autograder.sandbox.inside.calls import value_of


class NotPublic(Exception):
    """Why a test cannot be released, as the end of a sentence about it."""


class _RecordingSide(Side):
    """Its labels are those that `support.Recorded` asks for."""

    _recorded: list[str]

    def observing(self, **observed: Any) -> Side:
        raise NotPublic("uses `observing`, which needs the reference itself")

    def run(self, probe: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        value = super().run(probe, *arguments, **keywords)
        name = arguments[0]._key if probe in (operator.call, value_of) else None
        if (
            isinstance(name, str)
            and len(arguments) + len(keywords) == 1
            and type(value) is not Remote
        ):
            raise NotPublic(
                f"would give away the reference's `{name}`, which is the answer. Check a property "
                "of the student's instead, such as its type or its length"
            )
        detail = arguments[1] if probe is getattr else name if isinstance(name, str) else ""
        self._recorded.append(f"({f'{probe.__name__} {detail}'!r}, {literal(value)})")
        return value


class _RecordingWork(Work):
    _recorded: list[str]

    @property
    def reference(self) -> Side:
        code = self._catalogue.reference(self._variant)
        side = _RecordingSide(code, True, None, self._is_variable)
        side._recorded = self._recorded
        return side


def recordings(case: CaseRun, exercise: str, catalogue: Catalogue) -> list[str]:
    """As source: the replies under each mix of conventions that passes, the plain one first."""

    def record(variant: Variant) -> str:
        code = catalogue.reference(tuple(each for each in variant if not is_free_choice(each)))
        code.facts.clear()
        work = _RecordingWork(code, exercise, catalogue, variant)
        work._recorded = []
        call_test(case, work)
        return f"[{', '.join(work._recorded)}]"

    plain, *others = catalogue.mixes
    found = [record(plain)]
    for variant in others if found != ["[]"] else ():
        try:
            found.append(record(variant))
        except Exception:  # The case does not allow for that mix.
            continue
    return list(dict.fromkeys(found))
