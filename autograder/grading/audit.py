"""The audit's jobs, which run in a worker. Each variation is graded as a real submission."""

import json
import re
import runpy
from collections.abc import Callable
from itertools import product
from typing import Any

from autograder.grading.catalogue import Catalogue, Spelling
from autograder.grading.engine import Engine
from autograder.grading.messages import MutantFinding, VariationFinding
from autograder.grading.mutants import mutants
from autograder.grading.proof import failing_self_checks
from autograder.grading.results import ExerciseResult
from autograder.grading.variations import Convention, Variation

EQUIVALENT_FILE = "equivalent_mutants.py"


def plan(engine: Engine, with_mutants: bool) -> list[tuple[str, tuple[object, ...]]]:
    """The names and arguments of the jobs that make up the audit."""
    jobs: list[tuple[str, tuple[object, ...]]] = []
    for exercise, catalogue in engine.catalogues.items():
        jobs.append(("mixes", (exercise,)))
        jobs += [("variation", (exercise, number)) for number in range(len(catalogue.examples))]
        if with_mutants:
            jobs += [("mutant", (exercise, *mutant)) for mutant in mutants(catalogue.source)]
    return jobs


def run(engine: Engine, job: str, arguments: tuple[Any, ...]) -> object:
    jobs: dict[str, Callable[..., object]] = {
        "mixes": mixes,
        "variation": variation,
        "mutant": mutant,
    }
    return jobs[job](engine, *arguments)


def _conventions(catalogue: Catalogue) -> list[Variation]:
    return [
        v for v in catalogue.examples if isinstance(v, Convention) and v.id in catalogue.accepted
    ]


def _names(result: ExerciseResult) -> list[str]:
    """A held variation is reported as such: it was neither accepted nor diagnosed."""
    return [f"(held: {result.hold.reason})"] if result.hold else result.mistakes


def _right(engine: Engine, exercise: str, name: str, texts: list[str]) -> VariationFinding:
    results = [engine.grade_code(exercise, text) for text in texts]
    worst = max(result.max_score - result.score for result in results)
    waived = json.loads((engine.assignment.source / "rules.json").read_bytes())["waived"]
    tripped = {check for text in texts for check in failing_self_checks(exercise, text)}
    names = sorted({mistake for result in results for mistake in _names(result)})
    caught = bool(tripped - set(waived.get(exercise, [])))
    return VariationFinding(exercise, name, True, len(texts), worst, worst, names, caught)


def mixes(engine: Engine, exercise: str) -> VariationFinding:
    """The reference under every mix of the accepted conventions."""
    catalogue = engine.catalogues[exercise]
    options = [[None, catalogue.examples[convention][0]] for convention in _conventions(catalogue)]
    texts = [catalogue.text(filter(None, mix)) for mix in product(*options)]
    return _right(engine, exercise, "(every mix)", [text for text in texts if text])


def variation(engine: Engine, exercise: str, number: int) -> VariationFinding:
    catalogue = engine.catalogues[exercise]
    varied, spellings = list(catalogue.examples.items())[number]
    if varied.id in catalogue.accepted:
        return _right(engine, exercise, varied.id, [catalogue.text([s]) or "" for s in spellings])
    tried = [_where_it_shows(engine, exercise, spelling) for spelling in spellings]
    costs = [result.max_score - result.score for _, result in tried]
    unnamed = [result for _, result in tried if result.mistakes != [varied.id]]
    names = _names(unnamed[0] if unnamed else tried[0][1])
    caught = bool(failing_self_checks(exercise, tried[0][0]))
    return VariationFinding(
        exercise, varied.id, False, len(tried), min(costs), max(costs), names, caught
    )


def _where_it_shows(
    engine: Engine, exercise: str, spelling: Spelling
) -> tuple[str, ExerciseResult]:
    """Some mistakes change nothing except under a convention, such as a zero start."""
    catalogue = engine.catalogues[exercise]
    contexts = [
        example
        for each, examples in catalogue.examples.items()
        if isinstance(each, Convention) and each is not spelling.variation
        for example in examples
    ]
    plain = catalogue.text([spelling]) or ""
    result = engine.grade_code(exercise, plain)
    texts = (catalogue.text([spelling, context]) for context in contexts)
    for text in filter(None, texts) if result.score == result.max_score else ():
        in_context = engine.grade_code(exercise, text)
        if spelling.variation.id in in_context.mistakes:
            return text, in_context
    return plain, result


def mutant(engine: Engine, exercise: str, line: int, change: str, source: str) -> MutantFinding:
    """A mutant that is held counts as caught, since it would not get full marks unseen."""
    result = engine.grade_code(exercise, source, diagnose=False)
    path = engine.assignment.solutions / EQUIVALENT_FILE
    known = runpy.run_path(str(path))["EQUIVALENT"] if path.exists() else {}
    reason = next((why for pattern, why in known.items() if re.search(pattern, change)), None)
    return MutantFinding(exercise, line, change, result.score < result.max_score, reason)
