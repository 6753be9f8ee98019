"""Self-checks for what all three classes promise, whatever their learning rule."""

from typing import Any

import numpy as np

import neurons_probes as probes
from neurons_learner import (
    HIGH,
    LOW,
    SAMPLE_OUTPUTS,
    SAMPLE_ROWS,
    SAMPLE_WEIGHTS,
    ZERO_ONE,
    Learner,
    describe,
    expect_on,
)
from selfcheck import Failed, Work, close, expect, hint_for, self_check, show

ALL = ("perceptron", "adaline", "sgd")

OTHERS = "-1 and +1" if ZERO_ONE else "0 and 1"
# No line separates these rows, so a perceptron cannot stop early on them.
X, Y = [[1, 2], [2, -1], [0.5, 3], [-1, 1], [1, 2], [3, 0]], [1, -1, 1, -1, -1, 1]
SAMPLE = f"for w_ = {show(SAMPLE_WEIGHTS[1:])} and b_ = {show(SAMPLE_WEIGHTS[0])}"


def _case(model: Learner, n_epochs: int = 3) -> probes.Case:
    return model.case(X, Y, 0.03125, n_epochs, shuffle=True)


@self_check(*ALL)
def net_input_is_right(work: Work) -> None:
    """`net_input` gives z for each row."""
    if (place := Learner(work).run(probes.bias_place)) is not None:
        hint = "Keep the bias in `self.b_`, and one weight for each feature in `self.w_`."
        raise Failed(f"`net_input` takes the bias from `w_[{place}]`.", hint)
    got = Learner(work).outputs("net_input", SAMPLE_WEIGHTS, SAMPLE_ROWS)
    expected = SAMPLE_OUTPUTS["net_input"]
    hint = hint_for(
        got,
        (np.subtract(expected, SAMPLE_WEIGHTS[0]), "The bias is missing from z."),
        (np.add(expected, SAMPLE_WEIGHTS[0]), "The bias is added more than once."),
        (np.subtract(expected, 2 * SAMPLE_WEIGHTS[0]), "The bias is subtracted. Add it."),
    )
    expect(f"net_input({show(SAMPLE_ROWS)}) {SAMPLE}", expected, got, hint)


@self_check(*ALL, needs=[net_input_is_right])
def predict_gives_labels(work: Work) -> None:
    """`predict` gives -1 or +1 for each row."""
    model, expected = Learner(work), SAMPLE_OUTPUTS["predict"]
    try:
        got = model.outputs("predict", SAMPLE_WEIGHTS, SAMPLE_ROWS)
    except ValueError as error:
        if "truth value" in str(error):
            error.add_note("Hint: `predict` gets many rows at once, and gives a label for each.")
        raise
    hint = hint_for(
        got,
        ([1, -1 if ZERO_ONE else 0, 1], f"The labels here are {LOW} and {HIGH}, not {OTHERS}."),
        (probes.labelled([-1, 1, -1]), f"The two labels are swapped: a large z means {HIGH}."),
        (SAMPLE_OUTPUTS["net_input"], "These are the values of z. Turn each into a label."),
    )
    expect(f"predict({show(SAMPLE_ROWS)}) {SAMPLE}", expected, got, hint)


@self_check(*ALL, needs=[net_input_is_right, predict_gives_labels])
def tie_is_positive(work: Work) -> None:
    """`predict` gives +1 when z is exactly 0."""
    model, (b, *w) = Learner(work), SAMPLE_WEIGHTS
    at, b = show(model.threshold), b + model.threshold
    sample = f"for w_ = {show(w)} and b_ = {show(b)}"
    rows = [[1, 1], [0.5, 2**-12], [0.5, -(2**-12)]]
    got = model.outputs("predict", [b, *w], rows)
    hint = f"Here z is just below {at}, then just above. The label must change at exactly {at}."
    expect(f"predict({show(rows[1:])}) {sample}", probes.LABELS, got[1:], hint)
    hint = (
        f"Here z = {at}, which counts as {HIGH}. Mind `>` against `>=`, and that np.sign(0) is 0."
    )
    expect(f"predict({show(rows[:1])}) {sample}", [1], got[:1], hint)


@self_check(*ALL, needs=[net_input_is_right, predict_gives_labels])
def outputs_fit_any_shape(work: Work) -> None:
    """`net_input` and `predict` work for any number of rows and features."""
    model = Learner(work)
    for weights, rows, z, labels in [
        ([1.0, 2.0], [[-3]], [-5], [-1]),
        ([1.0, 2.0], [[-3], [2]], [-5, 5], [-1, 1]),
        ([1.0, 2.0, -1.0], [[1, 4], [2, 0]], [-1, 5], [-1, 1]),
        ([0.5, 1.0, 2.0, -4.0], [[1, 1, 1]], [-0.5], [-1]),
    ]:
        call = f"({show(rows)}) for w_ = {show(weights[1:])} and b_ = {show(weights[0])}"
        for method, expected in (("net_input", z), ("predict", probes.labelled(labels))):
            try:
                got = model.outputs(method, weights, rows)
            except Exception as error:
                error.add_note(f"The call was {method}{call}.")
                raise
            expect(method + call, expected, got)


@self_check(*ALL)
def fit_sets_weights(work: Work) -> None:
    """`fit` runs, and sets `w_` and `b_`."""
    model = Learner(work)
    model.fit(_case(model))


@self_check(*ALL, needs=[fit_sets_weights])
def fit_takes_any_width(work: Work) -> None:
    """`fit` works on other data too, with any number of features."""
    model = Learner(work)
    for rows in ([[1], [-2], [3]], [[1, 0, 2, 1], [0, 1, -1, 2], [2, 2, 0, -1]]):
        model.fit(model.case(rows, [1, -1, 1]))


@self_check(*ALL, needs=[fit_sets_weights])
def fit_is_own_work(work: Work) -> None:
    """`fit` does the learning itself."""
    model = Learner(work)
    if name := model.run(probes.borrowed_estimator):
        problem = f"Expected your own learning rule, not a call of scikit-learn's {name}."
        raise Failed(problem, "Write the updates with NumPy and the standard library only.")
    model.fit(_case(model))  # Without a `fit` that runs, seeing no such call proves nothing.


@self_check(*ALL, needs=[fit_sets_weights])
def fit_returns_self(work: Work) -> None:
    """`fit` returns the model."""
    model = Learner(work)
    if not model.fit(_case(model))["returned_self"]:
        problem = "Expected `fit` to return the model itself, not something else."
        raise Failed(problem, "End with `return self`, so that `.fit(X, y).predict(X)` works.")


@self_check(*ALL, needs=[fit_sets_weights])
def fit_keeps_inputs(work: Work) -> None:
    """`fit` leaves X and y as they were."""
    model = Learner(work)
    if not all(model.fit(case)["inputs_kept"] for case in (_case(model), model.case(X, Y))):
        problem = "Expected X and y to be the same after `fit`, not changed."
        raise Failed(problem, "`*=`, `-=`, `X[...] =` and shuffling all change an array in place.")


def _refits(model: Learner) -> list[dict[str, Any]]:
    other = model.case([[2, 1], [-1, 3]], [-1, 1])
    return list(model.run(probes.refit, _case(model), other, model.history_name))


def _expect_same(
    model: Learner, when: str, first: dict[str, Any], later: dict[str, Any], hint: str
) -> None:
    expect(f"[b, w1, w2] {when}", first["weights"], later["weights"], hint)
    if isinstance(first["history"], list):
        expect(f"`{model.history_name}` {when}", first["history"], later["history"], hint)


@self_check(*ALL, needs=[fit_sets_weights])
def fit_is_repeatable(work: Work) -> None:
    """Two new models with the same arguments learn the same."""
    model = Learner(work)
    first, second, _ = _refits(model)
    hint = "Draw every random number from `self.seed`, and let models share no list or array."
    _expect_same(model, "of the second model", first, second, hint)


@self_check(*ALL, needs=[fit_sets_weights, fit_is_repeatable])
def fit_starts_afresh(work: Work) -> None:
    """Fitting a model again starts afresh."""
    model = Learner(work)
    first, _, again = _refits(model)
    hint = "Make the generator, the weights and the history anew at the top of `fit`."
    _expect_same(model, "after fitting the same data again", first, again, hint)


@self_check("perceptron", needs=[net_input_is_right, predict_gives_labels, fit_sets_weights])
def mistakes_are_noticed(work: Work) -> None:
    """On rows that no line separates, every epoch has an update."""
    model = Learner(work)
    case = _case(model, 60)
    history = model.history(case)
    if 0 in history and len(history) <= 60:  # A longer one is for the next check to explain.
        problem = f"Expected an update in epoch {history.index(0) + 1}, not a 0 in `errors_`."
        raise Failed(f"With {describe(case)}:\n{problem}")


@self_check(*ALL, needs=[fit_sets_weights, fit_is_repeatable, mistakes_are_noticed])
def history_counts_epochs(work: Work) -> None:
    """`fit` runs `n_epochs` epochs, and records one number for each."""
    model = Learner(work)
    for n_epochs in (60, 3, 1):
        got = len(model.history(_case(model, n_epochs)))
        hint = hint_for(
            got,
            (n_epochs * len(Y), "There is an entry for each row. Append once in each epoch."),
            (n_epochs - 1, "That is one too few. See where the count of epochs starts and ends."),
            (n_epochs + 1, "That is one too many."),
        )
        expect(f"the length of `{model.history_name}` for {n_epochs=}", n_epochs, got, hint)
    if work.exercise != "perceptron":
        got = len(model.history(model.case([[1, 0], [-1, 0]], [1, -1], n_epochs=60)))
        hint = "Adaline does not stop early, however small its loss gets."
        expect("the length of `losses_` for n_epochs=60, on easy rows", 60, got, hint)


@self_check(*ALL, needs=[fit_sets_weights, fit_is_own_work, mistakes_are_noticed])
def fit_uses_eta(work: Work) -> None:
    """The learning rate comes from `eta`."""
    model = Learner(work)
    # A perceptron's steps can cancel, but not on one row, which is a mistake for one of the labels.
    cases = [_case(model), model.case(X[:1], [1]), model.case(X[:1], [-1])]
    slow, fast = ([model.weights(c | {"eta": eta})[1:] for c in cases] for eta in (2**-6, 2**-5))
    if close(slow, fast):
        problem = f"Expected w_ to change when eta is doubled, not to stay {show(slow[0])}."
        if close(slow[1], slow[2]):
            raise Failed(problem, "`w_` ends the same whatever the labels are, so it never learns.")
        raise Failed(problem, "The steps do not depend on `self.eta`.")


# While one of these fails, the numbers that a class learns say little about its rule.
SOUND = [
    net_input_is_right,
    predict_gives_labels,
    fit_sets_weights,
    fit_takes_any_width,
    fit_is_own_work,
    fit_is_repeatable,
    mistakes_are_noticed,
    history_counts_epochs,
    fit_uses_eta,
]


@self_check(*ALL, needs=SOUND)
def start_is_accepted(work: Work) -> None:
    """Training begins from an accepted start."""
    model = Learner(work)
    for seed, d in ((1, 2), (2, 3)):
        got = model.start(d, seed)
        if "any-start" not in work.accepted:
            expected = np.random.default_rng(seed).normal(0, 0.01, d + 1)
            hint = "Draw d + 1 numbers in one call, as the handout says. The first is the bias."
            expect(f"the starting [b, w1, ...] for {seed=}", expected, got, hint)
    case = model.case(X, Y, eta=1e-20)
    start, got = model.start(2), model.weights(case)
    hint = (
        "Nothing should move. Multiply the whole step by eta, and add it to the weights so far, "
        "from a start that does not depend on the data."
    )
    if close(start[1:], got[1:]):
        hint = "The bias should hardly move: multiply its step by eta, and add that to the bias."
    expect_on(case, "[b, w1, w2], with so small an eta,", start, got, hint)
