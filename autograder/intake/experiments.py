"""Tells which failures in a student's cells come from following the handout.

It invites experiments on the variables of its given cells, which the grader skips.
"""

import re
from collections.abc import Mapping

from autograder.intake.answers import Answers
from autograder.intake.handout import Handout
from autograder.sandbox.protocol import Raised

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def invited_failures(
    problems: Mapping[int, Raised], answers: Answers, handout: Handout
) -> set[int]:
    """`problems` go by the cell's index in the sandbox's program, in which the setup cell is 0."""
    invited, absent = set(), set(handout.given_names) if problems else set()
    for index, problem in sorted(problems.items()):
        undefined = problem.kind == "NameError" and _UNDEFINED.match(problem.message)
        if undefined and undefined[1] in absent:
            invited.add(index)
            # What this cell would have set is absent too.
            absent.update(re.findall(r"\w+", answers.code[index - 1].cell.source))
    return invited
