"""Finds the smallest change to a student's own code that makes the hidden tests pass.

Nothing here runs that code: an `Oracle` does. The same answers give the same repair.
"""

from autograder.repair.contract import (
    Advice,
    Failure,
    Neighbours,
    Oracle,
    Raised,
    Repair,
    Slip,
    Sources,
)
from autograder.repair.interface import misnamed
from autograder.repair.searching import search

__all__ = [
    "Advice",
    "Failure",
    "Neighbours",
    "Oracle",
    "Raised",
    "Repair",
    "Slip",
    "Sources",
    "misnamed",
    "search",
]
