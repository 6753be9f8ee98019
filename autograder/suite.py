"""Everything that a hidden suite, or a solution's `variations.py`, imports from the kit."""

from autograder.diagnosis.edits import after, before
from autograder.diagnosis.syntax.tree_edits import insert_after, insert_before, replace
from autograder.diagnosis.variations import Convention, Mistake
from autograder.diagnosis.work import Work
from autograder.harness.assertions import Mismatch, close, expect_close, show, show_apart
from autograder.harness.code_under_test import StudentError
from autograder.harness.decorators import essential, ordinary_use, part_of, points
from autograder.harness.proxy import figure_of
from autograder.harness.public import public
from autograder.results import Plot, Series, Table

__all__ = [
    "Convention",
    "Mismatch",
    "Mistake",
    "Plot",
    "Series",
    "StudentError",
    "Table",
    "Work",
    "after",
    "before",
    "close",
    "essential",
    "expect_close",
    "figure_of",
    "insert_after",
    "insert_before",
    "ordinary_use",
    "part_of",
    "points",
    "public",
    "replace",
    "show",
    "show_apart",
]
