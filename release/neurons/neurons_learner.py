"""The self-checks' view of one of your classes: small runs, and words to describe them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import neurons_probes as probes
from neurons_probes import LABEL_NAMES, LABELS, Case, Weights, labelled
from selfcheck import Failed, Work, allow_float32, close, show

Vector = NDArray[np.float64]

SEED = 7
LOW, HIGH = (LABEL_NAMES[label] for label in LABELS)
ZERO_ONE = 0 in LABELS
_CLASSES = {"perceptron": "Perceptron", "adaline": "Adaline", "sgd": "AdalineSGD"}
_RAISES, _WRONG, _RIGHT = range(3)

# Weights [b, w1, w2], three rows, and what each method gives for them.
SAMPLE_WEIGHTS, SAMPLE_ROWS = [-1.0, 2.0, -1.0], [[3, 1], [0, 2], [1, 0.5]]
SAMPLE_OUTPUTS: dict[str, list[float]] = {"net_input": [4, -3, 0.5], "predict": [1, -1, 1]}
if ZERO_ONE:  # No row may lie on Adaline's threshold.
    SAMPLE_ROWS[2] = [1, 0.25]
    SAMPLE_OUTPUTS = {"net_input": [4, -3, 0.75], "predict": [1, 0, 1]}


def describe(case: Case) -> str:
    shape = np.shape(case["X"])
    data = f"X = {show(case['X'])}, y = {show(labelled(case['y']))}"
    settings = [f"{name}={case[name]}" for name in ("eta", "n_epochs", "shuffle") if name in case]
    return ", ".join([data if np.prod(shape) <= 20 else f"X of shape {shape}", *settings])


def expect_on(case: Case, what: str, expected: Any, got: Any, hint: str = "") -> None:
    if not close(expected, got):
        sentence = f"Expected {what} to be {show(expected)}, not {show(got)}."
        raise Failed(f"With {describe(case)}:\n{sentence}", hint)


class Learner:
    def __init__(self, work: Work) -> None:
        self.exercise, self.accepted = work.exercise, work.accepted
        self.cls = work[_CLASSES[work.exercise]]
        self.history_name = "errors_" if work.exercise == "perceptron" else "losses_"
        self.threshold = 0.5 if ZERO_ONE and work.exercise != "perceptron" else 0.0

    @cached_property
    def is_single(self) -> bool:
        return bool(probes.single_precision(self.cls))

    def run(self, probe: Callable[..., Any], *arguments: Any) -> Any:
        if probe is not probes.outputs and self.is_single:
            allow_float32()
        try:
            return probe(self.cls, *arguments)
        except probes.Unusable as problem:
            raise Failed(str(problem)) from None

    def case(
        self, X: Any, y: Any, eta: float = 0.25, n_epochs: int = 1, shuffle: bool = False
    ) -> Case:
        case = {"X": X, "y": y, "eta": eta, "n_epochs": n_epochs, "seed": SEED}
        return case | {"shuffle": shuffle} if self.exercise == "sgd" else case

    def fit(self, case: Case) -> dict[str, Any]:
        try:
            return dict(self.run(probes.fit, case, self.history_name))
        except Exception as error:
            error.add_note(f"The call was `fit`, with {describe(case)}.")
            raise

    def weights(self, case: Case) -> Vector:
        """[b, w1, w2, ...] after a fit."""
        return np.array(self.fit(case)["weights"])

    def history(self, case: Case) -> list[float]:
        history = self.fit(case)["history"]
        if isinstance(history, str):
            raise Failed(history)
        return list(history)

    def in_steps(self, case: Case, *steps: tuple[str, Case]) -> Vector:
        """The weights after calling each (method, data) on one model."""
        return np.array(self.run(probes.train_in_steps, case, list(steps))[-1]["weights"])

    def start(self, d: int, seed: int = SEED) -> Vector:
        return np.array(self.run(probes.start, seed, d))

    def moves(self, case: Case) -> Vector:
        """How far a fit takes [b, w1, w2, ...] from their start."""
        moves = self.weights(case) - self.start(len(case["X"][0]))
        if self.is_single:  # Large steps that cancel leave their rounding behind.
            moves[abs(moves) < 1e-6 * case["eta"] * np.abs(case["X"]).max()] = 0
        return moves

    def from_zero(self, case: Case, method: str = "fit") -> Vector:
        """Where an Adaline would end from a zero start: other labels cancel its real start."""
        y = np.array(case["y"])
        other, times = (case | {"y": 0 * y}, 1) if ZERO_ONE else (case | {"y": -y}, 2)
        if method == "fit":
            return (self.weights(case) - self.weights(other)) / times
        return (self.in_steps(case, (method, case)) - self.in_steps(case, (method, other))) / times

    def outputs(self, method: str, weights: Weights, X: Any, by_row: bool = False) -> list[float]:
        """What `net_input` or `predict` gives for these weights."""
        # A right class may answer only after a fit.
        unfitted = self._merit(method, fitted=False)
        fitted = unfitted < _RIGHT and self._merit(method, fitted=True) > unfitted
        return list(self.run(probes.outputs, method, weights, X, fitted, by_row))

    def _merit(self, method: str, fitted: bool) -> int:
        try:
            got = probes.outputs(self.cls, method, SAMPLE_WEIGHTS, SAMPLE_ROWS, fitted)
        except Exception:  # The check itself will report it.
            return _RAISES
        return _RIGHT if close(SAMPLE_OUTPUTS[method], got) else _WRONG
