"""The audit's jobs, which run in a worker. Each variation is graded as a real submission."""

import json
import re
import runpy
from itertools import product

from autograder.diagnosis.catalogue import Catalogue, EditChoice
from autograder.diagnosis.variations import Convention, Variation
from autograder.grading.grader import Grader
from autograder.grading.mutants import mutants
from autograder.grading.verify_release import failing_self_checks
from autograder.replies import AuditJob, MutantFinding, VariationFinding
from autograder.results import ExerciseResult

EQUIVALENT_FILE = "equivalent_mutants.py"


def plan(grader: Grader, with_mutants: bool) -> list[AuditJob]:
    jobs: list[AuditJob] = []
    for exercise, catalogue in grader.catalogues.items():
        jobs += [AuditJob(exercise, number) for number in (None, *range(len(catalogue.examples)))]
        if with_mutants:
            jobs += [AuditJob(exercise, mutant=mutant) for mutant in mutants(catalogue.source)]
    return jobs


def run(grader: Grader, job: AuditJob) -> VariationFinding | MutantFinding:
    if job.mutant:
        return mutant(grader, job.exercise, *job.mutant)
    if job.variation is None:
        return mixes(grader, job.exercise)
    return variation(grader, job.exercise, job.variation)


def _conventions(catalogue: Catalogue) -> list[Variation]:
    return [
        v for v in catalogue.examples if isinstance(v, Convention) and v.id in catalogue.accepted
    ]


def _names(result: ExerciseResult) -> list[str]:
    """A held variation is reported as such: it was neither accepted nor diagnosed."""
    return [f"(held: {result.hold.reason})"] if result.hold else result.mistakes


def _right(grader: Grader, exercise: str, name: str, texts: list[str]) -> VariationFinding:
    results = [grader.grade_code(exercise, text) for text in texts]
    worst = max(result.max_score - result.score for result in results)
    waived = json.loads((grader.assignment.source / "rules.json").read_bytes())["waived"]
    tripped = {check for text in texts for check in failing_self_checks(grader, exercise, text)}
    names = sorted({mistake for result in results for mistake in _names(result)})
    caught = bool(tripped - set(waived.get(exercise, [])))
    return VariationFinding(exercise, name, True, len(texts), worst, worst, names, caught)


def mixes(grader: Grader, exercise: str) -> VariationFinding:
    """The reference under every mix of the accepted conventions."""
    catalogue = grader.catalogues[exercise]
    options = [[None, catalogue.examples[convention][0]] for convention in _conventions(catalogue)]
    texts = [catalogue.text(filter(None, mix)) for mix in product(*options)]
    return _right(grader, exercise, "(every mix)", [text for text in texts if text])


def variation(grader: Grader, exercise: str, number: int) -> VariationFinding:
    catalogue = grader.catalogues[exercise]
    varied, choices = list(catalogue.examples.items())[number]
    if varied.id in catalogue.accepted:
        return _right(grader, exercise, varied.id, [catalogue.text([s]) or "" for s in choices])
    tried = [_where_it_shows(grader, exercise, choice) for choice in choices]
    costs = [result.max_score - result.score for _, result in tried]
    unnamed = [result for _, result in tried if result.mistakes != [varied.id]]
    names = _names(unnamed[0] if unnamed else tried[0][1])
    caught = bool(failing_self_checks(grader, exercise, tried[0][0], most=1))
    return VariationFinding(
        exercise, varied.id, False, len(tried), min(costs), max(costs), names, caught
    )


def _where_it_shows(
    grader: Grader, exercise: str, choice: EditChoice
) -> tuple[str, ExerciseResult]:
    """Some mistakes change nothing except under a convention, such as a zero start."""
    catalogue = grader.catalogues[exercise]
    contexts = [
        example
        for each, examples in catalogue.examples.items()
        if isinstance(each, Convention) and each is not choice.variation
        for example in examples
    ]
    plain = catalogue.text([choice]) or ""
    result = grader.grade_code(exercise, plain)
    texts = (catalogue.text([choice, context]) for context in contexts)
    for text in filter(None, texts) if result.score == result.max_score else ():
        in_context = grader.grade_code(exercise, text)
        if choice.variation.id in in_context.mistakes:
            return text, in_context
    return plain, result


def mutant(grader: Grader, exercise: str, line: int, change: str, source: str) -> MutantFinding:
    """A mutant that is held counts as caught, since it would not get full marks unseen."""
    path = grader.assignment.solutions / EQUIVALENT_FILE
    known = runpy.run_path(str(path))["EQUIVALENT"] if path.exists() else {}
    reason = next((why for pattern, why in known.items() if re.search(pattern, change)), None)
    return MutantFinding(exercise, line, change, not grader.passes(exercise, source), reason)
