"""The scoring policy: what an exercise's findings cost."""

from collections.abc import Iterable, Mapping

from autograder.diagnosis.finding import Finding


def score_lines(worth: Mapping[str, float], findings: Iterable[Finding]) -> dict[str, float]:
    """Each rubric line's score. A line is all or nothing, and is lost once at most.

    A named mistake loses the lines that its author listed as its costs. A fault that no mistake
    explains loses every line that it fails.
    """
    lost = {line for finding in findings for line in finding.lines}
    return {line: 0.0 if line in lost else float(points) for line, points in worth.items()}
