"""Self-checks for what only `AdalineSGD` does: shuffling and `partial_fit`."""

import numpy as np

import neurons_probes as probes
from neurons_checks_basics import fit_starts_afresh
from neurons_checks_relations import LEARNS, losses_are_mean_squares
from neurons_checks_rules import FROM_ZERO, SGD_EPOCHS, SGD_X, SGD_Y, step_size
from neurons_learner import SEED, Learner, expect_on
from neurons_order import ROWS, WIDTH, Visits
from selfcheck import CouldNotCheck, Failed, Work, expect, hint_for, self_check


def _visits(model: Learner) -> Visits:
    visits = Visits(model.run)
    if visits.unshuffled_order() is None:
        raise CouldNotCheck("The updates are too far off to show the order of the rows.")
    return visits


@self_check("sgd", needs=LEARNS)
def shuffle_visits_each_row(work: Work) -> None:
    """A shuffled epoch visits each row once, with its own label."""
    visits = _visits(Learner(work))
    counts = visits.counts(1, SEED)
    if min(counts) < 0:
        problem = "Expected each row to come with its own label, not with another row's."
        raise Failed(problem, "Draw one order, and use it for both X and y.")
    is_drawn = sum(counts) == ROWS
    hint = (
        "Use a permutation. Drawing each row at random repeats some and misses others." * is_drawn
    )
    expect(f"the visits to each of {ROWS} rows in one epoch", [1] * ROWS, counts, hint)
    hint = "Every epoch, not only the first, must keep each row with its label and visit it once."
    counts = visits.counts(3, SEED)
    expect(f"the visits to each of {ROWS} rows in 3 epochs", [3] * ROWS, counts, hint)


def _handout_orders(work: Work, seed: int) -> list[list[list[int]]]:
    """The first two orders from a generator that has drawn an accepted start."""
    orders = []
    for drawn in (WIDTH + 1, WIDTH, 0) if "any-start" in work.accepted else (WIDTH + 1,):
        generator = np.random.default_rng(seed)
        generator.normal(size=drawn)
        orders.append([generator.permutation(ROWS).tolist() for _ in range(2)])
    return orders


@self_check("sgd", needs=[*LEARNS, shuffle_visits_each_row])
def shuffle_draws_new_orders(work: Work) -> None:
    """With `shuffle=True`, each epoch has a new order, drawn from `seed`."""
    visits = _visits(Learner(work))
    orders = [visits.order(epoch, SEED) for epoch in (1, 2, 3)]
    if orders[0] == list(range(ROWS)):
        problem = "Expected the first epoch's rows in a random order, not in the given one."
        raise Failed(problem, "When `self.shuffle` is true, visit the rows in a drawn order.")
    known = [tuple(order) for order in orders if order]
    if len(set(known)) < len(known):
        problem = "Expected a new order in each epoch, not the same one again."
        hint = "Make the generator once, before the epochs, and draw the order inside their loop."
        raise Failed(problem, hint)
    if orders[0] and orders[0] == visits.order(1, SEED + 1):
        problem = "Expected another order for another seed, not the same one."
        raise Failed(problem, "The generator that shuffles must be made from `self.seed`.")
    given = _handout_orders(work, SEED)
    if "any-order" not in work.accepted and orders[:2] not in given:
        hint = "Call `permutation(n)` once an epoch, on the generator that drew the start."
        expect(f"the first two orders for seed={SEED}", given[0], orders[:2], hint)


@self_check("sgd", needs=[*LEARNS, losses_are_mean_squares, shuffle_visits_each_row])
def shuffle_changes_only_order(work: Work) -> None:
    """Shuffling changes nothing but the order."""
    model = Learner(work)
    order = _visits(model).order(1, SEED)
    if order is None:
        raise CouldNotCheck("A shuffled epoch does not act like one update for each row.")
    X = np.random.default_rng(0).integers(-4, 5, (ROWS, WIDTH)) / 2
    y = np.where(np.arange(ROWS) % 3 == 0, -1, 1)
    shuffled = model.case(X, y, 2.0**-7, shuffle=True)
    by_hand = model.case(X[order], y[order], 2.0**-7)
    hint = "Expected is what your shuffle=False gives for the same rows in the shuffled order."
    expect_on(shuffled, "[b, w1]", model.weights(by_hand)[:2], model.weights(shuffled)[:2], hint)
    expect_on(shuffled, "`losses_`", model.history(by_hand), model.history(shuffled), hint)


def _stream_case(model: Learner) -> probes.Case:
    return model.case(SGD_X, SGD_Y, 0.1 / step_size(model), n_epochs=3, shuffle=True)


@self_check("sgd", needs=LEARNS)
def partial_fit_makes_one_pass(work: Work) -> None:
    """`partial_fit` on a new model makes one pass, in order."""
    model = Learner(work)
    case = _stream_case(model)
    for seed in (SEED, SEED + 1):
        got = model.from_zero(case | {"seed": seed}, "partial_fit")
        expect_on(case, FROM_ZERO, SGD_EPOCHS[0], got)


@self_check("sgd", needs=[*LEARNS, partial_fit_makes_one_pass])
def partial_fit_returns_self(work: Work) -> None:
    """`partial_fit` returns the model, and leaves X and y as they were."""
    model = Learner(work)
    case = model.case(SGD_X, SGD_Y, shuffle=True)
    for seen in model.run(probes.train_in_steps, case, [("partial_fit", case)] * 2):
        if not seen["returned_self"]:
            problem = "Expected `partial_fit` to return the model itself, not something else."
            raise Failed(problem, "End with `return self`.")
        if not seen["inputs_kept"]:
            problem = "Expected X and y to be the same after `partial_fit`, not changed."
            raise Failed(problem, "`*=` and `-=` change an array, or its row, in place.")


@self_check("sgd", needs=[*LEARNS, fit_starts_afresh, partial_fit_makes_one_pass])
def partial_fit_continues(work: Work) -> None:
    """`partial_fit` goes on from the current weights, and `fit` does not."""
    model = Learner(work)
    case = model.case(SGD_X, SGD_Y, 0.125)
    whole, fit = ("partial_fit", case), ("fit", case)
    by_row = [("partial_fit", {"X": [x], "y": [y]}) for x, y in zip(SGD_X, SGD_Y, strict=True)]
    restart = "It starts afresh. Do so only if neither `fit` nor `partial_fit` has made weights."
    what = "[b, w1, w2] after one call for each row, as after one call for all,"
    one_pass, got = model.in_steps(case, whole), model.in_steps(case, *by_row)
    expect_on(case, what, one_pass, got, hint_for(got, (model.in_steps(case, by_row[-1]), restart)))
    what = "[b, w1, w2] after `fit` and `partial_fit`, as after two epochs,"
    two_epochs, got = model.weights(case | {"n_epochs": 2}), model.in_steps(case, fit, whole)
    expect_on(case, what, two_epochs, got, hint_for(got, (one_pass, restart)))
    what = "[b, w1, w2] after `partial_fit` and `fit`, as after `fit` alone,"
    hint = "`fit` always starts afresh."
    expect_on(case, what, model.weights(case), model.in_steps(case, whole, fit), hint)
