"""The reference reproduces published figures, and agrees with independent implementations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.preprocessing import StandardScaler

from support.notebooks import edited, solution

SEEDED = settings(max_examples=20, derandomize=True, database=None, deadline=None)
START = "rng.normal(0, 0.01, X.shape[1] + 1)"


def load(source, name):
    namespace = {}
    exec(source, namespace)
    return namespace[name]


Perceptron = load(solution("perceptron"), "Perceptron")
Adaline = load(solution("adaline"), "Adaline")
AdalineSGD = load(solution("sgd"), "AdalineSGD")
FromZero = load(edited("perceptron", START, "np.zeros(X.shape[1] + 1)"), "Perceptron")


def iris(first, standardised):
    X = load_iris().data[50 * first : 50 * first + 100][:, [0, 2]]
    return StandardScaler().fit_transform(X) if standardised else X, np.repeat([-1, 1], 50)


def noisy(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(30, 3)), np.append([1, -1], rng.choice([-1, 1], 28))


def test_the_perceptron_on_iris_and_xor():
    model = Perceptron().fit(*iris(0, True))
    assert model.errors_ == [3] + [0] * 9
    assert [model.b_, *model.w_] == pytest.approx([0.203047, -0.001316, 0.387319], abs=1e-6)
    assert Perceptron().fit(*iris(0, False)).errors_ == [1, 3, 3, 2, 1, 0, 0, 0, 0, 0]
    assert Perceptron().fit(*iris(1, True)).errors_ == [4, 7, 7, 8, 8, 8, 7, 7, 8, 8]
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    assert min(Perceptron(n_epochs=200).fit(corners, np.array([-1, 1, 1, -1])).errors_) > 0


def test_the_worked_example():
    X = np.array([[2.0, 3], [3, 1], [1, 2], [7, 8], [8, 6], [9, 9]])
    model = FromZero(eta=0.5, n_epochs=20).fit(X, np.repeat([-1, 1], 3))  # A half step at rate 1.
    assert [model.b_, *model.w_] == [-5, 0, 1]


@pytest.mark.parametrize(
    ("first", "standardised", "last_loss", "accuracy", "stable_below"),
    [
        (0, True, 0.1395, 0.97, None),
        (0, False, 0.2495, None, 0.04939),
        (1, True, 0.4522, 0.88, None),
        (1, False, 4.0e18, None, 0.03066),
    ],
)
def test_adaline_on_iris(first, standardised, last_loss, accuracy, stable_below):
    X, y = iris(first, standardised)
    model = Adaline().fit(X, y)
    assert model.losses_[-1] == pytest.approx(last_loss, rel=0.02 if last_loss > 1 else 5e-4)
    if accuracy:
        assert np.mean(model.predict(X) == y) == accuracy
    else:
        below, above = (
            Adaline(stable_below * f, 20_000).fit(X, y).losses_[-1] for f in (0.999, 1.001)
        )
        assert below < 1 < above


def test_adalines_first_losses():
    losses = Adaline().fit(*iris(0, True)).losses_[:5]
    assert losses == pytest.approx([1.0006, 0.8593, 0.7420, 0.6445, 0.5635], abs=5e-5)


@SEEDED
@given(st.integers(0, 10**6))
def test_against_scikit_learn_and_least_squares(seed):
    X, y = noisy(seed)
    b, *w = np.random.default_rng(42).normal(0, 0.01, 4)
    fixed = {"max_iter": 5, "tol": None, "shuffle": False, "penalty": None}
    for ours, theirs in (
        (Perceptron(0.1, 5), linear_model.Perceptron(eta0=0.2, **fixed)),
        (
            AdalineSGD(0.01, 5, False),
            linear_model.SGDRegressor(eta0=0.01, learning_rate="constant", **fixed),
        ),
    ):
        ours.fit(X, y)
        theirs.fit(X, y, coef_init=np.array(w), intercept_init=np.array([b]))
        assert [ours.b_, *ours.w_] == pytest.approx([*theirs.intercept_, *theirs.coef_.ravel()])
    settled = Adaline(0.3, 500).fit(X, y)
    best = np.linalg.lstsq(np.column_stack([np.ones(30), X]), y)[0]
    assert [settled.b_, *settled.w_] == pytest.approx(best, abs=1e-8)


@SEEDED
@given(st.integers(0, 10**6))
def test_the_mistake_bound(seed):
    rng = np.random.default_rng(seed)
    rows, normal = np.column_stack([np.ones(60), rng.normal(size=(60, 3))]), rng.normal(size=4)
    distances = rows @ normal / np.linalg.norm(normal)
    rows, distances = rows[abs(distances) > 0.3], distances[abs(distances) > 0.3]
    bound = (np.linalg.norm(rows, axis=1).max() / abs(distances).min()) ** 2
    errors = FromZero(n_epochs=int(bound) + 1).fit(rows[:, 1:], np.sign(distances)).errors_
    assert errors[-1] == 0
    assert sum(errors) <= bound
