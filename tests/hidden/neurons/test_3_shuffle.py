"""Shuffled SGD, with any generator. `neurons_order` reads the order of the rows off the weights."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings

from autograder.suite import Mismatch, Table, part_of, points, show

from neurons_order import ROWS, WIDTH

from . import evidence
from .learner import THREE_ROWS, Learner, same
from .strategies import case_of, noisy, shuffled_data
from .test_2_fit import test_history as history_line

IN_ORDER = list(range(ROWS))
EPOCHS_BY_SEED = {42: (1, 2, 3, 13), 0: (1, 2)}
MANY_ROWS = 22 * ROWS + 3


def counts_are_right(work, visits, n_epochs, n=ROWS):
    """A visit with the label of a row from the other class counts -1."""
    counts = visits.counts(n_epochs, 42, n)
    expected = [n_epochs * len(range(row, n, ROWS)) for row in IN_ORDER]
    if counts == expected:
        return True
    fit = f"In a shuffled fit of {n} rows with `n_epochs={n_epochs}`,"
    lost = [want - count for count, want in zip(counts, expected, strict=True)]
    if sum(lost) == 0 and min(counts) >= 0 and max(expected) <= 3:
        row = counts.index(max(counts))
        work.blame("rows-repeated", f"{fit} row {row} was visited {counts[row]} times.")
    elif min(counts) < 0 < max(counts) and all(gap >= 0 and gap % 2 == 0 for gap in lost):
        row = counts.index(min(counts))
        work.blame("labels-not-shuffled", f"{fit} row {row} met a label from the other class.")
    else:
        raise Mismatch(f"{fit} not every row was visited once an epoch with its own label.")
    return False


def orders_table(orders):
    rows = [[*map(str, key), " ".join(map(str, order))] for key, order in orders.items() if order]
    return Table(f"The order in which {ROWS} rows were visited", ["seed", "epoch", "rows"], rows)


def neighbours(order):
    return {frozenset(pair) for pair in pairwise(order)}


def check_new_orders(work, visits):
    """Truly random orders trip one of these for less than one generator in a million."""
    keys = [(seed, epoch) for seed, epochs in EPOCHS_BY_SEED.items() for epoch in epochs]
    orders = {(seed, epoch): visits.order(epoch, seed) for seed, epoch in keys}

    def complaint(message):
        return Mismatch(message, lambda: [orders_table(orders)])

    sums = visits.position_sums(3, 42)
    if orders[42, 1] is None:
        raise complaint("A shuffled epoch does not visit whole rows, one after another.")
    if not all(0 <= total <= 3 * (ROWS - 1) for total in sums):
        raise complaint("A row is visited twice within one epoch.")
    if sorted(sums) == [3 * place for place in IN_ORDER]:
        work.blame("same-order-every-epoch", complaint("Three epochs all used one order."))
        keys = [(seed, epoch) for seed, epoch in keys if epoch == 1]
    if orders[42, 1] == orders[0, 1]:
        work.blame("seed-ignored", complaint("The seeds 42 and 0 give the same order."))
        keys = [(seed, epoch) for seed, epoch in keys if seed == 42]
    known = [orders[key] for key in keys if orders[key]]
    for one, other in combinations([IN_ORDER, *known], 2):
        if len(neighbours(one) & neighbours(other)) >= ROWS - 2:
            raise complaint("Not every epoch has a new random order.")
    for size in (1, ROWS // 2, ROWS - 1) if len(known) == len(orders) else ():
        if all(set(order[:size]) == set(range(size)) for order in known):
            raise complaint("Some rows never leave their part of the order.")


def check_without_reading_the_order(learner):
    """The update is wrong, and charged elsewhere. `shuffle` should at least have an effect."""
    learner.require_learning()
    case = THREE_ROWS | {"y": [1, -1, 1], "n_epochs": 8}
    if learner.fit(case | {"shuffle": True})["weights"] == learner.fit(case)["weights"]:
        raise Mismatch("`shuffle=True` and `shuffle=False` give the very same weights.")


@points(sgd=1.5, after="training")
def test_shuffle(work):
    """With `shuffle`, each epoch visits every row once, with its label, in a new random order"""
    learner = Learner(work)
    visits = learner.visits()
    unshuffled = visits.unshuffled_order()
    if unshuffled is None:
        if work.comparable:
            raise Mismatch("The order of the rows cannot be read: the update is too far off.")
        return check_without_reading_the_order(learner)
    if unshuffled not in (IN_ORDER, IN_ORDER[::-1]):
        seen = f"With `shuffle=False` the rows were visited as {show(unshuffled)}."
        if visits.order(1, 42) == IN_ORDER:
            return work.blame("shuffle-inverted", seen)
        work.blame("shuffle-ignored", seen)
    elif visits.position_sums(3, 42) == [3 * unshuffled.index(row) for row in IN_ORDER]:
        return work.blame("shuffle-ignored", "With `shuffle=True` the rows stayed in order.")
    if all(counts_are_right(work, visits, n_epochs) for n_epochs in (1, 3, 13)):
        check_new_orders(work, visits)
        if counts_are_right(work, visits, 1, MANY_ROWS) and visits.is_unshuffled(MANY_ROWS, 42):
            raise Mismatch(f"With {MANY_ROWS} rows, `shuffle=True` leaves the rows in order.")


@part_of(test_shuffle)
@pytest.mark.parametrize("case", [case_of(*noisy(np.random.default_rng(0), ROWS, 2), 0.0625, 2)])
def test_shuffle_has_an_effect(work, case):
    """Reading the order takes many features. This serves a class that can take only two."""
    learner = Learner(work)
    plain = learner.fit(case)["weights"]
    if learner.fit(case | {"shuffle": True})["weights"] == plain:
        backwards = case | {"X": case["X"][::-1], "y": case["y"][::-1]}
        if not same(learner.fit(backwards)["weights"], plain, single=True):
            seen = "`shuffle=True` and `shuffle=False` give the very same weights."
            work.blame("shuffle-ignored", seen)


def replayable(learner, case):
    """The case cut to the epochs whose orders can be read, and what the reference needs to
    follow them. That is None if there are none."""
    visits, orders = learner.visits(), []
    if not learner.work.comparable or visits.unshuffled_order() is None:
        return case, None
    while len(orders) < case["n_epochs"] and (order := visits.order(len(orders) + 1, case["seed"])):
        orders.append(order)
    if len(orders) < case["n_epochs"]:
        orders = orders[:1]  # Orders that depend on `n_epochs` can be read from one epoch only.
    case = case | {"n_epochs": len(orders), "shuffle": True}
    if not orders:
        return case, None
    # If epochs are numbered from the last, a longer fit gains its extra order at the front.
    guesses = [{"orders": each, "draws": WIDTH + 1} for each in (orders, orders[::-1])]
    if not learner.work.accepts("any-order"):  # The start may have taken fewer random numbers.
        guesses += [{"orders": orders, "draws": draws} for draws in (WIDTH, 0)]
    fitting = (guess for guess in guesses if learner.agrees(case, "weights", **guess))
    return case, next(fitting, guesses[0])


@part_of(test_shuffle)
@settings(max_examples=2)
@given(case=shuffled_data(ROWS, WIDTH))
def test_shuffled_fit_is_the_same_rule(work, case):
    learner = Learner(work)
    case, observed = replayable(learner, case)
    if observed and not learner.agrees(case, "weights", **observed):
        got, expected = learner.fit(case), learner.expected_fit(case, **observed)
        rows = {"yours": got["weights"], "expected": expected["weights"]}
        raise Mismatch(
            "For the order that your own shuffle chose, the weights are not the expected ones.",
            lambda: [evidence.weights_table("After `fit`", **rows)],
        )


@part_of(history_line)
@settings(max_examples=2)
@given(case=shuffled_data(ROWS, WIDTH))
def test_history_when_shuffled(work, case):
    if work.exercise != "sgd":
        return
    learner = Learner(work)
    case, observed = replayable(learner, case)
    if not observed or not learner.agrees(case, "weights", **observed):
        return  # The shuffle's own line is charged for that.
    if not learner.agrees(case, "history", **observed):
        raise Mismatch(
            "With `shuffle=True`, `losses_` does not hold the expected values.",
            lambda: evidence.history_table(learner, case, **observed),
        )
