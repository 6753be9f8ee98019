"""The self-checks of the `limits` assignment, in the order in which they are reported."""

from itertools import product
from typing import Any

import numpy as np

import limits_probes as probes
from limits_lab import iris
from limits_xor import CORNERS, XOR, features_problem, network_problem, run_network, separates_xor
from selfcheck import Failed, Work, hint_for, self_check, show

# As many lines as a search of many thousands of boundaries, or an iterative method, may need.
SEARCH_LINES = 20_000_000

ROWS, LABELS = [[2, 2], [-2, 0]], [1, -1]
XNOR = [-label for label in XOR]
TRAIN, TEST = [[1, 10], [3, 30]], [[5, 0], [2, 25]]


def call(work: Work, name: str, *arguments: Any) -> Any:
    return getattr(probes, name)(work[name], *arguments)


def expect(
    what: str, got: probes.Numbers, *right: Any, hint: str = "", within: float = 1e-4
) -> None:
    """Fail unless `got` is one of the `right` values. The first is the handout's."""
    if not isinstance(got, str):
        for value in right:
            margin = within * np.nan_to_num(np.abs(value), posinf=0).max()
            if got.shape == np.shape(value) and np.allclose(got, value, 0, margin + 1e-9):
                return
    shown = got if isinstance(got, str) else show(got)
    raise Failed(f"Expected {what} to be {show(right[0])}, not {shown}.", hint)


def if_accepted(work: Work, convention: str, value: Any) -> list[Any]:
    return [value] if convention in work.accepted else []


@self_check("bound")
def radius_by_hand(work: Work) -> None:
    """`radius` gives the length of the longest extended row."""
    hint = "The longest extended row is (1, 2, 2)."
    expect(f"the radius of {ROWS}", call(work, "radius", ROWS), 3, hint=hint)
    for rows, right in (([[1, -1, 1], [-4, 4, -4], [0, 6, 0], [5, 0, 1]], 7), ([[-0.75]], 1.25)):
        expect(f"the radius of {rows}", call(work, "radius", rows), right)


@self_check("bound")
def margin_by_hand(work: Work) -> None:
    """`margin` gives the handout's example."""
    got = call(work, "margin", ROWS, LABELS, [2, 1], 2)
    hint = "The rows have y·z = 8 and 2, and (b, w) = (2, 2, 1) has length 3."
    expect("the margin", got, 2 / 3, hint=hint)


@self_check("bound", needs=[margin_by_hand])
def margin_on_other_data(work: Work) -> None:
    """`margin` is right for other rows and boundaries."""
    for X, y, w, b, right in [
        ([[3], [-4], [5]], [-1, 1, -1], [-4], -3, 2.6),
        ([[1, 0, 0.5], [0, 2, -1], [3, -1, 2], [-1, 0, 0]], [1, -1, 1, -1], [4, -2, 2], -1, 0.8),
        ([[2, 1]], [1], [3, 4], 0, 2),
    ]:
        what = f"the margin for X = {X}, y = {y}, w = {w} and b = {b}"
        expect(what, call(work, "margin", X, y, w, b), right)


@self_check("bound", needs=[margin_by_hand])
def margin_is_signed(work: Work) -> None:
    """A row on the wrong side makes the margin negative."""
    got = call(work, "margin", ROWS, [1, 1], [2, 1], 2)
    expect("the example's margin with both labels +1", got, -2 / 3, hint="Now y·z = 8 and -2.")


@self_check("bound")
def bound_by_hand(work: Work) -> None:
    """`mistake_bound` gives (R/γ)²."""
    for R, gamma, right in ((3, 0.5, 36), (9, 2, 20.25), (1, 2**-12, 2**24)):
        got, whole = call(work, "mistake_bound", R, gamma), int(right)
        accepted = if_accepted(work, "whole-bound", whole)
        expect(f"`mistake_bound({R}, {gamma})`", got, right, *accepted)


@self_check("bound")
def no_bound(work: Work) -> None:
    """Without a positive margin, the bound is infinite."""
    for gamma in (-0.5, 0):
        got = call(work, "mistake_bound", 3, gamma)
        expect(f"`mistake_bound(3, {gamma})`", got, np.inf)


def scaled(work: Work, train: Any, test: Any) -> Any:
    pair = call(work, "standardise", train, test)
    if isinstance(pair, str):
        raise Failed(f"`standardise` should return a pair of tables, not {pair}.")
    return pair


def in_either_deviation(work: Work, table: Any, n: int = 2) -> list[Any]:
    """With n training rows, dividing by n - 1 makes every scaled value a little smaller."""
    smaller = np.multiply(table, np.sqrt(1 - 1 / n))
    return [table, *if_accepted(work, "sample-deviation", smaller)]


@self_check("scaling")
def training_rows(work: Work) -> None:
    """The training rows of the handout's example are standardised."""
    right = in_either_deviation(work, [[-1, -1], [1, 1]])
    hint = "The columns have the means 2 and 20, and the standard deviations 1 and 10."
    expect(f"{TRAIN}, scaled,", scaled(work, TRAIN, TEST)[0], *right, hint=hint)


@self_check("scaling", needs=[training_rows])
def held_out_rows(work: Work) -> None:
    """The test rows are scaled by the training rows' numbers."""
    right = in_either_deviation(work, [[3, -2], [0, 0.5]])
    hint = "Use the means 2 and 20, and the standard deviations 1 and 10, again."
    expect(f"{TEST}, scaled,", scaled(work, TRAIN, TEST)[1], *right, hint=hint)


@self_check("scaling", needs=[training_rows, held_out_rows])
def other_tables(work: Work) -> None:
    """Tables of other sizes and units are standardised."""
    train = [[0, 0.0001, -5], [0, 0.0003, -5], [0, 0.0004, -5], [0, 0.0005, -5], [5, 0.0007, 0]]
    right = [
        [-0.5, -1.5, -0.5],
        [-0.5, -0.5, -0.5],
        [-0.5, 0, -0.5],
        [-0.5, 0.5, -0.5],
        [2, 1.5, 2],
    ]
    test = [[2, 0.0002, -12]]
    got = scaled(work, train, test)
    expect(f"{train}, scaled,", got[0], *in_either_deviation(work, right, 5))
    expect(f"then {test}, scaled,", got[1], *in_either_deviation(work, [[0.5, -1, -4]], 5))


@self_check("scaling", needs=[training_rows, held_out_rows])
def constant_column(work: Work) -> None:
    """A constant column is only shifted."""
    train, test = scaled(work, [[7], [7]], [[9], [7]])
    hint = "Its standard deviation is 0. Subtract its mean, and divide by 1."
    expect("the training column [[7], [7]], scaled,", train, [[0], [0]], hint=hint)
    zeroed = if_accepted(work, "constant-column-zeroed", [[0], [0]])
    expect("its test column [[9], [7]], scaled,", test, [[2], [0]], *zeroed, hint=hint)
    mixed = [[7, 1], [7, 3]]
    right = in_either_deviation(work, [[0, -1], [0, 1]])
    expect(f"{mixed}, scaled,", scaled(work, mixed, mixed)[0], *right)


@self_check("scaling", needs=[training_rows])
def nothing_leaks(work: Work) -> None:
    """Whatever the test rows are, the scaled training rows stay the same."""
    first = scaled(work, TRAIN, TEST)[0]
    for row in ([0, 0], [-9, 4]) if not isinstance(first, str) else ():
        what = f"the scaled training rows, after adding the test row {row},"
        second = scaled(work, TRAIN, [*TEST, row])[0]
        expect(what, second, first, hint="Measure nothing on the test rows.")


@self_check("scaling")
def inputs_kept(work: Work) -> None:
    """The caller's tables are unchanged."""
    if not probes.keeps_inputs(work["standardise"], TRAIN, TEST):
        raise Failed("`standardise` changed a table that it was given.", "Work on copies.")


@self_check("scaling")
def by_hand(work: Work) -> None:
    """No ready-made scaler is called."""
    if probes.calls_a_scaler(work["standardise"], TRAIN, TEST):
        raise Failed("`standardise` calls scikit-learn or SciPy.", "Use NumPy alone.")


@self_check("stability")
def curvature_by_hand(work: Work) -> None:
    """`curvature` gives the handout's example."""
    last = if_accepted(work, "bias-last", [[17, 3], [3, 1]])
    hint = "The extended rows are (1, 1), (1, 1) and (1, 7), and n is 3."
    got = call(work, "curvature", [[1], [1], [7]])
    expect("H for the rows 1, 1 and 7", got, [[1, 3], [3, 17]], *last, hint=hint)
    rows, right = [[1, 3], [-3, 1]], [[1, -1, 2], [-1, 5, 0], [2, 0, 5]]
    last = if_accepted(work, "bias-last", [[5, 0, -1], [0, 5, 2], [-1, 2, 1]])
    expect(f"H for the rows {rows}", call(work, "curvature", rows), right, *last)


@self_check("stability", needs=[curvature_by_hand], max_lines=SEARCH_LINES)
def rate_by_hand(work: Work) -> None:
    """`largest_stable_rate` gives the handout's example."""
    got, hint = (
        call(work, "largest_stable_rate", [[1], [1], [7]]),
        "The eigenvalues are 0.46, 17.54.",
    )
    expect("the rate for the rows 1, 1 and 7", got, 0.113999, hint=hint, within=2e-3)
    for rows, right in (([[0.9], [-0.9]], 2), ([[2, -2], [-2, 2]], 0.25)):
        got = call(work, "largest_stable_rate", rows)
        expect(f"the rate for the rows {rows}", got, right, within=2e-3)


@self_check("stability", needs=[curvature_by_hand, rate_by_hand], max_lines=SEARCH_LINES)
def rate_on_iris(work: Work) -> None:
    """The limit for setosa and versicolor in centimetres is 0.04939."""
    got = call(work, "largest_stable_rate", iris().X)
    expect("the rate", got, 0.04939, within=2e-3)


@self_check("xor_line", max_lines=SEARCH_LINES)
def separable_corners(work: Work) -> None:
    """Where a line separates the corners, the best accuracy is 1."""
    for labels in map(list, product((-1, 1), repeat=4)):
        if labels not in (XOR, XNOR):
            got = call(work, "best_accuracy", CORNERS, labels)
            hint = hint_for(got, (4, "That is a count."), (100, "That is a percentage."))
            expect(f"the best accuracy for {CORNERS} with the labels {labels}", got, 1, hint=hint)


@self_check("xor_line", max_lines=SEARCH_LINES)
def xor_corners(work: Work) -> None:
    """On XOR and on its opposite, it is 0.75."""
    for labels in (XOR, XNOR):
        got = call(work, "best_accuracy", CORNERS, labels)
        expect(f"the best accuracy for {CORNERS} with the labels {labels}", got, 0.75)


@self_check("xor_line", needs=[separable_corners, xor_corners], max_lines=SEARCH_LINES)
def repeated_corner(work: Work) -> None:
    """Corners may be repeated, missing or in another order."""
    for rows, labels, right in [
        ([*CORNERS, [1, 1]], [*XOR, -1], 0.8),
        ([[1, 1], [0, 0], [1, 0], [0, 1]], [1, 1, -1, -1], 0.75),
        ([[1, 0], [0, 0], [1, 0], [1, 0], [1, 1]], [1, -1, 1, -1, -1], 0.8),
        ([[0, 1]], [-1], 1),
    ]:
        got = call(work, "best_accuracy", rows, labels)
        expect(f"the best accuracy for {rows} with the labels {labels}", got, right)


def features(work: Work, rows: Any) -> Any:
    found = call(work, "xor_features", rows)
    if problem := features_problem(found, len(rows)):
        raise Failed(problem)
    return found


@self_check("xor_map")
def separable_features(work: Work) -> None:
    """A boundary separates XOR in your features."""
    table = features(work, CORNERS)
    if not separates_xor(table):
        problem = f"No boundary separates the labels {XOR} at the points {show(table)}."
        raise Failed(problem, "You need a feature in which the two inputs act together.")


@self_check("xor_map", needs=[separable_features])
def row_by_row(work: Work) -> None:
    """A row's features depend on that row alone."""
    table = features(work, CORNERS)
    hint = "Each corner must get the same features as it does among all four."
    for chosen in ([3, 1, 1], [2], [3, 2, 1, 0, 3]):
        rows = [CORNERS[index] for index in chosen]
        expect(f"the features of {rows}", features(work, rows), table[chosen], hint=hint)


@self_check("xor_net")
def network_gives_xor(work: Work) -> None:
    """The network labels all four corners correctly."""
    network = call(work, "xor_network")
    if problem := network_problem(network):
        raise Failed(problem)
    for corner, label in zip(CORNERS, XOR, strict=True):
        fired, got = run_network(network[0], network[1], corner)
        if got != label:
            raise Failed(
                f"At {corner} the hidden units give {fired} and the output is {got}, not {label}."
            )
