"""One class, run on both sides: the student's, and the reference from the student's start."""

import math

from autograder.suite import Mismatch, StudentError, close

import neurons_order
import neurons_probes as probes

from .strategies import LABELS, labelled

CLASSES = {"perceptron": "Perceptron", "adaline": "Adaline", "sgd": "AdalineSGD"}
NUDGE, SINGLE_NUDGE = 1e-9, 1e-6
SINGLE_OVERFLOWS = 1e36
"""Sums of such numbers may be too large for float32."""
THREE_ROWS = {"X": [[2.0, -1.0], [-2.0, 1.0], [1.0, 3.0]], "eta": 0.0625, "n_epochs": 3, "seed": 42}
OPPOSITES = [THREE_ROWS | {"y": labelled(y)} for y in ([1, -1, 1], [-1, 1, -1])]
SLOW_DESCENT = {"X": [[1.0, 0.0], [-1.0, 0.0], [1.0, 0.0]], "y": [1, -1, -1], "eta": 0.0078125}
"""Adaline's loss stays large here, and goes on falling."""
DEFAULTS = {"perceptron": (0.1, 10), "adaline": (0.05, 30), "sgd": (0.01, 15)}
"""Each class's `eta` and `n_epochs`."""


def same(got, expected, single=False):
    """Two lists of numbers agree to within a millionth of the largest expected one, or to within
    what rounding adds up to if they were worked out in `single` precision."""
    if close(got, expected, 5e-5, 1e-6) if single else close(got, expected):
        return True
    if not isinstance(got, list) or len(got) != len(expected) or math.isfinite(sum(got)):
        return False
    # Only a mistake's steps overflow.
    return not math.isfinite(sum(expected)) or (
        single and max(map(abs, expected)) > SINGLE_OVERFLOWS
    )


class Learner:
    def __init__(self, work):
        self.work, self.name = work, CLASSES[work.exercise]
        self.history = "errors_" if work.exercise == "perceptron" else "losses_"
        self.threshold = 0 if work.exercise == "perceptron" else sum(LABELS) / 2

    def run(self, probe, *arguments, **keywords):
        return self.work.run(probe, getattr(self.work, self.name), *arguments, **keywords)

    def run_reference(self, probe, *arguments, **observed):
        reference = self.work.reference.observing(**observed)
        return reference.run(probe, getattr(reference, self.name), *arguments)

    def is_single(self, part="weights"):
        return part in self.work.once("single", lambda: self.run(probes.single_precision))

    def same(self, got, expected, part="weights"):
        """Only a class that shows float32 in this part of its results gets the wider margin."""
        if same(got, expected):
            return True
        return same(got, expected, single=True) and self.is_single(part)

    def in_order(self, case):
        return {"shuffle": False} | case if self.work.exercise == "sgd" else case

    def start(self, case, method="fit"):
        key = (case["seed"], len(case["X"][0]), method)
        start = self.work.once(key, lambda: self.run(probes.start, *key))
        if not all(map(math.isfinite, start)):
            raise Mismatch("The starting weights are not finite numbers.")
        return start

    def fit(self, case):
        # Several tests read each fit. Keeping the case keeps its id from being used again.
        def find():
            return case, self.run(probes.fit, self.in_order(case), self.history)

        return self.work.once(id(case), find)[1]

    def expected_fit(self, case, **observed):
        case = self.in_order(case)
        return self.run_reference(
            probes.fit, case, self.history, start=self.start(case), **observed
        )

    def agrees(self, case, part, **observed):
        """Whether `part` of the fit is right, or the case is one that rounding could decide."""
        got, expected = self.fit(case)[part], self.expected_fit(case, **observed)
        return self.same(got, expected[part], part) or self._hangs_on_rounding(case, expected)

    def _hangs_on_rounding(self, case, expected):
        """Whether some z comes within rounding of 0: then nudging X changes the updates."""
        if self.work.exercise != "perceptron":
            return False
        start = self.start(case)
        is_random = len(set(start)) == len(start) and all(round(w, 6) != w for w in start[1:])
        if is_random and not (len(case["y"]) * case["n_epochs"] > 100 and self.is_single()):
            return False  # From a random start, only a long fit in float32 comes that close.
        numbers = (*start, case["eta"], *(x for row in case["X"] for x in row))
        if all((1024 * number).is_integer() for number in map(float, numbers)):
            return False  # The arithmetic is exact, in any order.
        single = self.is_single()
        size = SINGLE_NUDGE if single else NUDGE
        for nudge in (size, -size):
            X = [
                [x * (1 + nudge * math.sin(1 + 7 * i + 3 * j)) for j, x in enumerate(row)]
                for i, row in enumerate(case["X"])
            ]
            nudged = self.expected_fit(case | {"X": X})
            if not all(
                same(nudged[part], expected[part], single) for part in ("weights", "history")
            ):
                return True
        return False

    def stops_early(self, case):
        """Whether an Adaline rightly trains for fewer epochs here than it does on other data."""
        seen = self.fit(case)
        history = seen["history"]
        if self.work.exercise == "perceptron" or isinstance(history, str):
            return False
        if not 0 < len(history) < case["n_epochs"]:
            return False
        # It may stop before or after it records the last loss.
        cut = (self.expected_fit(case | {"n_epochs": len(history) + more}) for more in (0, 1))
        return any(self.same(seen["weights"], each["weights"]) for each in cut) and len(
            self.fit(case | SLOW_DESCENT)["history"]
        ) > len(history)

    def visits(self):
        return self.work.once("visits", lambda: neurons_order.Visits(self.run))

    def order_unknown(self, case):
        """Whether the class shuffles these rows unasked. The shuffle's line is charged for that."""
        if self.work.exercise != "sgd" or len(case["y"]) == 1:
            return False
        try:
            order = self.work.once("order", self.visits().unshuffled_order)
        except StudentError:
            return False
        reordered = order is not None and order != sorted(order)
        return reordered and order != sorted(order, reverse=True)

    def learns(self):
        def find():
            one, other = (self.fit(case)["weights"] for case in OPPOSITES)
            return one != other

        return self.work.once("learns", find)

    def require_learning(self):
        """A model that ignores its data would keep most promises for free."""
        if not self.learns():
            raise Mismatch("This could not be checked: `fit` learns nothing from the labels.")

    def stalls_for_another_reason(self):
        """Two mistakes keep a perceptron at zero on all valid data, though it would learn from
        another start. A z of NaN tells them apart: a test of y·z then treats both labels alike,
        and a one-sided correction does not."""

        def is_one_sided(fit):
            cases = (THREE_ROWS | {"X": [[math.nan, 1.0]], "y": [label]} for label in (1, -1))
            return [any(fit(case)["weights"]) for case in cases] == [True, False]

        try:
            if self.work.exercise != "perceptron" or self.learns():
                return False
            one, other = (self.run(probes.fit_off_zero, case) for case in OPPOSITES)
            return one == other or is_one_sided(self.fit) != is_one_sided(self.expected_fit)
        except StudentError:
            return not self.learns()
