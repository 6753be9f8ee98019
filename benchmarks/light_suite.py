"""What the peers run for `neurons`: Iris, XOR and 100 Hypothesis examples a class, against the
reference's weights. It is far lighter than the kit's suite, and it names no mistakes."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris

CLASSES = {"perceptron": "Perceptron", "adaline": "Adaline", "sgd": "AdalineSGD"}


@st.composite
def data_sets(draw):
    n, d = draw(st.integers(2, 10)), draw(st.integers(1, 4))
    X = draw(arrays(float, (n, d), elements=st.integers(-3, 3)))
    return X, draw(arrays(int, n, elements=st.sampled_from([-1, 1])))


def run(exercise, namespace):
    import reference

    name = CLASSES[exercise]
    options = {"eta": 0.01, "n_epochs": 5} | ({"shuffle": False} if exercise == "sgd" else {})
    differing = []

    # A difference is counted, not raised, so that every submission meets every example.
    def compare(X, y):
        got, expected = (where[name](**options) for where in (namespace, vars(reference)))
        got.fit(X.copy(), y.copy())
        if not np.allclose(got.w_, expected.fit(X, y).w_):
            differing.append((X, y))

    @settings(
        max_examples=100,
        database=None,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data_sets())
    def on_random_data(data):
        compare(*data)

    compare(load_iris().data[:100, [0, 2]], np.repeat([-1, 1], 50))
    compare(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1]))
    on_random_data()
    assert not differing
