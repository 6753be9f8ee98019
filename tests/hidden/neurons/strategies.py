"""The cases. Small ones use whole numbers and rates such as 1/8, so that the arithmetic is exact,
ties really happen, and a student can follow the failing case on paper."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

LABELS = (-1, 1)  # The setting `labels` replaces this line: see solutions/neurons/labels.toml.
SEEDS = st.sampled_from([42, 0])
SIGNS = st.sampled_from([1, -1])
WHOLE = st.sampled_from([1, 2, -1, -2, 3, 0, -3])
WIDTHS = st.sampled_from([1, 2, 3, 2, 3])
RATES = st.sampled_from([0.25, 0.125, 0.03125])


def labelled(signs):
    """The classes are written as -1 and +1 here, whatever the course calls them."""
    return [LABELS[int(sign > 0)] for sign in signs]


def case_of(X, y, eta, n_epochs, seed=42):
    X = np.asarray(X, dtype=float)
    return {"X": X.tolist(), "y": labelled(y), "eta": eta, "n_epochs": n_epochs, "seed": seed}


def stable(X, eta):
    """`eta`, halved until both Adalines converge on X, with `double-step` too."""
    longest = np.square(X).sum(axis=1).max()
    while eta * (1 + longest) > 1:
        eta /= 2
    return eta


@cache
def tables(n, d):
    return st.lists(st.lists(WHOLE, min_size=d, max_size=d), min_size=n, max_size=n)


@st.composite
def small_cases(draw, epochs):
    """Both classes, no row of zeros, and n ≠ d: rare shapes have a line of their own."""
    n, d = draw(st.integers(2, 6)), draw(WIDTHS)
    n += n == d
    X = [row if any(row) else [1] * d for row in draw(tables(n, d))]
    y = draw(st.lists(SIGNS, min_size=n, max_size=n))
    y[-1] = y[-1] if len(set(y)) == 2 else -y[-1]
    return case_of(X, y, stable(X, draw(RATES)), draw(epochs), draw(SEEDS))


def one_epoch():
    return small_cases(st.just(1))


def several_epochs():
    return small_cases(st.integers(2, 5))


def separable(rng, n, d, margin):
    """Rows at least `margin` from a random hyperplane, the bias counted as a coordinate."""
    normal = rng.normal(size=d + 1)
    X = rng.uniform(-3, 3, (20 * n, d)).round(2)
    distance = (X @ normal[1:] + normal[0]) / np.linalg.norm(normal)
    keep = np.flatnonzero(abs(distance) >= margin)[:n]
    return X[keep], np.sign(distance[keep])


def noisy(rng, n, d, scale=1.0):
    return (scale * rng.normal(size=(n, d)).round(2)).round(12), rng.choice([-1, 1], n)


@st.composite
def random_data(draw):
    """Separable data with a known margin, or labels that no line fits."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    n, d = draw(st.integers(8, 14)), draw(st.sampled_from([2, 3, 5]))
    X, y = separable(rng, n, d, margin=0.3) if rng.random() < 0.5 else noisy(rng, n, d)
    return case_of(
        X, y, stable(X, draw(st.sampled_from([0.1, 0.05, 0.01]))), draw(st.integers(2, 4))
    )


@cache
def iris(first_class, standardised):
    """Sepal and petal length of two neighbouring species, the first as -1."""
    # Importing scikit-learn for its copy would cost each worker a second, and 100 MB.
    path = Path(find_spec("sklearn").origin).parent / "datasets/data/iris.csv"
    X = np.loadtxt(path, delimiter=",", skiprows=1 + 50 * first_class, max_rows=100, usecols=(0, 2))
    return (X - X.mean(0)) / X.std(0) if standardised else X, np.repeat([-1, 1], 50)


def _classics():
    corners, xor = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [-1, 1, 1, -1]
    return [
        case_of(corners, xor, 0.25, 6),
        case_of(2 * corners - 1, xor, 0.125, 3, seed=0),
        case_of(*iris(0, True), 0.1, 2),
        case_of(*iris(1, True), 0.05, 2),
        case_of(*iris(0, False), 0.01, 2),
        case_of(*iris(1, False), 0.005, 2),
    ]


def _rare_shapes():
    rng = np.random.default_rng(0)
    ties = [[1, -1], [1, 1], [-1, 0], [0, 0], [2, -1], [-2, 2], [0, -1]]
    repeated = np.tile([[1, 2], [1, 2], [-1, 1]], (2, 1))
    return [
        case_of([[2]], [-1], 0.125, 2),
        case_of([[1, -2]], [1], 0.125, 3),
        case_of([[-1, -2]], [-1], 0.0625, 1),
        case_of([[1, 2, -1]], [-1], 0.0625, 2, seed=0),
        case_of([[1, 2], [-3, 1]], [-1, 1], 0.0625, 3),
        case_of([[2, -1], [1, 3]], [1, -1], 0.03125, 2, seed=0),
        case_of(noisy(rng, 3, 3)[0], [1, -1, 1], 0.0625, 3),
        case_of(noisy(rng, 5, 5)[0], [1, -1, -1, 1, -1], 0.03125, 2),
        case_of([[1], [-2], [3], [2], [-1]], [-1, 1, 1, -1, 1], 0.0625, 3),
        case_of([[1, 2], [-2, -1], [1, -3], [-1, 1]], [1, 1, 1, 1], 0.0625, 3),
        case_of([[1, 2], [-2, -1], [1, -3], [-1, 1]], [-1, -1, -1, -1], 0.0625, 3),
        case_of(ties, [-1, 1, 1, -1, 1, -1, 1], 0.0625, 4),
        case_of(ties, [1, -1, -1, 1, -1, 1, -1], 0.0625, 4),
        case_of(repeated, [1, 1, -1, -1, 1, -1], 0.125, 3),
        case_of([[0, 1, 2], [0, 1, -1], [0, 1, 1], [0, 1, -3]], [1, -1, -1, 1], 0.0625, 3),
        case_of([[0.5, -0.25], [-0.25, 0.125], [0.125, 0.5]], [-1, 1, -1], 1.0, 3),
        case_of(noisy(rng, 3, 70)[0], [-1, 1, -1], 0.0078125, 2),
        case_of(*noisy(rng, 6, 2, scale=2000), 2.0**-26, 2),
        case_of(*noisy(rng, 6, 2, scale=1e-4), 0.25, 3),
        # Both Adalines diverge here, and nothing may hold them back.
        case_of([[30, -10], [-20, 40], [10, 20]], [-1, 1, 1], 0.5, 3),
        # The losses settle long before the last epoch. No line fits, so the perceptron never does.
        case_of([[1], [-1], [1]], [1, -1, -1], 0.25, 130),
        case_of([[1, 0], [-1, 0], [0, 1]], [1, -1, 1], 0.25, 40, seed=0),
        case_of(*noisy(rng, 1031, 3), 0.01, 1),
        # Hundreds of easy rows, and then one that needs an update.
        case_of([*[[2, 1], [-1, -2]] * 140, [3, 1]], [*[1, -1] * 140, -1], 0.0625, 1),
        case_of(*noisy(rng, 131, 2), 0.02, 2, seed=7),
    ]


def _rare_streams():
    # From a zero start, the first pass leaves the bias at exactly 0, or else the weights.
    back_to_zero = [case_of([[1], [-1]], [1, -1], 0.5, 1), case_of([[0, 0]], [1], 0.25, 1)]
    return [*back_to_zero, *(_rare_shapes()[number] for number in (0, 4, 6, 10, -1))]


EVERY_ONE = settings(max_examples=100)  # Enough to draw all of a fixed list.
classics = st.deferred(lambda: st.sampled_from(_classics()))
rare_shapes = st.deferred(lambda: st.sampled_from(_rare_shapes()))
rare_streams = st.deferred(lambda: st.sampled_from(_rare_streams()))


@st.composite
def shuffled_data(draw, n, d):
    X, y = noisy(np.random.default_rng(draw(st.integers(0, 1000))), n, d)
    return case_of(X, y, 0.015625, 3)


@st.composite
def weights_and_rows(draw, ties):
    """Weights and rows. Either no z lies on a threshold, or some row's does for every class."""
    n, d = draw(st.integers(2, 5)), draw(WIDTHS)
    X = np.array(draw(tables(n, d)), dtype=float)
    w = np.array(draw(st.lists(WHOLE.filter(bool), min_size=d, max_size=d)), dtype=float)
    b = -X[0] @ w if ties else draw(WHOLE) + (0.5 if LABELS == (-1, 1) else 0.25)
    if ties and LABELS == (0, 1):  # The first row again, with a feature that makes its z 0.5.
        X, w = np.block([[X, np.zeros((n, 1))], [X[0], 1]]), np.append(w, 0.5)
    return {"w_": w.tolist(), "b_": float(b), "X": X.tolist()}


def _rare_rows():
    rng = np.random.default_rng(1)
    shapes = [(1, 1), (1, 2), (1, 3), (2, 2), (3, 3), (2, 70), (1031, 2)]
    # Products have five decimals, so a sixth in the bias keeps every z clear of 0.
    cases = [(rng.normal(size=d + 1).round(3), noisy(rng, n, d)[0]) for n, d in shapes]
    cases = [([round(w[0] + 5e-6, 6), *w[1:]], X) for w, X in cases]
    cases.append(
        ([0.0, 1.0, 1.0], [[2.0**-40, 0], [-(2.0**-40), 0], [2.0**40, 0], [0, -(2.0**40)]])
    )
    cases.append(([0.0, 1.0, 1.0], [[2.0**-40, 0], [0, -(2.0**-40)], [2.0**-41, 0]]))
    if LABELS == (0, 1):
        cases.append(([0.5, 1.0, 1.0], [[2.0**-20, 0], [0, -(2.0**-20)], [-0.25, 0], [0, 0.25]]))
    return [
        {"w_": np.array(w[1:]).tolist(), "b_": float(w[0]), "X": np.array(X, float).tolist()}
        for w, X in cases
    ]


rare_rows = st.deferred(lambda: st.sampled_from(_rare_rows()))
