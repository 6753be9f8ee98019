"""Self-checks for the exercises that have training and test rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

import practice_probes as probes
from practice_data import Array, Split, clusters, messages
from selfcheck import Failed, Work, expect, hint_for, self_check, show

ALPHA = 0.0002
# Below the grader's mark, because luck with one small data set should not fail you.
LOWEST_QUALITY = 0.65


def observe(probe: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return probe(*arguments)
    except probes.Unusable as problem:
        raise Failed(str(problem)) from None


def usable(part: Any) -> Any:
    if isinstance(part, str):
        raise Failed(part)
    return part


def require(condition: Any, problem: str, hint: str = "") -> None:
    if not condition:
        raise Failed(problem, hint)


def expect_score(what: str, expected: Any, got: Any, hint: str = "") -> None:
    """A score may have been rounded to two decimals."""
    if not np.allclose(usable(got), expected, rtol=0, atol=0.0051):
        expect(what, np.round(expected, 3), np.round(got, 3), hint)


def sample(work: Work, seed: int, hard: bool = False) -> tuple[Any, Array]:
    if work.exercise == "spam":
        return messages(100, seed, mixing=0.3 if hard else 0)
    X, y = clusters(120, (1, 0, -1), 1.5 if hard else 7, seed)
    return X * (0.01, 500, 0.1) + (1, 900, -2), y


def easy_examples(work: Work) -> tuple[Any, Array]:
    """New ones, with as many of one class as of the other."""
    rows, truth = sample(work, 3)
    chosen = [*np.flatnonzero(truth == 1), *np.flatnonzero(truth == 0)[: truth.sum()]]
    return [rows[index] for index in chosen], truth[chosen]


def train(work: Work, test_seed: int = 2, chance: int = 0, hard: bool = True) -> probes.Seen:
    """What the function gives. Its models label the usual test rows, and then the easy ones.

    On hard training rows, no two models are alike. A search can be slow, so each call is made once.
    """
    if (call := (test_seed, chance, hard)) not in work.memory:
        split = Split(*sample(work, 1, hard), *sample(work, test_seed, hard=True))
        rows: Any = [*sample(work, 2, hard=True)[0], *easy_examples(work)[0]]
        rows = rows if work.exercise == "spam" else np.array(rows)
        function = work[probes.TRAINERS[work.exercise][1]]
        arguments = [*split, ALPHA] if work.exercise == "holdout" else split
        seen = observe(probes.trained, work.exercise, function, arguments, rows, chance)
        work.memory[call] = seen
    return dict(work.memory[call])


def on_test_rows(work: Work, name: str = "model") -> tuple[Array, Array]:
    """The true labels, and the model's."""
    truth = sample(work, 2, hard=True)[1]
    return truth, train(work)["models"][name]["labels"][: len(truth)]


def stays_the_same(work: Work, test_seed: int, chance: int) -> bool:
    """If the models withstand both changes at once, one more call answers for both checks."""
    first = train(work)
    return any(probes.same_models(first, train(work, *c)) for c in ((4, 1), (test_seed, chance)))


@self_check("holdout")
def splits_fairly(work: Work) -> None:
    """`split_rows` holds out the same share of each class, as `seed` decides."""
    X, y = np.arange(800.0).reshape(400, 2), np.repeat([0, 1, 2], [200, 120, 80])
    found = observe(probes.splits, work["split_rows"], X, y, 0.25, [3, 3, 4])
    for X_train, X_test, y_train, y_test in found:
        require(
            (X_train.shape, X_test.shape) == ((y_train.size, 2), (y_test.size, 2)),
            "The four results do not fit the order `X_train, X_test, y_train, y_test`.",
        )
        for rows, labels in ((X_train, y_train), (X_test, y_test)):
            own = y[(rows[:, 0] // 2).astype(int) % len(y)]
            require(np.array_equal(labels, own), "Some rows come back with another row's label.")
        each_once = np.array_equal(np.sort([*X_train[:, 0], *X_test[:, 0]]), X[:, 0])
        require(each_once, "Each row must be either a training row or a test row, and only once.")
        counts = [int(np.sum(y_test == label)) for label in range(3)]
        require(
            np.allclose(counts, [50, 30, 20], rtol=0, atol=1.5) and abs(sum(counts) - 100) < 3,
            f"A quarter of [200, 120, 80] rows is [50, 30, 20], but you hold out {counts}.",
            "Stratify by the labels." if abs(sum(counts) - 100) < 2 else "",
        )
    held_out = observe(probes.splits, work["split_rows"], X, y, 0.4, [3])[0][3].size
    require(abs(held_out - 160) < 4, f"With `test_size` 0.4, you hold out {held_out} of 400 rows.")
    first, again, other = (set(parts[1][:, 0]) for parts in found)
    require(first == again, "The same seed gives two different splits.")
    require(first != other, "Two different seeds give the same split.")


@self_check("holdout", "compare", "tuning", "spam")
def learns(work: Work) -> None:
    """The fitted model takes raw data, and labels new examples well."""
    truth = easy_examples(work)[1]
    for name, model in train(work, hard=False)["models"].items():
        quality = np.mean(model["labels"][-len(truth) :] == truth)
        problem = f"Of easy new examples, given raw, `{name}` gets {quality:.0%} right."
        require(quality >= LOWEST_QUALITY, problem)


@self_check("holdout", "compare", "tuning", "spam", needs=[learns])
def is_repeatable(work: Work) -> None:
    """Equal arguments give equal models."""
    require(
        stays_the_same(work, test_seed=2, chance=1),
        "Two calls with the same arguments give different models.",
        "Give a fixed `random_state` to whatever shuffles or draws at random.",
    )


@self_check("holdout", "compare", "tuning", "spam", needs=[learns, is_repeatable])
def no_leak(work: Work) -> None:
    """Other test data leaves the fitted model as it is."""
    require(
        stays_the_same(work, test_seed=4, chance=0),
        "With the same training data and other test data, you get another model.",
        "Nothing that is fitted or chosen may depend on the test data.",
    )


@self_check("holdout", needs=[learns])
def has_the_settings(work: Work) -> None:
    """The perceptron has an L2 penalty of strength `alpha`, and early stopping."""
    found = train(work)["models"]["model"]["perceptron"]
    require(found, "There is no fitted `Perceptron` in your model.")
    for name, wanted in {"penalty": "l2", "early_stopping": True}.items():
        require(found[name] == wanted, f"`{name}` is {found[name]!r}, not {wanted!r}.")
    expect("the perceptron's `alpha`", ALPHA, found["alpha"])


@self_check("holdout", needs=[learns])
def reports_on_test_rows(work: Work) -> None:
    """The report is that of your model on the test rows."""
    truth, labels = on_test_rows(work)
    expected = np.transpose(precision_recall_fscore_support(truth, labels))
    got, swapped = usable(train(work)["report"]), precision_recall_fscore_support(labels, truth)
    hint = hint_for(got, (np.transpose(swapped), "Give the true labels first, then the model's."))
    what = "each class's precision, recall, F1 and support"
    expect_score(what, expected, got, hint)


@self_check("compare", needs=[learns])
def compares_on_test_rows(work: Work) -> None:
    """The accuracies and the probabilities are those of your models on the test rows."""
    seen = train(work)
    for name, model in seen["models"].items():
        require(model[name], f'The model under "{name}" is of another kind.')
        key, expected = f"{name}_accuracy", np.mean(np.equal(*on_test_rows(work, name)))
        expect_score(f'"{key}", for this model on the test rows,', expected, seen[key])
    got, expected = usable(seen["probability"])[:4], usable(seen["predict_proba"])[:4, 1]
    hint = hint_for(got, (1 - expected, "These are the probabilities of class 0."))
    expect_score("the first probabilities", expected, got, hint)


@self_check("compare")
def decides_by_cost(work: Work) -> None:
    """`decide` gives the answer with the lower expected cost."""
    for costs, expected in {(9, 1): [0, 1, 1, 1, 1], (1, 4): [0, 0, 0, 0, 1]}.items():
        p = [0.095, 0.105, 0.3, 0.78, 0.82]
        got = observe(probes.numbers_from, work["decide"], "decide", [5], np.array(p), *costs)
        expect(f"`decide({show(p)}, {costs[0]}, {costs[1]})`", expected, got)


@self_check("tuning", needs=[learns])
def searches(work: Work) -> None:
    """The search tunes a penalised perceptron, and is scored on the test rows."""
    seen = train(work)
    search = usable(seen["search"])
    for name in ("alpha", "eta0", "max_iter"):
        values = {each[name] for each in search["tried"]}
        require(len(values) > 1, f"Your search does not try two valid values of `{name}`.")
    require(any(each["penalty"] for each in search["tried"]), "`alpha` needs a penalty to act on.")
    require(search["folds"] >= 3, "Your search needs at least 3 folds.")
    require(not search["scaled_before"], "The scaler must be inside the search, not before it.")
    expected = np.mean(np.equal(*on_test_rows(work)))
    expect_score("the winner's accuracy on the test rows", expected, seen["score"])


@self_check("spam", needs=[learns])
def filters_spam(work: Work) -> None:
    """The pipeline has TF-IDF and a perceptron, and the score is its F1 on the test messages."""
    seen, (truth, labels) = train(work), on_test_rows(work)
    model = seen["models"]["model"]
    require(model["tfidf"], "Your pipeline has no TF-IDF step.")
    require(model["perceptron"], "Your pipeline has no fitted `Perceptron`.")
    expected = f1_score(truth, labels == 1)
    expect_score("the F1 score of spam on the test messages", expected, seen["score"])
