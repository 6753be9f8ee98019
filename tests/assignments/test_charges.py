"""A slip is charged by what it does, and gets no name that is untrue of it."""

import ast

import pytest

from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT, notebooks
from support.sampling import one_in
from support.slips import BANDS

pytestmark = pytest.mark.slow
ZERO_START = {"rng.normal(0, 0.01, X.shape[1] + 1)": "np.zeros(X.shape[1] + 1)"}
MARGIN_TEST = {"if error != 0": "if label * self.net_input(x) <= 0"}
NET_INPUT = "X @ self.w_ + self.b_"
PACKED = {
    NET_INPUT: "X @ self.w_[1:] + self.w_[0]",
    "self.b_, self.w_ = start[0], start[1:]": "self.w_ = start",
    "self.w_ +=": "self.w_[1:] +=",
    "self.b_ +=": "self.w_[0] +=",
}
RECORD = "self.losses_.append(loss)"
NEEDS_AN_EPOCH = {"        return self\n": "        self.errors_[-1]\n        return self\n"}
# The exercise, the edits to its solution, the names that it gets, and its band.
SLIPS = {
    "neurons": [
        ("perceptron", {NET_INPUT: "np.sum(X * self.w_, axis=0) + self.b_"}, [], "learns"),
        ("adaline", {NET_INPUT: "np.sum(X * self.w_, axis=0) + self.b_"}, [], "broken"),
        (
            "perceptron",
            ZERO_START | MARGIN_TEST | NEEDS_AN_EPOCH | {"self.eta * error": "label"},
            ["eta-ignored"],
            "learns",
        ),
        (
            "perceptron",
            ZERO_START | {"if error != 0": "if label * self.net_input(x) < 0"},
            ["never-starts"],
            "broken",
        ),
        ("perceptron", ZERO_START | {"if error != 0": "if error is None"}, [], "broken"),
        ("perceptron", PACKED, ["bias-in-weights"], "minor"),
        (
            "adaline",
            PACKED | {"y - self": "-y + self"},
            ["bias-in-weights", "sign-flipped"],
            "broken",
        ),
        (
            "adaline",
            {RECORD: f"{RECORD}\n            if loss < 0.23: break"},
            ["stops-at-small-loss"],
            "learns",
        ),
        ("sgd", {"y[order]": "y"}, ["labels-not-shuffled"], "broken"),
        ("sgd", {"rng.permutation(len(X))": "rng.permutation(0)"}, [], "broken"),
        (
            "sgd",
            {"step * x,": "step * x[[0, 1]],", "if self.shuffle": "if False"},
            ["fixed-width", "shuffle-ignored"],
            "learns",
        ),
    ],
    "limits": [
        ("stability", {"2 / steepest": "round(2 / steepest, 3)"}, [], "minor"),
        ("xor_line", {"[-1.5, -0.5,": "[-0.5,"}, [], "learns"),
        ("xor_map", {"np.column_stack": "np.array"}, ["features-transposed"], "minor"),
        ("xor_net", {"[1, -1, -1]": "[-1, 1, 1]"}, ["network-inverted"], "broken"),
    ],
    "practice": [
        ("anomaly", {"np.abs(self": "absolute(self"}, [], "minor"),
        ("integer", {"weight * value": "weight + value"}, [], "learns"),
    ],
}
CONSTANTS = {
    "net_input": "return np.zeros(len(X))",
    "predict": "return np.ones(len(X))",
    "fit": "self.w_, self.b_ = np.zeros(X.shape[1]), 0.0\n"
    "self.errors_ = self.losses_ = [0] * self.n_epochs\nreturn self",
    "partial_fit": "return self.fit(X, y)",
    "radius": "return 5.0",
    "margin": "return 0.5",
    "mistake_bound": "return np.inf",
    "standardise": "return X_train * 0, X_test * 0",
    "curvature": "return np.eye(X.shape[1] + 1)",
    "largest_stable_rate": "return 0.1",
    "best_accuracy": "return 1.0",
    "xor_features": "return np.array([[0], [1], [1], [0]])",
    "xor_network": "return [[0, 0, 0], [0, 0, 0]], [0, 0, 0]",
    "train_first_stage": "return Perceptron().fit(X[:2] * 0, [0, 1])",
    "cascade_predict": "return np.zeros(len(X), int), np.zeros(len(X), bool)",
    "detection_score": "return 0.5",
    "learn": "pass",
    "ranking": "return list(self.NAMES)",
    "quantise": "return [127] * len(weights), 0",
    "predict_integer": "return 1",
}
ALL_CONSTANT = {
    "neurons": ["perceptron", "adaline", "sgd"],
    "limits": ["bound", "scaling", "stability", "xor_line", "xor_map", "xor_net"],
    "practice": ["anomaly", "cascade", "integer"],
}


@pytest.fixture(scope="module")
def grade(request):
    """`grade(exercise, change)` grades the solution as `change` rewrites it."""
    assignment = Course(ROOT).assignment(request.param)

    def graded(exercise, change):
        notebook = notebooks.blank(assignment.name)
        notebooks.cell(notebook, exercise)["source"] = change(assignment.solution_text(exercise))
        upload = Upload({assignment.notebook_name: notebooks.as_bytes(notebook)})
        return pool.grade(upload).result.exercises[exercise]

    with start_workers(assignment, Options(), 1) as pool:
        yield graded


def edited(edits):
    def change(source):
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        return source

    return change


def made_constant(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in CONSTANTS:
            node.body = ast.parse(CONSTANTS[node.name]).body
    return ast.unparse(tree)


@pytest.mark.parametrize(
    ("grade", "exercise", "edits", "names", "band"),
    [(name, *slip) for name, slips in SLIPS.items() for slip in slips],
    indirect=["grade"],
)
def test_a_slip(grade, exercise, edits, names, band):
    result, (low, high) = grade(exercise, edited(edits)), BANDS[band]
    assert sorted(result.mistakes) == names
    assert low <= round(result.score / result.max_score, 6) <= high


@pytest.mark.parametrize(
    ("grade", "exercise"),
    one_in(3, ((name, each) for name, exercises in ALL_CONSTANT.items() for each in exercises)),
    indirect=["grade"],
)
def test_a_constant_answer_gets_at_most_a_fifth(grade, exercise):
    result = grade(exercise, made_constant)
    assert result.score <= result.max_score / 5


@pytest.mark.parametrize("grade", ["neurons"], indirect=True)
def test_a_textbooks_names_are_quoted(grade):
    result = grade("adaline", edited({"n_epochs": "n_iter", "seed": "random_state"}))
    assert "`n_iter` and `random_state`" in result.faults[0].message
    assert "`cost_`" in grade("adaline", edited({"losses_": "cost_"})).faults[0].message
