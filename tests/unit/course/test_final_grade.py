"""The formula for a score, and the rule for when it may leave."""

from itertools import combinations

import pytest

from autograder.course.final_grade import Doubt, FinalGrade
from autograder.gradebook.cell_mark import CellMark
from autograder.results import Status

# As in the table of docs/final-grades.md. Each has the score that is exported by default, with
# --unfinished, and with --missing-zero.
EXPORTED = {
    "final": (4, 4, 4),
    "late-undecided": (None, 4, None),
    "unmarked": (None, 4, None),
    "missing": (None, None, 0),
    "unreadable": (None, None, None),
    "held": (None, None, None),
    "not-graded": (None, None, None),
    "grader-error": (None, None, None),
}


def grade(*statuses, **fields):
    doubts = [Doubt(Status(s), f"It is {s}.", "Mend it.") for s in statuses if s != "final"]
    fields.setdefault("cells", {"code": CellMark(5, automatic=4)})
    return FinalGrade("synthetic-01", 10, doubts=doubts, **fields)


def test_the_table_has_every_status_of_a_grade():
    assert set(EXPORTED) == set(Status) - {Status.GRADED}


@pytest.mark.parametrize("status", EXPORTED)
def test_which_score_is_exported(status):
    found = grade(status)
    scores = [found.exported_score(**{option: True}) for option in ("unfinished", "missing_zero")]
    assert (found.status, found.exported_score(), *scores) == (status, *EXPORTED[status])


def test_the_gravest_doubt_gives_the_status_in_either_order():
    for lighter, graver in combinations(EXPORTED, 2):
        assert grade(lighter, graver).status == grade(graver, lighter).status == graver


@pytest.mark.parametrize("lighter", ["unmarked", "late-undecided", "missing"])
def test_no_option_exports_a_grade_that_is_also_held(lighter):
    found = grade(lighter, "held")
    assert found.awaits(lighter) and not found.awaits("unreadable")
    assert found.exported_score(unfinished=True, missing_zero=True) is None


@pytest.mark.parametrize(
    ("cell", "score"),
    [
        (CellMark(5), 0),
        (CellMark(5, automatic=4), 4),
        (CellMark(5, automatic=4, manual=0), 0),
        (CellMark(5, manual=2.5), 2.5),
        (CellMark(5, automatic=5, extra_credit=1), 6),
    ],
)
def test_a_mark_replaces_the_automatic_score_and_extra_credit_adds(cell, score):
    assert grade(cells={"other": CellMark(5, automatic=1), "this": cell}).score == 1 + score


@pytest.mark.parametrize(
    ("penalty", "on_time", "score"), [(1, None, 3), (9, None, 0), (3, 2, 2), (1, 2, 3), (0, 5, 5)]
)
def test_a_penalty_stops_at_zero_and_at_what_was_earned_on_time(penalty, on_time, score):
    found = grade(penalty=penalty, on_time_score=on_time)
    assert (found.raw_score, found.score) == (4, score)


def test_a_score_has_no_rounding_noise():
    cells = {"a": CellMark(1, automatic=0.1), "b": CellMark(1, automatic=0.2)}
    found = grade(cells=cells, penalty=0.1)
    assert (found.raw_score, found.score) == (0.3, 0.2)


def test_notices_say_only_what_the_status_does_not():
    found = grade("unmarked", "missing", "held", remarks=["A remark."])
    assert found.notices == ["It is held. Mend it.", "A remark."]
