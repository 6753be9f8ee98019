"""float32 costs right work nothing, hides no mistake, and widens no margin for float64."""

import shutil

import numpy as np
import pytest

from autograder.suite import Mismatch, expect_close, show_apart

from support import ROOT, corpus
from support.commands import Commands
from support.float32 import CLASSES, in_float32
from support.notebooks import answered, as_bytes, edited, solution

START = "rng.normal(0, 0.01, X.shape[1] + 1)"
STYLES = [sample for sample in corpus.samples() if not sample.exercise][::8]


def ways(exercise):
    yield in_float32(exercise, solution(exercise), "data")
    yield edited(exercise, START, f"np.float32({START})")
    yield in_float32(exercise, edited(exercise, START, "rng.normal(size=X.shape[1] + 1)"), "both")
    if exercise != "perceptron":
        yield edited(exercise, "append(loss)", "append(np.float32(loss))")


@pytest.mark.parametrize("exercise", CLASSES)
def test_float32_gets_full_marks(grader, exercise):
    for source in ways(exercise):
        assert grader.cell(exercise, source).faults == []


@pytest.mark.parametrize("sample", STYLES, ids=lambda sample: sample.name)
def test_float32_gets_full_marks_in_other_styles(grader, sample):
    cells = {name: in_float32(name, source, "both") for name, source in sample.cells.items()}
    assert grader(answered(**cells)).score == 30


@pytest.mark.slow
@pytest.mark.parametrize("way", ["data", "both"])
def test_float32_passes_the_self_checks(tmp_path, way):
    folder = shutil.copytree(ROOT / "release/neurons", tmp_path / "neurons")
    cells = {name: in_float32(name, solution(name), way) for name in CLASSES}
    (folder / "neurons.ipynb").write_bytes(as_bytes(answered(**cells)))
    assert "3 passed" in Commands(folder)("-q", program="pytest").stdout


@pytest.mark.parametrize(
    ("exercise", "old", "new", "mistake"),
    [
        ("perceptron", "self.b_ += bias_step", "pass", "no-bias"),
        ("adaline", "self.eta / len(X)", "self.eta", "summed-gradient"),
        ("sgd", "y[order]", "y", "labels-not-shuffled"),
        ("sgd", "if self.shuffle", "if False", "shuffle-ignored"),
        ("sgd", "rng.permutation(len(X))", "rng.integers(len(X), size=len(X))", "rows-repeated"),
        ("sgd", "rng.perm", "np.random.default_rng(self.seed).perm", "same-order-every-epoch"),
    ],
)
def test_a_mistake_in_float32_is_named(grader, exercise, old, new, mistake):
    source = edited(exercise, old, new)
    single, double = (
        grader.cell(exercise, s) for s in (in_float32(exercise, source, "both"), source)
    )
    assert (single.mistakes, single.score) == ([mistake], double.score)


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("adaline", "self.eta / len(X)", "self.eta / (len(X) + 1e-5)"),
        ("adaline", "append(loss)", "append(loss * (1 + 2e-6))"),
        ("sgd", "self.w_ += weight_step", "self.w_ = (self.w_ + weight_step).round(7)"),
        ("perceptron", "self.eta * error", "self.eta * error * (1 + 2e-6)"),
        ("perceptron", "X @ self.w_ + self.b_", "(X @ self.w_ + self.b_) * (1 + 2e-6)"),
    ],
)
@pytest.mark.slow
def test_a_slip_in_float64_is_caught_and_shown(grader, exercise, old, new):
    faults = grader.cell(exercise, edited(exercise, old, new), explain=True).faults
    assert faults
    for table in (table for fault in faults for table in fault.tables):
        if table.header[-2:] == ["yours", "expected"]:
            assert any(row[-2] != row[-1] for row in table.rows)
        elif table.header == ["", "b", "w"] and len(table.rows) > 1:
            assert table.rows[-2][1:] != table.rows[-1][1:]


def test_different_values_never_look_alike():
    assert show_apart(0.25, 0.5) == ("0.25", "0.5")
    assert show_apart(1.0000012, 1.0) == ("1.000001", "1")
    yours, right = show_apart(np.append(np.zeros(20), 3), np.zeros(21))
    assert (yours[-15:], right[-15:]) == ("where [20] is 3", "where [20] is 0")
    with pytest.raises(Mismatch) as caught:
        expect_close([[1.000004, 2]], [[1.0, 2]], "w")
    (table,) = caught.value.tables()
    assert table.rows[0][1] != table.rows[1][1]
