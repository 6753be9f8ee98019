"""Has live Hypothesis look for a smaller failing case than the stored one, for the feedback."""

from dataclasses import replace

from autograder.diagnosis.finding import Finding
from autograder.diagnosis.run_case import CaseRunner
from autograder.harness import hypothesis_adapter
from autograder.harness.cases import as_json
from autograder.sandbox.session import Stopped

_MOST_CALLS = 60


def shrink(finding: Finding, runner: CaseRunner) -> Finding:
    test, found = finding.case.test, [finding]
    if not hypothesis_adapter.is_property(test) or isinstance(finding.error, Stopped):
        return finding

    def fails_alike(drawn: hypothesis_adapter.Case) -> bool:
        if smaller := reproduce(replace(finding, case=replace(finding.case, drawn=drawn)), runner):
            found.append(smaller)
        return bool(smaller)

    hypothesis_adapter.shrink(test, finding.case.fixed, fails_alike, _MOST_CALLS)
    return min(reversed(found), key=_size)


def reproduce(finding: Finding, runner: CaseRunner) -> Finding | None:
    """The finding with the error that its case gives now, if that is of the same kind."""
    outcome = runner.run(finding.case, finding.variant, finding.comparable)
    error = outcome.blamed.get(finding.blamed) if finding.blamed else outcome.error
    return replace(finding, error=error) if error and type(error) is type(finding.error) else None


def _size(finding: Finding) -> tuple[int, int]:
    text = as_json(finding.case.drawn)
    return text.count(","), len(text)
