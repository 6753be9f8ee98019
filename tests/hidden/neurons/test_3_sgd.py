"""What only AdalineSGD has: shuffling and `partial_fit`."""

from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings

from autograder.suite import Mismatch, Table, part_of, points, show

import neurons_probes as probes
from . import evidence
from .learner import Learner, same
from .strategies import rare_streams, several_epochs, shuffled_data
from .test_2_fit import test_history as history_line
from neurons_order import ROWS, WIDTH

IN_ORDER = list(range(ROWS))
EPOCHS_BY_SEED = {42: (1, 2, 3, 13), 0: (1, 2)}


def readable_visits(learner):
    visits = learner.visits()
    if visits.unshuffled_order() is None:
        raise Mismatch(
            "The order of the rows could not be read, because the update is too far off."
        )
    return visits


def check_counts(work, counts, expected, fit):
    """A visit with the label of a row from the other class counts -1."""
    if counts == expected:
        return True
    table = Table(
        fit, ["", "visits to each row"], [["yours", show(counts)], ["expected", show(expected)]]
    )
    complaint = Mismatch(
        "Not every row is visited once an epoch with its own label.", lambda: [table]
    )
    lost = [want - count for count, want in zip(counts, expected, strict=True)]
    if sum(lost) == 0 and min(counts) >= 0 and max(expected) <= 3:
        work.blame("rows-repeated", complaint)
    elif (
        len(set(lost)) > 1 and min(lost) >= 0 and all(n % 2 == 0 for n in lost) and min(counts) < 0
    ):
        work.blame("labels-not-shuffled", complaint)
    else:
        raise complaint
    return False


def orders_table(orders):
    rows = [
        [str(seed), str(epoch), " ".join(map(str, order))]
        for (seed, epoch), order in orders.items()
        if order
    ]
    return Table(f"The order in which {ROWS} rows were visited", ["seed", "epoch", "rows"], rows)


def neighbours(order):
    return {frozenset(pair) for pair in pairwise(order)}


def check_new_orders(work, visits, orders):
    """A truly random order trips one of these less than once in a million classes."""

    def complaint(message):
        return Mismatch(message, lambda: [orders_table(orders)])

    sums, first = visits.position_sums(3, 42), orders[42, 1]
    if not all(0 <= total <= 3 * (ROWS - 1) for total in sums):
        raise complaint("A row is visited twice within one epoch.")
    if sorted(sums) == [3 * place for place in IN_ORDER]:
        work.blame("same-order-every-epoch", complaint("Three epochs all used one order."))
        orders = {key: order for key, order in orders.items() if key[1] == 1}
    if first == orders[0, 1]:
        work.blame("seed-ignored", complaint("The seeds 42 and 0 give the same order."))
        orders = {key: order for key, order in orders.items() if key[0] == 42}
    known = [order for order in orders.values() if order]
    for one, other in combinations([IN_ORDER, *known], 2):
        if len(neighbours(one) & neighbours(other)) >= ROWS - 2:
            raise complaint("Not every epoch has a new random order.")
    if len(known) == sum(map(len, EPOCHS_BY_SEED.values())):
        for size in (1, ROWS // 2, ROWS - 1):
            if all(set(order[:size]) == set(range(size)) for order in known):
                raise complaint("Some rows never leave their part of the order.")


@points(sgd=1.5, after="training")
def test_shuffle(work):
    """With `shuffle`, each epoch visits every row once, with its label, in a new random order"""
    visits = readable_visits(Learner(work))
    unshuffled, shuffled = visits.unshuffled_order(), visits.order(1, 42)
    if unshuffled != IN_ORDER and unshuffled != IN_ORDER[::-1]:
        mistake = "shuffle-inverted" if shuffled == IN_ORDER else "shuffle-ignored"
        work.blame(mistake, f"With `shuffle=False` the rows were visited as {show(unshuffled)}.")
        if shuffled == IN_ORDER:
            return
    for n_epochs in (1, 3):
        counts, fit = visits.counts(n_epochs, 42), f"{ROWS} rows, `n_epochs={n_epochs}`"
        if not check_counts(work, counts, [n_epochs] * ROWS, fit):
            return
    if visits.position_sums(3, 42) == [
        3 * unshuffled.index(row) for row in IN_ORDER
    ] and unshuffled in (IN_ORDER, IN_ORDER[::-1]):
        work.blame("shuffle-ignored", "With `shuffle=True` the rows were still visited in order.")
        return
    keys = [(seed, epoch) for seed, epochs in EPOCHS_BY_SEED.items() for epoch in epochs]
    check_new_orders(
        work, visits, {(seed, epoch): visits.order(epoch, seed) for seed, epoch in keys}
    )
    check_counts(work, visits.counts(13, 42), [13] * ROWS, f"{ROWS} rows, `n_epochs=13`")
    many = 22 * ROWS + 3
    expected = [len(range(row, many, ROWS)) for row in IN_ORDER]
    check_counts(work, visits.counts(1, 42, many), expected, f"{many} rows in {ROWS} groups")
    if visits.is_unshuffled(many, 42):
        raise Mismatch(f"With {many} rows, `shuffle=True` leaves the rows in order.")


def replayable(learner, case):
    """The case cut to the epochs whose orders can be read, and those orders."""
    visits, orders = readable_visits(learner), []
    while len(orders) < case["n_epochs"] and (order := visits.order(len(orders) + 1, case["seed"])):
        orders.append(order)
    if len(orders) < case["n_epochs"]:
        orders = orders[:1]  # Orders that depend on `n_epochs` can be read from one epoch only.
    case = case | {"n_epochs": len(orders), "shuffle": True}
    # If epochs are numbered from the last, a longer fit gains its extra order at the front.
    if orders and learner.work.comparable and not learner.agrees(case, "weights", orders=orders):
        backwards = orders[::-1]
        orders = backwards if learner.agrees(case, "weights", orders=backwards) else orders
    return case, orders


@part_of(test_shuffle)
@settings(max_examples=2)
@given(case=shuffled_data(ROWS, WIDTH))
def test_shuffled_fit_is_the_same_rule(work, case):
    learner = Learner(work)
    case, orders = replayable(learner, case)
    if orders and work.comparable and not learner.agrees(case, "weights", orders=orders):
        got, expected = learner.fit(case), learner.expected_fit(case, orders=orders)
        raise Mismatch(
            "In the order that your own shuffle chose, the weights should be different.",
            lambda: [
                evidence.weights_table(
                    "After `fit`", yours=got["weights"], expected=expected["weights"]
                )
            ],
        )


@part_of(history_line)
@settings(max_examples=2)
@given(case=shuffled_data(ROWS, WIDTH))
def test_history_when_shuffled(work, case):
    learner = Learner(work)
    if work.exercise != "sgd" or not work.comparable or learner.visits().unshuffled_order() is None:
        return
    case, orders = replayable(learner, case)
    if not orders or not learner.agrees(case, "weights", orders=orders):
        return  # The shuffle's own line is charged for that.
    if not learner.agrees(case, "history", orders=orders):
        raise Mismatch(
            "With `shuffle=True`, `losses_` holds other values than expected.",
            lambda: evidence.history_table(learner, case, orders=orders),
        )


def compare_partial_fits(work, case, first_call):
    """`first_call` on the case's rows, then `partial_fit` on them backwards, then on one row."""
    learner, case = Learner(work), case | {"shuffle": first_call != "fit"}
    data = {"X": case["X"], "y": case["y"]}
    later = [
        ("partial_fit", {part: rows[cut] for part, rows in data.items()})
        for cut in (slice(None, None, -1), slice(1))
    ]
    steps = [(first_call, data), *later]
    got = [seen["weights"] for seen in learner.run(probes.train_in_steps, case, steps)]
    alone = learner.run(probes.train_in_steps, case, later[:1])[0]["weights"]
    if got[1] == alone and forgets(learner, case, first_call):
        work.blame(
            "partial-fit-resets",
            f"After `{first_call}`, `partial_fit` gives the same weights as on a new model.",
        )
        return
    if not work.comparable:
        # The rule is wrong, and charged elsewhere. One pass should at least be one epoch.
        learner.require_learning()
        epoch = learner.fit(case | later[0][1] | {"n_epochs": 1, "shuffle": False})["weights"]
        if not same(alone, epoch) and not learner.order_unknown(case):
            raise Mismatch(
                "On a new model, `partial_fit` differs from one unshuffled epoch of `fit`."
            )
        return
    for number, step in enumerate(steps):
        if step[0] == "fit" or learner.order_unknown(step[1]):
            continue
        starts = [got[number - 1]] if number else own_starts(learner, case)
        results = [
            learner.run_reference(probes.train_in_steps, case, [step], start)[0]["weights"]
            for start in starts
        ]
        if not any(same(got[number], result) for result in results):
            rows = {"before": starts[0], "yours": got[number], "expected": results[0]}
            after = f"after `{first_call}`" if number else "on a new model"
            caption = (
                f"`partial_fit` on X = {show(step[1]['X'])}, y = {show(step[1]['y'])}, {after}"
            )
            raise Mismatch(
                "`partial_fit` ends with other weights than expected.",
                lambda: [evidence.weights_table(caption, **rows)],  # noqa: B023
            )


def own_starts(learner, case):
    """`partial_fit` may make its fresh start in another way than `fit` does."""
    if not learner.work.accepts("any-start"):
        return [
            learner.run_reference(
                probes.start, case["seed"], len(case["X"][0]), start=learner.start(case)
            )
        ]
    return [learner.start(case), learner.start(case, "partial_fit")]


def forgets(learner, case, first_call):
    """Two different pasts lead to the same weights, in a case where that is no accident."""
    rows = {"X": [[1.0, 2.0], [-2.0, 1.0]], "y": [1, -1]}
    pasts = [rows, rows | {"y": [-1, 1]}]
    case = case | {"eta": 0.0625, "n_epochs": 2}
    runs = [
        learner.run(probes.train_in_steps, case, [(first_call, past), ("partial_fit", rows)])
        for past in pasts
    ]
    return (
        runs[0][0]["weights"] != runs[1][0]["weights"]
        and runs[0][1]["weights"] == runs[1][1]["weights"]
    )


@points(sgd=1, after="training")
@pytest.mark.parametrize("first_call", ["partial_fit", "fit"])
@settings(max_examples=4)
@given(case=several_epochs())
def test_partial_fit(work, first_call, case):
    """`partial_fit` makes one pass in order, from the current weights"""
    compare_partial_fits(work, case, first_call)


@part_of(test_partial_fit)
@given(case=rare_streams)
def test_partial_fit_on_rare_shapes(work, case):
    compare_partial_fits(work, case, "partial_fit")
