"""`net_input` and `predict`, on weights that the grader sets, so that `fit` plays no part."""

from hypothesis import given, settings

from autograder.suite import Mismatch, StudentError, Table, part_of, points, show, show_apart

import neurons_probes as probes

from .learner import Learner, same
from .strategies import rare_rows, weights_and_rows


def compare(work, method, case):
    learner, weights, X = Learner(work), [case["b_"], *case["w_"]], case["X"]
    expected = learner.run_reference(probes.outputs, method, weights, X)

    def attempt(by_row=False, z=None):
        """None if the answer is right, or else the error to raise."""
        errors = []
        for fitted in (False, True):
            try:
                got = learner.run(probes.outputs, method, weights, X, fitted, by_row, z)
            except StudentError as error:
                errors.append(error)
                continue
            if agree(learner, fitted, got, expected):
                return None
            message = f"`{method}` does not give the expected values."
            errors.insert(
                0, Mismatch(message, lambda got=got: [differing_rows(case, got, expected)])
            )
            if not needs_a_fit(learner):
                break
        return errors[0]

    if not (error := attempt()):
        return
    if method == "predict":
        # A fault in `net_input` is charged on its own line.
        z = learner.run_reference(probes.outputs, "net_input", weights, X)
        if has_wrong_z(learner, weights, X, z) and not attempt(z=z):
            return
        if isinstance(error, StudentError) and not attempt(by_row=True):
            if len(X) > 1:
                work.blame("single-row-predict", f"Given {len(X)} rows at once: {error}")
            return
    raise error


def agree(learner, fitted, got, expected):
    def z(x):
        return learner.run(probes.outputs, "net_input", [0.0, 1.0, 0.0], [[x, 0.0]], fitted)

    return same(got, expected) or (same(got, expected, single=True) and probes.reads_float32(z))


def has_wrong_z(learner, weights, X, z):
    try:
        return not same(learner.run(probes.outputs, "net_input", weights, X), z)
    except StudentError:
        return True


def needs_a_fit(learner):
    """Whether `net_input` is wrong until the weights are kept in the class's own containers."""
    return has_wrong_z(learner, [0.5, 1.0, -2.0], [[3.0, 1.0]], [1.5])


def differing_rows(case, got, expected):
    b, w = case["b_"], case["w_"]
    beyond_rounding = not same(got, expected, single=True)
    rows = [
        [show(x), show(b + sum(wj * xj for wj, xj in zip(w, x, strict=True))), *show_apart(a, e)]
        for x, a, e in zip(case["X"], got, expected, strict=True)
        if not same([a], [e], single=beyond_rounding)
    ]
    distinct = [row for number, row in enumerate(rows) if row not in rows[:number]]
    return Table("The rows that differ", ["x", "z", "yours", "expected"], distinct[:4])


@points(perceptron=1, adaline=1, sgd=0.5)
@settings(max_examples=8)
@given(case=weights_and_rows(ties=False))
def test_net_input(work, case):
    """`net_input` gives z = X·w + b for every row"""
    compare(work, "net_input", case)


@part_of(test_net_input)
@given(case=rare_rows)
def test_net_input_on_rare_shapes(work, case):
    compare(work, "net_input", case)


@part_of(test_net_input)
def test_the_bias_is_kept_apart(work):
    if (place := Learner(work).run(probes.bias_place)) is not None:
        weights = "w_[1:]" if place == 0 else "w_[:-1]"
        advice = f"Write `self.b_` for `self.w_[{place}]`, and `self.w_` for `self.{weights}`."
        work.blame("bias-in-weights", f"`net_input` takes the bias from `w_[{place}]`. {advice}")


@points(perceptron=1, adaline=1, sgd=0.5, stage="predict")
@settings(max_examples=8)
@given(case=weights_and_rows(ties=False))
def test_predict(work, case):
    """`predict` gives +1 above the threshold and -1 below it"""
    compare(work, "predict", case)


@part_of(test_predict)
@given(case=rare_rows)
def test_predict_on_rare_shapes(work, case):
    compare(work, "predict", case)


@points(perceptron=0.5, adaline=0.5, sgd=0.5, stage="predict")
@settings(max_examples=6)
@given(case=weights_and_rows(ties=True))
def test_tie(work, case):
    """A row with z exactly 0 counts as +1"""
    compare(work, "predict", case)
