"""The tables and plots that show a student where their numbers and the expected ones part."""

import numpy as np

from autograder.suite import Plot, Series, Table, close, show, show_apart

from .learner import DEFAULTS
from .strategies import LABELS, case_of, iris

HEADER = ["", "b", "w"]
SHOWN_EPOCHS = 6


def cells_apart(first, second):
    """Two rows of cells for two lists of values. If they look alike, they get more digits."""
    rows = [[show(value) for value in values] for values in (first, second)]
    if rows[0] != rows[1]:
        return rows
    return list(zip(*map(show_apart, first, second, strict=False), strict=True))


def weights_table(caption, **rows):
    """Counted from the last, each two rows are a pair for the student to compare."""
    parts = [(weights[0], weights[1:]) for weights in rows.values()]
    unpaired = len(parts) % 2
    cells = [list(map(show, part)) for part in parts[:unpaired]]
    for first in range(unpaired, len(parts), 2):
        cells += cells_apart(*parts[first : first + 2])
    return Table(caption, HEADER, [[name, *row] for name, row in zip(rows, cells, strict=True)])


def step_table(caption, before, got, expected):
    """Steps are round numbers even when the start is not."""

    def step(after):
        return [round(new - old, 12) for new, old in zip(after, before, strict=True)]

    rows = {"before": before, "your step": step(got), "expected step": step(expected)}
    return weights_table(caption, **rows, **{"yours after": got, "expected after": expected})


def first_where(count, differs):
    """The first of 1..count at which `differs` holds, given that it holds at `count`."""
    low, high = 0, count
    while high - low > 1:
        middle = low + 1 if count <= 8 else (low + high) // 2
        low, high = (low, middle) if differs(middle) else (middle, high)
    return high


def first_difference(learner, case):
    """Refit on fewer epochs, then on fewer rows, to find the first step that differs."""

    def weights(part):
        return learner.fit(part)["weights"], learner.expected_fit(part)["weights"]

    def epochs(count):
        return case | {"n_epochs": count}

    def rows(count):
        return epochs(1) | {"X": case["X"][:count], "y": case["y"][:count]}

    epoch = first_where(case["n_epochs"], lambda count: not learner.same(*weights(epochs(count))))
    part, when = epochs(epoch), f"It is epoch {epoch}"
    earlier = weights(epochs(epoch - 1))[1] if epoch > 1 else learner.start(case)
    if epoch == 1 and learner.work.exercise != "adaline":
        row = first_where(len(case["y"]), lambda count: not learner.same(*weights(rows(count))))
        part = rows(row)
        x, label = show(case["X"][row - 1]), case["y"][row - 1]
        when = f"Fitting ever more rows for one epoch, it is row {row} (x = {x}, y = {label})"
        earlier = weights(rows(row - 1))[1] if row > 1 else earlier
    yield step_table(f"{when} that first makes a difference", earlier, *weights(part))


def history_table(learner, case, **observed):
    got, expected = learner.fit(case)["history"], learner.expected_fit(case, **observed)["history"]
    count = max(len(got), len(expected))
    first = first_where(count, lambda n: not learner.same(got[:n], expected[:n], "history"))

    def entries(epoch):
        if epoch + 1 == first <= min(len(got), len(expected)):
            return show_apart(got[epoch], expected[epoch])
        return [show(h[epoch]) if epoch < len(h) else "no entry" for h in (got, expected)]

    rows = [
        [str(epoch + 1), *entries(epoch)]
        for epoch in range(max(0, first - SHOWN_EPOCHS // 2), count)[:SHOWN_EPOCHS]
    ]
    yield weights_table("Starting from", **{"your start": learner.start(case)})
    yield Table(
        f"`{learner.history}` first differs at epoch {first}", ["epoch", "yours", "expected"], rows
    )


def mixed_iris():
    """The pair that no line separates, standardised, with the two species taking turns."""
    X, y = iris(1, True)
    mixed = np.arange(100).reshape(2, 50).T.ravel()
    return X[mixed], y[mixed]


def _on_iris(learner, part):
    case = case_of(*mixed_iris(), *DEFAULTS[learner.work.exercise])
    got, expected = learner.fit(case)[part], learner.expected_fit(case)[part]
    drawable = isinstance(got, list) and np.all(np.abs([*got, *expected]) < 1e100)
    visible = drawable and not close(got, expected, tolerance=0.02)
    return {"yours": got, "expected": expected} if visible else {}


def boundaries(learner):
    X, y = iris(1, True)
    names = ("-1", "+1") if LABELS == (-1, 1) else LABELS
    species = [
        Series(name, *X[y == label].T.tolist(), "points")
        for name, label in ((f"versicolor ({names[0]})", -1), (f"virginica ({names[1]})", 1))
    ]
    lines = []
    for who, (bias, *w) in _on_iris(learner, "weights").items():
        b = bias - learner.threshold
        if size := np.hypot(*w):
            nearest, along = -b * np.array(w) / size**2, np.array([-w[1], w[0]]) / size
            ends = np.array([nearest - 10 * along, nearest + 10 * along])
            label = who if np.ptp(np.sign(X @ w + b)) else f"{who}: all rows on one side"
            lines.append(Series(label, *ends.T.tolist(), who))
        else:
            lines.append(Series(f"{who}: no line, as w = 0", [], [], who))
    if lines:
        axes = ("sepal length (standardised)", "petal length (standardised)")
        yield Plot("Both boundaries on Iris", *axes, species + lines)


def learning_curves(learner):
    curves = [
        Series(who, list(range(1, len(history) + 1)), history, who)
        for who, history in _on_iris(learner, "history").items()
    ]
    if curves:
        yield Plot("Both learning curves on Iris", "epoch", learner.history, curves)
