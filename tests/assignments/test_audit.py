"""`autograder audit` passes on the bundled assignments, and fails on a weakened suite."""

import re

import pytest

from autograder.layout import Course

from support import ROOT
from support.commands import Commands


@pytest.mark.parametrize("assignment", Course(ROOT).assignment_names())
def test_the_bundled_suites_catch_and_name_everything(assignment):
    output = Commands(ROOT)("audit", assignment).stdout
    caught, known, named, by_self_checks = map(
        int, re.search(r"(\d+) of (\d+) known mistakes caught, (\d+) named, (\d+)", output).groups()
    )
    assert caught == named == known > 0
    assert by_self_checks >= 0.9 * known
    assert ", 0 unexplained" in output


def test_the_audit_fails_when_the_suite_is_blind_or_unfair(run, course):
    solutions = course / "solutions/neurons"
    for path in solutions.glob("mistakes_in_*.py"):
        path.write_text(f"{path.read_text()}\nMISTAKES = [m for m in MISTAKES if m.named_by_test]")
    (solutions / "conventions.py").write_text(
        (solutions / "conventions.py").read_text()
        + """
from autograder.suite import Mistake
CONVENTIONS = [c for c in CONVENTIONS if c.follows]
TIE, HARMLESS = {">= 0, 1": "> 0, 1"}, {"strict=True": "strict=False"}
CONVENTIONS += [Convention(id="unfair", says="", costs=["tie"], shows_in=["none"], edits=[TIE])]
MISTAKES = [Mistake(id="blind", says="", hint="", costs=["update"], edits=[HARMLESS])]
"""
    )
    output = run("audit", "neurons", "--no-mutants", status=1).stdout
    assert "FAILED: perceptron: unfair is right, but loses 0.5 points." in output
    assert "FAILED: perceptron: blind is a mistake, but loses no points." in output
