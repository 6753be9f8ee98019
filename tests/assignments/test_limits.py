"""The `limits` assignment: whole submissions through the real command, and the handout."""

import importlib
import itertools
import shutil
import tomllib

import nbclient
import nbformat
import numpy as np
import pytest
from scipy.optimize import linprog

from autograder.authoring.init_course import create_course
from autograder.gradebook.register_cells import register

from support import ROOT, notebooks
from support.commands import Commands

pytestmark = pytest.mark.slow
DATA = ROOT / "tests/data/submissions/limits"
RIGHT = tomllib.loads((DATA / "right.toml").read_text(encoding="utf-8"))
WRONG = tomllib.loads((DATA / "wrong.toml").read_text(encoding="utf-8"))["wrong"]
FUNCTIONS = {
    "bound": ["radius", "margin", "mistake_bound"],
    "scaling": ["standardise"],
    "stability": ["curvature", "largest_stable_rate"],
    "xor_line": ["best_accuracy"],
    "xor_map": ["xor_features"],
    "xor_net": ["xor_network"],
}
CONSTANTS = [
    "0.75",
    "1.0",
    "np.inf",
    "np.eye(3)",
    "given[0]",
    "given",
    "[0 * table for table in given]",
    "[[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]",
]
ODD_VALUES = [
    "None",
    "'0.75'",
    "{'R': 3}",
    "object()",
    "(n for n in [1])",
    "[]",
    "[], []",
    "[[1], [1, 2]], None",
    "1j",
    "10**400",
    "np.full((4, 2), np.nan)",
    "np.ones((2, 2, 2, 2))",
]
IN_FLOAT32 = """
def _in_float32(function):
    def call(*given):
        result = function(*map(np.float32, given))
        return result if isinstance(result, tuple) else np.float32(result)
    return call

for _name in {}:
    globals()[_name] = _in_float32(globals()[_name])
"""
RIGHT["float32"] = {
    exercise: notebooks.solution(exercise, "limits")
    + (IN_FLOAT32.format(names) if exercise != "xor_net" else "")
    for exercise, names in FUNCTIONS.items()
}
WRONG.append(
    [
        "float32",
        "xor_map",
        [["[x1, x2, x1 * x2]", "[0.1 * x1 + 0.7 * x2 + 0.3, 0.3 * x1 - 0.9 * x2, x1 + 0.6 * x2]"]],
        ["linear-features"],
        2.1,
    ]
)


def always(value):
    return {
        exercise: "".join(f"def {name}(*given):\n    return {value}\n" for name in names)
        for exercise, names in FUNCTIONS.items()
    }


def made_wrong(style, exercise, edits):
    source = RIGHT[style][exercise]
    for old, new in edits:
        assert old in source
        source = source.replace(old, new, 1)
    return RIGHT[style] | {exercise: source}


def answered(cells):
    notebook = notebooks.blank("limits")
    for name, source in cells.items():
        notebooks.cell(notebook, name)["source"] = source
    return notebook


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Every submission below, graded as one class."""
    course = create_course(tmp_path_factory.mktemp("limits") / "course")
    assignment, run = course.assignment("limits"), Commands(course.root)
    register(assignment, assignment.handout_bytes(), {})
    submissions = RIGHT | {"blank": {}}
    submissions |= {f"wrong-{n}": made_wrong(*row[:3]) for n, row in enumerate(WRONG)}
    submissions |= {f"constant-{n}": always(value) for n, value in enumerate(CONSTANTS)}
    submissions |= {f"odd-{n}": always(value) for n, value in enumerate(ODD_VALUES)}
    for name, cells in submissions.items():
        run.submit(name, answered(cells), "limits.ipynb", "limits")
    return run.json("grade", "limits", "--jobs", 1)


@pytest.fixture
def released(monkeypatch):
    """Imports a module that students get."""
    monkeypatch.syspath_prepend(ROOT / "source" / "limits")
    return importlib.import_module


@pytest.mark.parametrize("style", RIGHT)
def test_right_answers_get_full_marks(results, style):
    assert (results[style]["score"], results[style]["max_score"]) == (30, 30)


@pytest.mark.parametrize("style", RIGHT)
def test_right_answers_pass_the_self_checks(tmp_path, style):
    folder = shutil.copytree(ROOT / "release" / "limits", tmp_path / "limits")
    (folder / "limits.ipynb").write_bytes(notebooks.as_bytes(answered(RIGHT[style])))
    assert "6 passed" in Commands(folder)("-q", program="pytest").stdout


@pytest.mark.parametrize("number", range(len(WRONG)))
def test_a_wrong_answer_is_named_and_charged_once(results, number):
    _, exercise, _, mistakes, cost = WRONG[number]
    result = results[f"wrong-{number}"]
    assert result["exercises"][exercise]["mistakes"] == mistakes
    assert result["score"] == pytest.approx(30 - cost)


def test_the_stubs_score_nothing(results):
    assert results["blank"]["score"] == 0
    for exercise in results["blank"]["exercises"].values():
        assert exercise["mistakes"] == ["not-attempted"]


@pytest.mark.parametrize("number", range(len(CONSTANTS)), ids=CONSTANTS)
def test_a_constant_answer_scores_at_most_a_fifth(results, number):
    exercises = results[f"constant-{number}"]["exercises"]
    assert exercises.keys() == FUNCTIONS.keys()
    for exercise in exercises.values():
        assert exercise["score"] <= exercise["max_score"] / 5


@pytest.mark.parametrize("number", range(len(ODD_VALUES)), ids=ODD_VALUES)
def test_a_wrong_type_is_the_students_fault(results, number):
    result = results[f"odd-{number}"]
    assert (result["status"], result["score"]) == ("graded", 0)
    assert not any(exercise["mistakes"] for exercise in result["exercises"].values())


def test_separability_agrees_with_linear_programming(released):
    xor, rng, seen = released("limits_xor"), np.random.default_rng(0), set()
    for width, _ in itertools.product((1, 2, 3), range(100)):
        features = rng.integers(-1, 3, (4, width))
        signed = np.c_[features, np.ones(4)] * np.c_[xor.XOR]
        possible = linprog(np.zeros(width + 1), -signed, -np.ones(4), bounds=(None, None)).success
        assert xor.separates_xor(features * 10.0 ** rng.integers(-6, 7, width)) == possible
        seen.add((width, possible))
    assert len(seen) == 6


def test_the_plotted_adaline_diverges_at_the_quoted_rate(released):
    lab = released("limits_lab")
    below, above = (lab.adaline_losses(lab.iris(), eta, 200) for eta in (0.04938, 0.04940))
    assert below[-1] < below[-2]
    assert above[-1] > above[-2]


def test_the_handout_runs_and_the_bound_holds(tmp_path):
    folder = shutil.copytree(ROOT / "source" / "limits", tmp_path / "limits")
    notebook = nbformat.read(folder / "limits.ipynb", 4)
    nbclient.execute(notebook, cwd=folder)

    def printed(name):
        return "".join(out.get("text", "") for out in notebooks.cell(notebook, name).outputs)

    rows = [line.split()[-2:] for line in printed("bound-experiment").splitlines()[1:]]
    assert len(rows) == 7
    assert all(0 < int(updates) <= float(bound) for bound, updates in rows)
    assert "0.04939" in printed("stability-experiment")
    assert "XOR: 75%" in printed("xor-line-experiment")
    assert "your features: 100%" in printed("xor-map-experiment")
    for name in FUNCTIONS:
        (shown,) = notebooks.cell(notebook, f"{name}-check").outputs
        assert "self-checks pass. The grader" in shown.data["text/plain"]
