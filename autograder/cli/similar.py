"""`similar`."""

import json

from autograder.cli.common import AssignmentName, Commands, find, say
from autograder.cli.grade import AsJson
lazy from autograder.course.finality import read_grades
lazy from autograder.similarity.class_work import compare_class


def similar(assignment: AssignmentName, as_json: AsJson = False) -> None:
    """List work that is worth comparing. It changes no grade, and runs no student's code."""
    found = find(assignment)
    comparison = compare_class(found, read_grades(found))
    for match in comparison.matches:
        if as_json:
            print(json.dumps({"students": match.students, "why": match.why}))
        else:
            say(f"{', '.join(match.students)}: {match.why}")
    say(
        f"Compared {len(comparison.works)} submission(s), and found {len(comparison.matches)} "
        "match(es).",
        err=as_json,
    )
    if comparison.matches:
        say(
            "A match is a reason to look, not a finding. "
            f"`autograder report {found.name}` shows the work side by side.",
            err=as_json,
        )


COMMANDS: Commands = {"similar": similar}
