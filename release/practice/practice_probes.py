"""Calls your code and notes what it does, as plain data. The self-checks and the grader share this.

A result that nothing can be made of raises `Unusable`. If only a part of it is of no use, a
sentence stands in for that part, so that the rest can still earn its points.
"""

from __future__ import annotations

import copy
import os
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import compress
from typing import Any
from unittest import mock

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.model_selection import GridSearchCV

from practice_data import SENSORS, Array

Function = Callable[..., Any]
Seen = dict[str, Any]
REPORT_COLUMNS = ("precision", "recall", "f1-score", "support")
COMPARED = ("perceptron", "logistic")
_DEEPEST = 8
# One update can throw a sound perceptron off for a while, so a single moment would be a lottery.
_RECENT_BATCHES = 4


class Unusable(Exception):
    """A result is not of the kind that the handout asks for."""


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _several(result: Any, what: str, *names: str) -> Sequence[Any]:
    if not isinstance(result, tuple | list) or len(result) != len(names):
        raise Unusable(f"`{what}` must return `{', '.join(names)}`, but gave {_kind(result)}.")
    return result


def _numbers(value: Any, what: str, shape: tuple[int, ...] | None) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf" or shape not in (None, array.shape):
        wanted = "one number" if shape == () else "numbers"
        wanted += f" in the shape {shape}" if shape else ""
        raise Unusable(f"{what} must be {wanted}, but is {_kind(value)}.")
    if not np.isfinite(array).all():
        raise Unusable(f"{what} holds NaN or infinity.")
    return array.astype(float)


def _or_sentence(read: Function, *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except Unusable as problem:
        return str(problem)


def numbers_from(function: Function, what: str, shape: Sequence[int], *arguments: Any) -> Array:
    return _numbers(function(*arguments), f"The result of `{what}`", tuple(shape))


# Fitted models


def _parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """The estimators in a pipeline, a search or a class of your own."""
    if isinstance(value, BaseEstimator):
        yield value
    if hasattr(value, "predict") or hasattr(value, "transform") or isinstance(value, BaseEstimator):
        value = list(getattr(value, "__dict__", {}).values())
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        for item in value:
            yield from _parts(item, depth + 1)


def _is_perceptron(part: Any) -> bool:
    return getattr(part, "loss", None) == "perceptron"


def _settings(perceptron: Any) -> Seen:
    penalty = perceptron.penalty
    return {
        "penalty": "l2" if penalty == "elasticnet" and not perceptron.l1_ratio else penalty,
        "early_stopping": bool(perceptron.early_stopping),
        **{name: float(getattr(perceptron, name)) for name in ("alpha", "eta0", "max_iter")},
    }


def _mean_scores(search: Any) -> Array:
    """Each candidate's validation score, by the first metric. NaN if it could not be fitted."""
    results = search.cv_results_
    return np.array(next(results[key] for key in results if key.startswith("mean_test_")))


def _model(model: Any, what: str, rows: Any) -> Seen:
    """What the model is made of, and what it says about `rows`."""
    if not hasattr(model, "predict"):
        raise Unusable(f"{what} must be a fitted model with `predict`, but is {_kind(model)}.")
    labels = _numbers(model.predict(copy.copy(rows)), "What `predict` gives", (len(rows),))
    scores = labels
    if hasattr(model, "decision_function"):
        scores = _numbers(model.decision_function(copy.copy(rows)), "`decision_function`", None)
    if scores.shape[:1] != labels.shape:
        raise Unusable("`decision_function` must give a score for each row.")
    parts = list(_parts(model))
    searched = [np.nan_to_num(_mean_scores(part)) for part in parts if hasattr(part, "cv_results_")]
    fitted = [part for part in parts if hasattr(part, "coef_")]
    return {
        "labels": labels,
        "scores": scores,
        "perceptron": next((_settings(part) for part in fitted if _is_perceptron(part)), None),
        "logistic": any(isinstance(part, LogisticRegression) for part in fitted),
        "tfidf": any(isinstance(part, TfidfTransformer) and part.use_idf for part in parts),
        "state": np.concatenate(
            [scores.ravel(), *(np.ravel(part.coef_) for part in fitted), *searched]
        ),
    }


def same_models(first: Seen, second: Seen) -> bool:
    """Whether two calls gave the same fitted models, apart from rounding."""
    pairs = [
        (seen["state"], second["models"][name]["state"]) for name, seen in first["models"].items()
    ]
    return all(a.shape == b.shape and np.allclose(a, b, rtol=1e-6, atol=1e-9) for a, b in pairs)


def splits(function: Function, X: Array, y: Array, share: float, seeds: list[int]) -> list[Any]:
    names = ("X_train", "X_test", "y_train", "y_test")
    found = []
    for seed in seeds:
        parts = _several(function(X.copy(), y.copy(), share, seed), "split_rows", *names)
        found.append([_numbers(part, f"`{names[n]}`", None) for n, part in enumerate(parts)])
    return found


def _report(report: Any) -> Array:
    """A row for each class."""
    if not isinstance(report, Mapping):
        raise Unusable(f"The report must be a dict (see `output_dict`), but is {_kind(report)}.")
    rows = [
        row for name, row in report.items() if isinstance(row, Mapping) and "avg" not in str(name)
    ]
    table = [[row.get(column) for column in REPORT_COLUMNS] for row in rows]
    if len(table) != 2 or any(cell is None for row in table for cell in row):
        raise Unusable("The report must have the entries that `classification_report` gives.")
    return np.array([_numbers(row, "A row of the report", (len(row),)) for row in table])


def holdout(function: Function, arguments: Sequence[Any], rows: Array) -> Seen:
    model, report = _several(function(*arguments), "train_and_report", "model", "report")
    return {
        "models": {"model": _model(model, "`model`", rows)},
        "report": _or_sentence(_report, report),
    }


def compare(function: Function, arguments: Sequence[Any], rows: Array) -> Seen:
    X_test = arguments[2].copy()
    result = function(*arguments)
    if not isinstance(result, Mapping):
        raise Unusable(f"`compare_models` must return a dict, but gave {_kind(result)}.")

    def entry(key: str, shape: tuple[int, ...]) -> Any:
        if key not in result:
            return f'The dict has no key "{key}".'
        return _or_sentence(_numbers, result[key], f'`"{key}"`', shape)

    models = {name: _model(result.get(name), f'`"{name}"`', rows) for name in COMPARED}
    seen = {f"{name}_accuracy": entry(f"{name}_accuracy", ()) for name in COMPARED}
    seen |= {"models": models, "probability": entry("probability", (len(X_test),))}
    if hasattr(result["logistic"], "predict_proba"):
        own = result["logistic"].predict_proba(X_test)
        return seen | {"predict_proba": _numbers(own, "`predict_proba`", (len(X_test), 2))}
    return seen | {"predict_proba": 'The model under `"logistic"` has no `predict_proba`.'}


def _search(model: Any, rows: Array) -> Seen:
    search = next((part for part in _parts(model) if isinstance(part, GridSearchCV)), None)
    if not hasattr(search, "cv_results_") or search is None:
        raise Unusable(f"`search` must be the fitted `GridSearchCV`, but is {_kind(model)}.")
    fitted = compress(search.cv_results_["params"], np.isfinite(_mean_scores(search)))
    tried = [clone(search.estimator).set_params(**each) for each in fitted]
    scaled_before = model is not search and not np.array_equal(
        search.predict(rows.copy()), model.predict(rows.copy())
    )
    return {
        "tried": [
            _settings(part) for each in tried for part in _parts(each) if _is_perceptron(part)
        ],
        "folds": search.n_splits_,
        "best_score": float(getattr(search, "best_score_", np.nan)),
        "scaled_before": scaled_before,
    }


def tuning(function: Function, arguments: Sequence[Any], rows: Array) -> Seen:
    model, score = _several(function(*arguments), "tune_perceptron", "search", "accuracy")
    return {
        "models": {"model": _model(model, "`search`", rows)},
        "search": _or_sentence(_search, model, rows),
        "score": _or_sentence(_numbers, score, "`accuracy`", ()),
    }


def spam(function: Function, arguments: Sequence[Any], rows: list[str]) -> Seen:
    model, score = _several(function(*arguments), "train_spam_filter", "model", "f1")
    try:
        seen = _model(model, "`model`", rows)
    except ValueError as error:
        raise Unusable(f"`model` must take a list of texts, but raised: {error}") from None
    return {"models": {"model": seen}, "score": _or_sentence(_numbers, score, "`f1`", ())}


TRAINERS: dict[str, tuple[Function, str]] = {
    "holdout": (holdout, "train_and_report"),
    "compare": (compare, "compare_models"),
    "tuning": (tuning, "tune_perceptron"),
    "spam": (spam, "train_spam_filter"),
}
"""For each exercise with training and test data, its probe and the function that this calls."""


def trained(
    exercise: str, function: Function, arguments: Sequence[Any], rows: Any, seed: int
) -> Seen:
    """Run the exercise's probe. Whatever has no seed of its own draws by `seed`."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(seed)
    for _ in range(seed):
        os.urandom(1)  # The grader starts each call with the same entropy.
    try:
        seen: Seen = TRAINERS[exercise][0](function, arguments, rows)
        return seen
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


# Learning online


@contextmanager
def _training_calls() -> Iterator[list[tuple[str, Any, Any]]]:
    """Notes the method, the model and the rows of each call that trains a perceptron."""
    calls: list[tuple[str, Any, Any]] = []

    def noting(method: Function) -> Function:
        @wraps(method)
        def noted(self: Any, X: Any, *arguments: Any, **keywords: Any) -> Any:
            if _is_perceptron(self):
                calls.append((method.__name__, self, X))
            return method(self, X, *arguments, **keywords)

        return noted

    with ExitStack() as patches:
        for kind in (Perceptron, SGDClassifier):
            for name in ("fit", "partial_fit"):
                patches.enter_context(mock.patch.object(kind, name, noting(getattr(kind, name))))
        yield calls


def _ranking(detector: Any) -> list[str]:
    try:
        ranking = detector.ranking()
    except (ImportError, NameError):  # The grader must see these, to tell a missing package.
        raise
    except Exception as error:
        raise Unusable(f"`ranking` raised {type(error).__name__}. {error}".strip()) from None
    names = [str(name) for name in ranking] if np.iterable(ranking) else []
    if sorted(names) != sorted(SENSORS):
        raise Unusable(f"`ranking` must return the three sensors' names, not {ranking!r:.80}.")
    return names


def anomaly(
    kind: Function,
    healthy: Array,
    batches: Sequence[Any],
    rows: Array,
    odd_batch: Sequence[Array],
    ranked: bool = True,
) -> Seen:
    """`odd_batch` is mostly faults. It is learned last, only to see how it gets scaled."""

    def predict(X: Array) -> Array:
        return numbers_from(detector.predict, "predict", [len(X)], X.copy())

    with _training_calls() as calls:
        detector = kind(healthy.copy())
        recent_labels = []
        for number, (X, y) in enumerate(batches):
            detector.learn(X, y)
            if number >= len(batches) - _RECENT_BATCHES:
                recent_labels.append(predict(rows))
        seen = {
            "methods": [method for method, _, _ in calls],
            # Unlike a count of objects, this lets a copy of the model carry on.
            "rows_remembered": float(calls[-1][1].t_) - 1 if calls else 0,
            "rows_learned": sum(len(X) for _, _, X in calls),
            "weights": np.array(calls[-1][1].coef_).ravel() if calls else None,
            "ranking": _or_sentence(_ranking, detector) if ranked else None,
            "among_healthy": predict(np.vstack([odd_batch[0][:2], healthy]))[:2],
            "among_faults": predict(odd_batch[0])[:2],
            "recent_labels": recent_labels,
        }
        calls.clear()
        detector.learn(*odd_batch)
    return seen | {"odd_as_learned": np.array(calls[-1][2], dtype=float) if calls else None}


# The cascade


def first_stage(function: Function, X: Array, y: Array, rows: Array) -> Seen:
    return _model(function(X, y), "The result of `train_first_stage`", rows)


class _TableModel:
    """Stands in for a fitted model. An image's first pixel is its row in a table of scores."""

    def __init__(self, scores: Array, classes: Array) -> None:
        self._scores, self.classes_ = scores, classes
        self.calls: list[list[int]] = []

    def decision_function(self, X: Any) -> Array:
        images = np.asarray(X)
        if len(images) and images.ndim != 2:
            raise ValueError(f"Expected a 2D array of images, got a {images.ndim}D array.")
        self.calls.append([int(image[0]) for image in images])
        return self._scores[self.calls[-1]]

    def predict(self, X: Any) -> Array:
        return np.array(self.classes_[self.decision_function(X).argmax(axis=1)])


def cascade(function: Function, scores: Any, classes: Any, threshold: float) -> Seen:
    """The strong model always gives the class that the first stage scores lowest."""
    table, count = np.array(scores, dtype=float), len(scores)
    first, strong = _TableModel(table, np.array(classes)), _TableModel(-table, np.array(classes))
    result = function(first, strong, np.outer(np.arange(count), np.ones(64, int)), threshold)
    labels, passed = _several(result, "cascade_predict", "labels", "passed")
    flags = _numbers(passed, "`passed`", (count,))
    if not np.isin(flags, (0, 1)).all():
        raise Unusable("`passed` must hold True or False for each image.")
    return {
        "labels": _numbers(labels, "`labels`", (count,)),
        "passed": flags.astype(bool),
        "strong_calls": strong.calls,
    }


# Integers


def quantised(function: Function, weights: Any, bias: float) -> tuple[Array, Array]:
    result = function(np.array(weights, dtype=float), float(bias))
    whole, offset = _several(result, "quantise", "weights", "bias")
    found = _numbers(whole, "`weights`", (len(weights),)), _numbers(offset, "`bias`", ())
    if any(np.asarray(part).dtype.kind not in "iu" for part in result):
        raise Unusable("`quantise` must return integers. A float such as 3.0 is not one.")
    return found


def integer_labels(function: Function, cases: Sequence[Any]) -> list[float]:
    """Each case holds the weights, the bias and a row."""
    return [float(numbers_from(function, "predict_integer", (), *copy.deepcopy(c))) for c in cases]
