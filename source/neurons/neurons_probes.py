"""Runs one of your classes and reports what it did, as plain numbers.

The self-checks and the grader both watch your code through these functions. Nothing here knows
what the right numbers are, and you need not read it to do the assignment.

A *case* is a dict with the data, `X` and `y`, and the constructor's arguments. *Weights* are one
list with the bias first: [b, w1, w2, ...]. A case may give its two classes as -1 and +1: your code
always gets them as the handout's `LABELS`.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

Case = dict[str, Any]
Weights = list[float]

LABELS = (-1, 1)
LABEL_NAMES = {-1: "-1", 0: "0", 1: "+1" if -1 in LABELS else "1"}
VANISHING_ETA = 1e-200
_CONTRACT = ("eta", "n_epochs", "seed", "shuffle", "w_", "b_", "errors_", "losses_")
_last_history: WeakKeyDictionary[type, list[float]] = WeakKeyDictionary()


class Unusable(Exception):
    """The model gave something that cannot be read as the numbers that were asked for."""


def labelled(y: Any) -> np.ndarray[Any, Any]:
    return np.array(np.where(np.greater(y, 0), LABELS[1], LABELS[0]))


def numbers(value: Any, what: str, count: int | None = None) -> list[float]:
    """`value` as a flat list of floats, whether it is a number, a list or an array."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise Unusable(f"{what} should be numbers, but its entries differ in shape.") from None
    if array.dtype.kind not in "iuf" and not _all_real(array):
        raise Unusable(f"{what} should be numbers, not {repr(value)[:60]}.")
    if count is not None and array.size != count:
        raise Unusable(f"{what} should hold {count} number(s) here, but holds {array.size}.")
    return list(array.astype(float).ravel().tolist())


def _all_real(array: np.ndarray[Any, Any]) -> bool:
    return array.dtype.kind == "O" and all(hasattr(item, "__float__") for item in array.flat)


def _attribute(model: Any, name: str, count: int | None = None) -> list[float]:
    if not hasattr(model, name):
        own = [each for each in getattr(model, "__dict__", ()) if each not in _CONTRACT]
        advice = f" If it is your {_listed(own[:6], 'or')}, rename that." if own else ""
        raise Unusable(f"After training, the model has no `{name}`.{advice}")
    return numbers(getattr(model, name), f"`{name}`", count)


def _listed(names: list[str], word: str) -> str:
    return f" {word} ".join(f"`{name}`" for name in names)


def bias_place(cls: type) -> int | None:
    """0 or -1 if `net_input` takes the bias from that entry of `w_`, as some books do."""

    def gives(z: float) -> bool:
        model = cls()
        model.w_ = np.array([0.375, 2.0, 0.625])
        return numbers(model.net_input(np.array([[3.0, 5.0]])), "") == [z]

    return 0 if _holds(lambda: gives(9.5)) else -1 if _holds(lambda: gives(11.75)) else None


def weights_of(model: Any, d: int) -> Weights:
    w = _attribute(model, "w_")
    if len(w) == d + 1 and (place := bias_place(type(model))) is not None:
        return [w.pop(place), *w]
    return _attribute(model, "b_", 1) + (w if len(w) == d else _attribute(model, "w_", d))


def build(cls: type, case: Case) -> Any:
    arguments = {name: value for name, value in case.items() if name not in ("X", "y")}
    try:
        return cls(**arguments)
    except TypeError as error:
        if "unexpected keyword" not in str(error) or error.__traceback__.tb_next:  # type: ignore[union-attr]
            raise
    taken = list(inspect.signature(cls).parameters)
    missing = _listed([name for name in arguments if name not in taken], "and")
    own = [name for name in taken if name not in _CONTRACT]
    advice = f" Yours takes {_listed(own, 'and')}: rename what you need of that." if own else ""
    raise Unusable(f"`__init__` must take {missing}, as the one that you were given does.{advice}")


def _train(model: Any, method: str, case: Case, history: str | None = None) -> dict[str, Any]:
    X, y = np.array(case["X"], dtype=float), labelled(case["y"])
    d, before = X.shape[1], (X.shape, X.tobytes(), y.shape, y.tobytes())
    returned = getattr(model, method)(X, y)
    for name in ("errors_", "losses_"):
        if isinstance(getattr(model, name, None), list):
            _last_history[type(model)] = getattr(model, name)
    seen = {
        "weights": weights_of(model, d),
        "returned_self": returned is model,
        "inputs_kept": before == (X.shape, X.tobytes(), y.shape, y.tobytes()),
    }
    if history:
        try:
            seen["history"] = _attribute(model, history)
        except Unusable as problem:
            seen["history"] = str(problem)
    return seen


def fit(cls: type, case: Case, history: str) -> dict[str, Any]:
    """Fit a new model. `history` in the result is a list, or a sentence on why there is none."""
    model, shared = build(cls, case), _last_history.get(cls)
    earlier = len(shared) if shared else 0
    seen = _train(model, "fit", case, history)
    # A list that all models add to is a fault of its own, which `refit` shows.
    added_to = (
        shared and getattr(model, history, None) is shared and isinstance(seen["history"], list)
    )
    if added_to and len(seen["history"]) > max(earlier, case["n_epochs"]):
        seen["history"] = seen["history"][earlier:]
    return seen


def refit(cls: type, case: Case, other: Case, history: str) -> list[dict[str, Any]]:
    """Fit `case` on a new model, on a second new model, and on the first after it saw `other`."""
    first, second = build(cls, case), build(cls, case)
    seen = [_train(first, "fit", case, history), _train(second, "fit", case, history)]
    _train(first, "fit", other)
    return [*seen, _train(first, "fit", case, history)]


def train_in_steps(
    cls: type, case: Case, steps: list[tuple[str, Case]], weights: Weights | None = None
) -> list[dict[str, Any]]:
    """Call `fit` or `partial_fit` on one model for each (method, data) in `steps`."""
    model = build(cls, case)
    if weights is not None:
        model.b_, model.w_ = weights[0], np.array(weights[1:])
    return [_train(model, method, data) for method, data in steps]


class _NoEpochs(int):
    """Zero for `range`, yet it gets past a test such as `n_epochs < 1`."""

    def __lt__(self, other: int) -> bool:
        return other > 1

    def __le__(self, other: int) -> bool:
        return other >= 1

    def __gt__(self, other: int) -> bool:
        return other < 1

    def __ge__(self, other: int) -> bool:
        return other <= 1


def _two_rows(d: int) -> Case:
    return {"X": [[1.0] * d, [-1.0] * d], "y": [1, -1]}


def _before_any_step(cls: type, arguments: Case, d: int, method: str) -> Weights:
    def after(data: Case) -> Weights:
        return list(_train(build(cls, arguments), method, data)["weights"])

    weights = after(_two_rows(d))
    if arguments["n_epochs"] != 1 or np.allclose(weights, after(_two_rows(d) | {"y": [-1, 1]})):
        return weights
    # The steps ignore eta. A row of zeros moves only the bias: for one label, or to either side.
    (up, *w), (down, *_) = (after({"X": [[0.0] * d], "y": [label]}) for label in (1, -1))
    return [0.0 if up == -down else min(up, down, key=abs), *w]


def start(cls: type, seed: int, d: int, method: str = "fit") -> Weights:
    """The weights that training starts from. A right class may refuse some of these attempts."""
    attempts = [(0, VANISHING_ETA), (_NoEpochs(), VANISHING_ETA), (1, VANISHING_ETA), (0, 0.1)]
    failures = []
    for n_epochs, eta in attempts:
        try:
            weights = _before_any_step(
                cls, {"eta": eta, "n_epochs": n_epochs, "seed": seed}, d, method
            )
        except MemoryError:
            raise
        except Exception as failure:
            failures.append(failure)
        else:
            return [0.0 if abs(weight) < 1e-150 else weight for weight in weights]
    raise failures[2]


def outputs(
    cls: type,
    method: str,
    weights: Weights,
    X: Any,
    fitted: bool = False,
    by_row: bool = False,
    z: Any = None,
) -> list[float]:
    """What `net_input` or `predict` gives once `b_` and `w_` have been set to `weights`.

    Some right classes answer only after a fit, or keep their weights in lists: try `fitted` next.
    With `z`, a number for each row, `net_input` is made to answer those.
    """
    model, X = cls(), np.array(X, dtype=float)
    if (place := bias_place(cls)) is not None:
        model.w_ = np.roll(np.array(weights, dtype=float), place)
    elif fitted:
        _train(model, "fit", _two_rows(X.shape[1]))
        _replace_weights(model, weights)
    else:
        model.w_, model.b_ = np.array(weights[1:], dtype=float), float(weights[0])
    if z is not None:
        given = dict(zip(map(tuple, X), z, strict=True))
        model.net_input = lambda X: np.apply_along_axis(lambda x: given[tuple(x)], -1, X)
    call, what = getattr(model, method), f"The result of `{method}`"
    if by_row:
        return [_one_row(call, row, what) for row in X]
    result = call(X)
    values = numbers(result, what, len(X))
    if np.ndim(result) == 0:
        raise Unusable(f"{what} should be an array or a list, even for one row.")
    return values


def fit_then_predict(cls: type, case: Case, X: Any) -> tuple[Weights, list[float]]:
    model = build(cls, case)
    weights = _train(model, "fit", case)["weights"]
    return weights, numbers(model.predict(np.array(X, dtype=float)), "The result of `predict`")


def default_fit(cls: type, X: Any, y: Any, seed: int) -> dict[str, list[float]]:
    """The "weights" and the "labels" of X after a fit, each if it can be read."""
    seen: dict[str, list[float]] = {}
    model = build(cls, {"seed": seed})
    model.fit(np.array(X, dtype=float), np.array(y, dtype=int))

    def read(part: str, find: Callable[[], list[float]]) -> None:
        _holds(lambda: bool(seen.setdefault(part, find())))

    read("weights", lambda: weights_of(model, len(X[0])))
    read("labels", lambda: numbers(model.predict(np.array(X, dtype=float)), "", len(X)))
    return seen


def fit_off_zero(cls: type, case: Case) -> Weights:
    """The weights after a fit in which a start of zeros is swapped for small numbers."""
    zeros, small = np.zeros, -(2.0**-10)

    def set_attribute(model: Any, name: str, value: Any) -> None:
        if name in ("w_", "b_") and not np.any(value):
            value = _like(value, [small] * np.size(value))
        cls.__setattr__(model, name, value)  # type: ignore[call-arg]

    def nearly_zeros(*shape: Any, **options: Any) -> Any:
        array = zeros(*shape, **options)
        return array + small if array.dtype.kind == "f" else array

    vars(np)["zeros"] = nearly_zeros
    try:
        model = build(type(cls.__name__, (cls,), {"__setattr__": set_attribute}), case)
        return list(_train(model, "fit", case)["weights"])
    finally:
        vars(np)["zeros"] = zeros


def _is_float32(number: float) -> bool:
    """Whether it ends where a float32 does. A round number, such as 0.5, shows nothing."""
    if not 1e-4 < abs(number) < 1e4:
        return False
    return float(np.float32(number)) == number != float(np.float16(number))


def reads_float32(result_for: Callable[[float], Any]) -> bool:
    """Whether a result follows the last bit that its input has as a float32, and no later one."""
    plain, finer, last_bit = (result_for(2.0**20 + extra) for extra in (0, 2**-5, 2**-3))
    return bool(plain == finer != last_bit)


def single_precision(cls: type) -> list[str]:
    """Which results of `fit`, of "weights" and "history", carry the rounding of float32."""
    X = [[0.7, -1.3], [-0.9, 1.1], [0.3, 1.9]]

    def after_one_row(x: float) -> list[Weights]:
        cases = ({"X": [[x, 1.0]], "y": [label]} for label in (1, -1))
        return [_train(cls(eta=0.25, n_epochs=1), "fit", each)["weights"] for each in cases]

    @cache
    def fitted(sign: int) -> Any:
        model = cls(eta=0.07, n_epochs=2)
        _train(model, "fit", {"X": X, "y": [sign, -sign, sign]})
        return model

    def shows(read: Callable[[Any], Any]) -> bool:
        found = (numbers(read(fitted(sign)), "") for sign in (1, -1))
        return _holds(lambda: any(_is_float32(number) for each in found for number in each))

    if (
        shows(lambda model: weights_of(model, 2))
        or shows(lambda model: model.net_input(np.array(X)))
        or _holds(lambda: reads_float32(after_one_row))
    ):
        return ["weights", "history"]
    return ["history"] if shows(lambda model: model.losses_) else []


def _holds(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except MemoryError:
        raise
    except Exception:  # Other checks report failures.
        return False


def _one_row(call: Callable[[Any], Any], row: Any, what: str) -> float:
    try:
        return numbers(call(row), what, 1)[0]
    except (TypeError, ValueError, IndexError):
        return numbers(call(row[None]), what, 1)[0]


def _replace_weights(model: Any, weights: Weights) -> None:
    old = weights_of(model, len(weights) - 1)
    try:
        model.w_, model.b_ = _like(model.w_, weights[1:]), _like(model.b_, weights[:1])
    except AttributeError:  # Read-only properties: write to whatever they show.
        layouts = [(old, weights), (old[1:] + old[:1], weights[1:] + weights[:1])]
        layouts += [(old[1:], weights[1:]), (old[:1], weights[:1])]
        for name, value in list(vars(model).items()):
            if isinstance(value, float | list | tuple | np.ndarray):
                held = list(np.ravel(np.array(value, dtype=object)))
                for new in [new for shown, new in layouts if shown == held][:1]:
                    setattr(model, name, _like(value, new))


def _like(old: Any, values: list[float]) -> Any:
    array = np.reshape(np.array(values, dtype=float), np.shape(old))
    return array if isinstance(old, np.ndarray) else array.tolist()


def borrowed_estimator(cls: type) -> str | None:
    """The name of a scikit-learn estimator that gets trained when this class is, if any."""
    trained = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_name in ("fit", "partial_fit"):
            model = frame.f_locals.get("self")
            from_library = str(frame.f_globals.get("__name__")).startswith("sklearn.")
            if from_library and hasattr(model, "predict"):
                trained.append(type(model).__name__)

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        for method in ("fit", "partial_fit"):
            try:
                _train(cls(n_epochs=1), method, _two_rows(2))
            except MemoryError:
                raise
            except Exception:  # Other checks report failures; this one only watches the calls.
                continue
    finally:
        sys.setprofile(previous)
    return trained[0] if trained else None
