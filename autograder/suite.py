"""Everything that a hidden suite, or a solution's `variations.py`, imports from the kit."""

from autograder.grading.marks import part_of, points
from autograder.grading.mismatch import Mismatch, close, expect_close, show, show_apart
from autograder.grading.results import Plot, Series, Table
from autograder.grading.subject import StudentError
from autograder.grading.variations import Convention, Mistake, after, before
from autograder.grading.work import Work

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
    "expect_close",
    "part_of",
    "points",
    "show",
    "show_apart",
]
