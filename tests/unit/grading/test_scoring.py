"""The scoring policy, on a rubric of ten points."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grading.scoring import Charge, Effect, Essential, Kind, score

WORTH = {"predict": 1, "tie": 0.5, "rare": 0.5, "update": 5, "epochs": 2, "history": 1}
STAGES = {line: line for line in WORTH} | {"tie": "predict", "rare": "update", "epochs": "update"}
TRAINING = ["rare", "update", "epochs", "history"]
UNTESTED = Effect()


def effect(ordinary=False, learns=True, lines=tuple(WORTH)):
    return Effect(ordinary, [Essential("learns", lines, learns)])


def total(*charges, effect=UNTESTED):
    return score(WORTH, STAGES, [Charge(*charge) for charge in charges], effect).total


def test_work_without_faults_has_full_marks():
    assert total() == total(effect=effect(learns=False)) == 10


@pytest.mark.parametrize(
    ("kind", "lines", "left"),
    [
        (Kind.NAMED, ["update"], 5),
        (Kind.NAMED, ["tie", "history"], 8.5),
        (Kind.UNEXPLAINED, TRAINING, 1.5),
        (Kind.MENDED, TRAINING, 6),
        (Kind.MENDED, ["tie", *TRAINING], 9.5),
        (Kind.MENDED_CRASH, TRAINING, 3),
        (Kind.MENDED_CRASH, ["history"], 9),
    ],
)
def test_without_effect_tests(kind, lines, left):
    assert total((kind, lines)) == left


@pytest.mark.parametrize("kind", [Kind.NAMED, Kind.MENDED, Kind.MENDED_CRASH, Kind.UNEXPLAINED])
@pytest.mark.parametrize("line", WORTH)
def test_one_slip_lands_in_its_band_whether_or_not_it_has_a_name(kind, line):
    assert 8 <= total((kind, [line]), effect=effect(ordinary=True)) <= 9.5
    assert 6 <= total((kind, [line]), effect=effect()) <= 9.5
    assert 3 <= total((kind, [line]), effect=effect(learns=False)) <= 5


@pytest.mark.parametrize("kind", [Kind.UNEXPLAINED, Kind.UNWRITTEN])
def test_a_useless_answer_that_nothing_mends_loses_all_that_it_fails(kind):
    assert total((kind, TRAINING), effect=effect(learns=False)) == 1.5


def test_a_part_that_is_not_written_earns_nothing():
    assert total((Kind.UNWRITTEN, ["update", "epochs"]), effect=effect()) == 3


def test_an_essential_test_speaks_only_for_its_own_lines():
    of_predicting = effect(learns=False, lines=["predict", "tie"])
    scores = score(WORTH, STAGES, [Charge(Kind.MENDED, ["tie"])], of_predicting)
    assert (scores.total, scores.deductions, scores.charged) == (9, {"learns": 0.5}, [["tie"]])
    assert total((Kind.UNEXPLAINED, TRAINING), effect=effect(lines=["predict"])) == 1.5


def test_a_line_is_charged_once():
    assert total((Kind.MENDED, ["epochs"]), (Kind.NAMED, ["epochs"])) == 8


charges = st.tuples(st.sampled_from(Kind), st.lists(st.sampled_from([*WORTH]), unique=True))
EVER_WORSE = [effect(ordinary=True), effect(), effect(learns=False)]


@settings(derandomize=True, database=None, max_examples=300)
@given(st.lists(charges, max_size=3), charges, st.lists(st.integers(0, 2), min_size=2, max_size=2))
def test_adding_a_fault_never_raises_the_score(earlier, added, levels):
    before, after = (EVER_WORSE[level] for level in sorted(levels))
    assert 0 <= total(*earlier, added, effect=after) <= total(*earlier, effect=before)
    assert 0 <= total(*earlier, added) <= total(*earlier)
