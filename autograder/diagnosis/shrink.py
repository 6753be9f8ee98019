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
        case = replace(finding.case, drawn=drawn)
        outcome = runner.run(case, finding.variant, finding.comparable)
        error = outcome.blamed.get(finding.blamed) if finding.blamed else outcome.error
        if error is None or type(error) is not type(finding.error):
            return False
        found.append(replace(finding, case=case, error=error))
        return True

    hypothesis_adapter.shrink(test, finding.case.fixed, fails_alike, _MOST_CALLS)
    return min(reversed(found), key=_size)


def _size(finding: Finding) -> tuple[int, int]:
    text = as_json(finding.case.drawn)
    return text.count(","), len(text)
