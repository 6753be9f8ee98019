"""Self-checks for the exercises that have training and test rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score, precision_recall_fscore_support

import practice_probes as probes
from practice_data import Array, Split, clusters, messages
from selfcheck import Failed, Work, expect, self_check, show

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


def expect_score(what: str, expected: Any, got: Any, hint: str) -> None:
    """A score may have been rounded to two decimals."""
    if not np.allclose(usable(got), expected, rtol=0, atol=0.0051):
        expect(what, np.round(expected, 3), np.round(got, 3), hint)


def sample(work: Work, seed: int, hard: bool = False) -> tuple[Any, Array]:
    if work.exercise == "spam":
        return messages(100, seed, mixing=0.3 if hard else 0)
    X, y = clusters(120, (1, 0, -1), 1.5 if hard else 7, seed)
    return X * (0.01, 500, 0.1) + (1, 900, -2), y


def train(
    work: Work, test_seed: int = 2, ask_about: Any = None, chance: int = 0
) -> tuple[probes.Seen, Array]:
    """What the function gives, and the test labels. Its models are asked about the test rows."""
    split = Split(*sample(work, 1), *sample(work, test_seed, hard=True))
    truth, rows = split.y_test.copy(), split.X_test.copy() if ask_about is None else ask_about
    function = work[probes.TRAINERS[work.exercise][1]]
    arguments = [*split, ALPHA] if work.exercise == "holdout" else split
    return observe(probes.trained, work.exercise, function, arguments, rows, chance), truth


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
        counts = [int(np.sum(y_test == label)) for label in range(3)]
        require(
            np.allclose(counts, [50, 30, 20], rtol=0, atol=1.5),
            f"A quarter of [200, 120, 80] rows is [50, 30, 20], but you hold out {counts}.",
            "Pass on `test_size`, and stratify.",
        )
    first, again, other = (set(parts[1][:, 0]) for parts in found)
    require(first == again, "The same seed gives two different splits.")
    require(first != other, "Two different seeds give the same split.")


@self_check("holdout", "compare", "tuning", "spam")
def learns(work: Work) -> None:
    """The fitted model takes raw data, and labels new examples well."""
    rows, truth = sample(work, 3)
    for name, model in train(work, ask_about=rows)[0]["models"].items():
        quality = balanced_accuracy_score(truth, model["labels"])
        require(
            quality >= LOWEST_QUALITY,
            f"On easy new examples, `{name}` has a balanced accuracy of {quality:.0%}.",
            "Is every step that prepares the data inside the pipeline?",
        )


@self_check("holdout", "compare", "tuning", "spam", needs=[learns])
def is_repeatable(work: Work) -> None:
    """Equal arguments give equal models."""
    require(
        probes.same_models(train(work)[0], train(work, chance=1)[0]),
        "Two calls with the same arguments give different models.",
        "Give a fixed `random_state` to whatever shuffles or draws at random.",
    )


@self_check("holdout", "compare", "tuning", "spam", needs=[learns, is_repeatable])
def no_leak(work: Work) -> None:
    """Other test data leaves the fitted model as it is."""
    rows, _ = sample(work, 3)
    require(
        probes.same_models(train(work, 2, rows)[0], train(work, 4, rows)[0]),
        "With the same training data and other test data, you get another model.",
        "No `fit` or `fit_transform` may see the test data.",
    )


@self_check("holdout", needs=[learns])
def has_the_settings(work: Work) -> None:
    """The perceptron has an L2 penalty of strength `alpha`, and early stopping."""
    found = train(work)[0]["models"]["model"]["perceptron"]
    require(found, "There is no fitted `Perceptron` in your model.")
    for name, wanted in {"penalty": "l2", "early_stopping": True}.items():
        require(found[name] == wanted, f"`{name}` is {found[name]!r}, not {wanted!r}.")
    expect("the perceptron's `alpha`", ALPHA, found["alpha"])


@self_check("holdout", needs=[learns])
def reports_on_test_rows(work: Work) -> None:
    """The report is that of your model on the test rows."""
    seen, truth = train(work)
    labels = seen["models"]["model"]["labels"]
    expected = np.transpose(precision_recall_fscore_support(truth, labels))
    what = "each class's precision, recall, F1 and support"
    expect_score(what, expected, seen["report"], "Use the test rows, and give the truth first.")


@self_check("compare", needs=[learns])
def compares_on_test_rows(work: Work) -> None:
    """The accuracies and the probabilities are those of your models on the test rows."""
    seen, truth = train(work)
    for name, model in seen["models"].items():
        require(model[name], f'The model under "{name}" is of another kind.')
        key, expected = f"{name}_accuracy", np.mean(model["labels"] == truth)
        expect_score(f'"{key}"', expected, seen[key], "Score this model on the test rows.")
    got, expected = usable(seen["probability"])[:4], usable(seen["predict_proba"])[:4, 1]
    expect_score("the first probabilities", expected, got, "Which column is class 1?")


@self_check("compare")
def decides_by_cost(work: Work) -> None:
    """`decide` gives the answer with the lower expected cost."""
    for costs, expected in {(9, 1): [0, 1, 1, 1], (1, 4): [0, 0, 0, 1]}.items():
        p = [0.05, 0.3, 0.7, 0.95]
        got = observe(probes.numbers_from, work["decide"], "decide", [4], np.array(p), *costs)
        expect(f"`decide({show(p)}, {costs[0]}, {costs[1]})`", expected, got)


@self_check("tuning", needs=[learns])
def searches(work: Work) -> None:
    """The search tunes a penalised perceptron, and is scored on the test rows."""
    seen, truth = train(work)
    search = usable(seen["search"])
    for name in ("alpha", "eta0", "max_iter"):
        values = {each[name] for each in search["tried"]}
        require(len(values) > 1, f"Your search does not try two valid values of `{name}`.")
    require(any(each["penalty"] for each in search["tried"]), "`alpha` needs a penalty to act on.")
    require(search["folds"] >= 3, "Your search needs at least 3 folds.")
    require(not search["scaled_before"], "The scaler must be inside the search, not before it.")
    expected = np.mean(seen["models"]["model"]["labels"] == truth)
    expect_score("the accuracy", expected, seen["score"], "Score the winner on the test rows.")


@self_check("spam", needs=[learns])
def filters_spam(work: Work) -> None:
    """The pipeline has TF-IDF and a perceptron, and the score is its F1 on the test messages."""
    seen, truth = train(work)
    model = seen["models"]["model"]
    require(model["tfidf"], "Your pipeline has no TF-IDF step.")
    require(model["perceptron"], "Your pipeline has no fitted `Perceptron`.")
    expected = f1_score(truth, model["labels"] == 1)
    expect_score("the F1 score", expected, seen["score"], "Score spam alone, on the test messages.")
