"""What works in a kernel and fails in the grader is named, and nothing else is."""

import json

import pytest

from autograder.student.selfcheck_cells import Handout, Saved

SETUP, EXPERIMENT = "import numpy as np", "from sklearn.svm import SVC\nfor seed in range(5): X = 1"
USES_HELPER, HELPER = "def solve(v):\n    return helper(v)", "def helper(v):\n    return v"
SUBCLASS, BASE = "class solve(Base): pass", "class Base: pass"


@pytest.fixture
def surprises(tmp_path):
    facts = {"format": 1, "setup": SETUP, "skipped": [EXPERIMENT], "packages": ["numpy"]}
    (tmp_path / "handout.json").write_text(json.dumps(facts))
    handout, live = Handout(tmp_path / "handout.json"), dict.fromkeys(["helper", "Base", "seed"])

    def find(ran, saved=None):
        file = Saved(dict(enumerate([SETUP, EXPERIMENT, *(saved or ran)])), {})
        return " ".join(handout.surprises(["solve"], live, [SETUP, EXPERIMENT, *ran], file))

    return find


@pytest.mark.parametrize(
    ("ran", "saved", "said"),
    [
        (["def solve(v): return seed"], None, "`seed`, which only a given cell sets"),
        (["def solve(v): return SVC()"], None, "`SVC`, which only"),
        (["def solve(v, s=seed): pass"], None, "`seed`, which only"),
        (["%%time\nX = X * 2", "def solve(v): return [X for _ in v]"], None, "`X`, which only"),
        (["class solve: pass", "def f(): return X\nsolve.f = f"], None, "`X`, which only"),
        (["import os, torch as t\ndef solve(v): return t.sum(v)"], None, "package `torch`"),
        ([USES_HELPER, "def helper(v):\n    from numba import jit"], None, "package `numba`"),
        ([HELPER, USES_HELPER], [USES_HELPER], "`helper`, which no cell of yours"),
        ([BASE, SUBCLASS], [SUBCLASS, BASE], "`Base` is used above the cell that sets it"),
        ([HELPER, USES_HELPER], [HELPER, USES_HELPER, "def helper(): pass"], "`helper` is set"),
        (["k = 1\ndef solve(): return k"], ["k = 1\ndef solve(): return k", "k = 2"], "  k = 2"),
    ],
)
def test_a_surprise_is_named(surprises, ran, saved, said):
    assert said in surprises(ran, saved)


@pytest.mark.parametrize(
    ("ran", "saved"),
    [
        (["def solve(X, seed): return np.sum(X) + seed"], None),
        (["def solve(v): return seed", "def solve(v): return 0"], None),
        (["seed = 0", "def solve(v): return seed"], None),
        (["print(X)\nimport seaborn", "def solve(v): return v"], None),
        (["from numpy.random import *\ndef solve(v): return seed(0)"], None),
        (["%run mine.py", "def solve(v): return X"], None),
        (["try: import numba\nexcept ImportError: numba = None\ndef solve(): numba"], None),
        ([HELPER, USES_HELPER], [USES_HELPER, HELPER]),
        ([HELPER, USES_HELPER], ["def solve(v): raise NotImplementedError()"]),
        ([HELPER, USES_HELPER], [HELPER, USES_HELPER, "def solve(v): raise NotImplementedError()"]),
        ([HELPER, USES_HELPER], [HELPER, USES_HELPER, HELPER, "solve = solve(1)", "broken(:"]),
    ],
)
def test_what_the_grader_runs_alike_passes(surprises, ran, saved):
    import numpy.random  # noqa: F401 (A kernel that ran the star import has loaded it.)

    assert surprises(ran, saved) == ""


def test_a_copied_given_cell_is_named():
    (sentence,) = Saved({}, {2: "setup", 4: "mean", 9: "setup"}).copies()
    assert "cells 2 and 9" in sentence
