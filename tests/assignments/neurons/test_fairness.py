"""Right answers get full marks, wrong ones lose points and are named, and slips cost their due."""

import pytest

from support import corpus
from support.notebooks import edited
from support.sampling import one_in

SAMPLES = list(corpus.samples())
WRONG = one_in(11, (s for s in SAMPLES if s.exercise and "never-ends" not in s.mistakes))
NOT_IN_THE_LABELS = {"row-skipped", "threshold-half", "wrong-divisor", "stops-at-small-loss"}
"""Names that the corpus's labellers were not offered."""
START = "rng.normal(0, 0.01, X.shape[1] + 1)"


@pytest.mark.parametrize("sample", [s for s in SAMPLES if not s.exercise], ids=lambda s: s.name)
def test_right_submissions(grader, sample):
    result = grader.files({"neurons.ipynb": sample.notebook()})
    assert (result.score, [e.faults for e in result.exercises.values()]) == (30, [[]] * 3)


@pytest.mark.slow
def test_wrong_submissions(grader):
    named = {"single": [], "pair": [], "unlisted": []}
    for sample in WRONG:
        results = grader.files({"neurons.ipynb": sample.notebook()}).exercises
        lost = {name for name, result in results.items() if result.score < 10}
        assert {sample.exercise} <= lost <= {sample.exercise, *sample.also}, sample.name
        found = set(results[sample.exercise].mistakes) - NOT_IN_THE_LABELS
        named[sample.kind].append(found == set(sample.mistakes))
    for kind, wanted in (("single", 0.95), ("pair", 0.8), ("unlisted", 0.9)):
        assert sum(named[kind]) >= wanted * len(named[kind]) > 0


READ_ONLY = """
class Adaline:
    def __init__(self, eta=0.05, n_epochs=30, seed=42):
        self.eta, self.n_epochs, self.seed = eta, n_epochs, seed
    w_ = property(lambda self: self._theta[:-1])
    b_ = property(lambda self: self._theta[-1])
    def net_input(self, X):
        return np.c_[X, np.ones(len(X))] @ self._theta
    def predict(self, X):
        return np.where(self.net_input(X) < 0, -1.0, 1.0)
    def fit(self, X, y):
        A, self.losses_ = np.c_[X, np.ones(len(X))], []
        self._theta = np.ones(A.shape[1]) / 3
        for _ in range(self.n_epochs):
            self.losses_.append(np.mean((y - A @ self._theta) ** 2))
            self._theta = self._theta + self.eta * A.T @ (y - A @ self._theta) / len(A)
        return self
"""


def test_read_only_properties_are_right(grader):
    assert grader.cell("adaline", READ_ONLY).faults == []


@pytest.mark.parametrize("start", ["0.0", "1.0", "0.1", "0.01", "1 / 3", "-0.5"])
def test_rounding_decides_nothing(grader, start):
    source = edited("perceptron", START, f"np.full(X.shape[1] + 1, {start})")
    backwards = "sum((X[..., j] * self.w_[j] for j in reversed(range(len(self.w_)))), self.b_)"
    source = source.replace("X @ self.w_ + self.b_", backwards)
    assert grader.cell("perceptron", source).faults == []


@pytest.mark.parametrize(
    ("exercise", "old", "new", "score"),
    [
        ("perceptron", ">= 0, 1", "> 0, 1", 9.5),
        ("adaline", "        return self\n", "", 9.5),
        ("sgd", "errors**2", "abs(errors)", 9.5),
        ("perceptron", "append(updates)", "append(updates + 1)", 9),
        ("perceptron", "label - self.predict(x)", "self.predict(x) - label", 3.75),
        ("sgd", "self.eta * error", "-self.eta * error", 3.75),
        ("adaline", "X.T @ errors", "(X if X.shape[0] == X.shape[1] else X.T) @ errors", 9.5),
    ],
)
def test_what_a_slip_costs(grader, exercise, old, new, score):
    source = edited(exercise, old, new).replace(START, "np.zeros(X.shape[1] + 1)")
    assert grader.cell(exercise, source).score == score


def test_unseeded_code_gets_the_same_result_every_time(grader):
    for chance in (
        "np.random.default_rng()",
        "np.random.default_rng(int(__import__('time').time()))",
    ):
        source = edited("sgd", "np.random.default_rng(self.seed)", chance)
        first = grader.cell("sgd", source)
        assert first == grader.cell("sgd", source)
        assert (first.score, first.mistakes) == (9.5, ["seed-ignored"])
