"""The documents that Gradescope reads from results.json."""

from collections.abc import Iterator
from typing import Any

from autograder.reports.text import describe_fault
from autograder.results import Result

Document = dict[str, Any]


def graded(result: Result, receipt: list[str]) -> Document:
    """Gradescope withholds the total for as long as it withholds an entry."""
    entries = list(_entries(result))
    # These quote what the student's code raised, so they wait with the marks.
    later = [note for note in result.notes if note not in receipt]
    entries[0]["output"] = "\n".join([*later, entries[0]["output"]]).strip()
    lines = [*receipt, "Marks and feedback appear when your instructor publishes the grades."]
    return _document("graded", lines) | {"score": result.score, "tests": entries}


def unreadable(cause: str, notebook_name: str) -> Document:
    """Gradescope needs a number. No rubric line is listed, because none was checked."""
    lines = [
        "NOT GRADED: your submission could not be read.",
        cause,
        f"The 0 is a placeholder, not a mark. Save {notebook_name} and submit it again.",
    ]
    entry = {"name": lines[0], "status": "failed", "output": cause, "visibility": "visible"}
    return _document("unreadable", lines) | {"score": 0, "tests": [entry]}


def grader_error(receipt: list[str]) -> Document:
    """It has no score on purpose. The cause may quote the suite, so it goes only to the log."""
    lines = ["NOT GRADED: the grader failed, not your work. Tell your instructor.", *receipt]
    return _document("grader-error", lines)


def held(receipt: list[str]) -> Document:
    """It has no score either. The reason may quote the student's code, so it goes to the log."""
    lines = [
        "NOT GRADED YET: your instructor has to look at this work. It is not a zero.",
        *receipt,
    ]
    return _document("held", lines)


def _document(status: str, lines: list[str]) -> Document:
    return {
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": status},
    }


def _entries(result: Result) -> Iterator[Document]:
    for section, (name, exercise) in enumerate(result.exercises.items(), start=1):
        for number, line in enumerate(exercise.lines, start=1):
            faults = [fault for fault in exercise.faults if line.id in fault.lines]
            yield {
                "name": f"{name}: {line.title}",
                "number": f"{section}.{number}",
                "score": line.score,
                "max_score": line.max_score,
                "status": "failed" if faults or line.score < line.max_score else "passed",
                "output": "\n\n".join("\n".join(describe_fault(fault)) for fault in faults),
                "visibility": "after_published",
            }
