"""Finds an exercise's faults, stage by stage. It decides no points.

A mistake is named if a variant of the reference explains a whole stage, or if a test sees it
directly. Where nothing explains a stage, the finding lists its failing lines and gives no name.
"""

from dataclasses import replace

from autograder.diagnosis.catalogue import Variant, spoiler
from autograder.diagnosis.finding import Diagnosis, Finding
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.stage_search import Attempt, Known, StageSearch
from autograder.diagnosis.variations import Mistake, Variation
from autograder.files import digest
from autograder.harness.rubric import Rubric, Stage
from autograder.sandbox.session import Stopped

MOST_MISTAKES = 2
"""How many new mistakes one stage's explanation may suppose."""


def diagnose(rubric: Rubric, runner: CaseRunner, most_mistakes: int = MOST_MISTAKES) -> Diagnosis:
    search = _Search(rubric, runner)
    for stage in rubric.stages.values():
        if not {case.line.id for case in stage.cases} <= search.named_lines():
            search.examine(stage, most_mistakes)
    return search.diagnosis


def passes(rubric: Rubric, runner: CaseRunner) -> bool:
    """Whether the code is right under some conventions. It stops at the first fault."""
    return all(map(_Search(rubric, runner).passes, rubric.stages.values()))


class _Search:
    def __init__(self, rubric: Rubric, runner: CaseRunner) -> None:
        self.diagnosis = Diagnosis()
        self.findings = self.diagnosis.findings
        self._rubric, self._runner, self._catalogue = rubric, runner, runner.catalogue
        self._known = Known(runner.catalogue.free_choices)
        self._is_explained: dict[str | None, bool] = {}
        """For each stage that has a fault."""

    def named_lines(self) -> set[str]:
        return {line for found in self.findings if found.mistakes for line in found.lines}

    def examine(self, stage: Stage, most_mistakes: int) -> None:
        search = StageSearch(self._rubric, stage, self._runner, self._known, comparable=True)
        attempt = search.explain(most_mistakes * self._is_explained.get(stage.after, True))
        if attempt:
            self._accept(search, attempt)
        elif stage.after in self._is_explained:
            search = StageSearch(self._rubric, stage, self._runner, self._known, comparable=False)
            attempt = search.explain(most_mistakes=0)
            self.diagnosis.may_hide_more = True
        self._note_blames(search, attempt or search.closest)
        if not attempt:
            self._give_up(search)

    def passes(self, stage: Stage) -> bool:
        search = StageSearch(self._rubric, stage, self._runner, self._known, comparable=True)
        if attempt := search.explain(most_mistakes=0):
            self._accept(search, attempt)
            self._note_blames(search, attempt)
        return bool(attempt) and not self.findings

    def _accept(self, search: StageSearch, attempt: Attempt) -> None:
        catalogue, known, (variant, new, outcomes) = self._catalogue, self._known, attempt
        if charged := [choice for choice in new if choice.variation.id not in catalogue.accepted]:
            without = tuple(choice for choice in variant if choice not in charged)
            errors = ((case, search.outcome(case, without).error) for case in search.stage.cases)
            case, error = next((case, error) for case, error in errors if error)
            mistakes = [choice.variation for choice in charged]
            self.findings.append(Finding(mistakes, case, without, True, error))
        if any(choice.variation.id not in catalogue.accepted for choice in variant):
            self._is_explained[search.stage.name] = True
            self.diagnosis.may_hide_more |= any(spoiler(choice.variation) for choice in variant)
        elif not any(
            o.is_excused or o.blamed.keys() - catalogue.accepted for o in outcomes.values()
        ):
            self.diagnosis.clean_stages.add(search.stage.name)
        conventions = self._conventions_of(variant)
        shown = filter(search.shows, catalogue.conventions) if conventions == variant else ()
        self._known = Known(conventions, known.settled.union(shown), (*known.mistakes, *new))

    def _conventions_of(self, variant: Variant) -> Variant:
        return tuple(each for each in variant if each.variation not in self._catalogue.mistakes)

    def _note_blames(self, search: StageSearch, attempt: Attempt) -> None:
        for case in filter(attempt.outcomes.__contains__, search.stage.cases):
            for name, evidence in attempt.outcomes[case].blamed.items():
                named = {mistake.id for found in self.findings for mistake in found.mistakes}
                if name not in self._catalogue.accepted | named:
                    mistakes, variant = [self._catalogue.mistake(name)], attempt.variant
                    self.findings.append(
                        Finding(mistakes, case, variant, search.comparable, evidence, blamed=name)
                    )

    def _give_up(self, search: StageSearch) -> None:
        (variant, _, outcomes), named = search.closest, self.named_lines()
        self._known = replace(self._known, conventions=self._conventions_of(variant))
        self._is_explained[search.stage.name] = False
        failures = [(c, o.error) for c, o in outcomes.items() if o.error and c.line.id not in named]
        if not failures:
            return
        loops = [(c, e) for c, e in failures if isinstance(e, Stopped) and e.is_endless]
        mistakes: list[Variation] = [
            m for m in self._catalogue.mistakes if loops and isinstance(m, Mistake) and m.on_timeout
        ]
        case, error = (loops or failures)[0]
        finding = Finding(mistakes, case, variant, search.comparable, error)
        finding.failed_lines = list(dict.fromkeys(failed.line.id for failed, _ in failures))
        finding.behaviour = digest(*(type(each.error).__name__ for each in outcomes.values()))
        finding.is_narrow = 4 * len(failures) < len(outcomes)
        self.findings.append(finding)
