"""Self-checks that compare each learning rule with numbers that can be worked out on paper."""

import numpy as np

from neurons_checks_basics import ALL, SOUND, start_is_accepted, tie_is_positive
from neurons_learner import HIGH, ZERO_ONE, Learner, Vector, expect_on
from neurons_probes import Case
from selfcheck import Failed, Work, close, hint_for, self_check, show

ADALINES = ("adaline", "sgd")
MOVES, FROM_ZERO = "the change in [b, w1, ...]", "[b, w1, ...], had they started from 0,"
SAME_STEP = "Every weight gets the same step. Each weight's step needs its own feature of x."

# Each of these is worked out with eta = 0.25.
PERCEPTRON_ROW, PERCEPTRON_STEP = [1000, 3000, 200.5], [0.5, 500, 1500, 100.25]
SGD_ROW, SGD_STEP = [1, 3, 0.5], [0.25, 0.25, 0.75, 0.125]
BATCH_X, BATCH_Y = [[1, 2], [2, 0], [0, -1], [3, 1], [-1, 1]], [1, 1, -1, 1, 1]
BATCH_EPOCHS = [[0.15, 0.25, 0.25], [0.1625, 0.225, 0.34]]
BATCH_MINIMUM = [9 / 85, 12 / 85, 50 / 85]
# And this one with eta = 0.1.
SGD_X, SGD_Y = [[1, 2], [2, 0], [0, -1]], [1, -1, 1]
SGD_EPOCHS = [[0.093, -0.16, 0.077], [0.197609, -0.27808, 0.141601]]
if ZERO_ONE:
    PERCEPTRON_STEP = [0.25, 250, 750, 50.125]
    BATCH_EPOCHS = [[0.2, 0.25, 0.2], [0.2575, 0.2225, 0.25]]
    BATCH_MINIMUM = [47 / 85, 6 / 85, 25 / 85]
    SGD_EPOCHS = [[0.183, 0.04, 0.087], [0.299779, 0.01152, 0.106731]]


def _magnifier(model: Learner, d: int) -> float:
    """With features in thousands times this, the start decides only a perceptron's first row."""
    return float(10 ** np.ceil(np.log10(max(1, *abs(model.start(d))))))


def _mistaken_label(model: Learner, row: Vector) -> int:
    """A label that the perceptron's start gets wrong for this row, as its own update shows."""
    for label in (-1, 1):
        if not close(np.zeros(len(row) + 1), model.moves(model.case([row], [label]))):
            return label
    problem = f"Expected an update on the row {show(row)} for one of the two labels, not none."
    raise Failed(problem)


def _first_step(model: Learner) -> tuple[Case, Vector, Vector]:
    """A case with one update, the handout's step for it, and the student's."""
    if model.exercise == "perceptron":
        scale = _magnifier(model, 3)
        row = scale * np.array(PERCEPTRON_ROW)
        label = _mistaken_label(model, row)
        case = model.case([row], [label])
        return case, label * np.multiply(PERCEPTRON_STEP, [1, *[scale] * 3]), model.moves(case)
    if model.exercise == "adaline":
        case, step = model.case(BATCH_X, BATCH_Y), BATCH_EPOCHS[0]
    else:
        case, step = model.case([SGD_ROW], [1]), SGD_STEP
    return case, np.array(step), model.from_zero(case)


def step_size(model: Learner) -> float:
    """The student's step as a multiple of the handout's: 1, unless a convention says otherwise."""
    name, size = ("half-step", 0.5) if model.exercise == "perceptron" else ("double-step", 2.0)
    _, step, got = _first_step(model)
    return size if name in model.accepted and close(size, abs(got[1] / step[1])) else 1.0


def _step_hint(model: Learner, case: Case, step: Vector, got: Vector) -> str:
    n, d = np.shape(case["X"])
    bias, weights = got[0] / step[0], got[1:] / step[1:]
    if close(-np.ones(d), weights):
        return "The weights step the wrong way. Mind the sign of the error, and of the update."
    if n > 1 and any(close(np.full(d, size * n), weights) for size in (1, 2)):
        return "The step is too large for a mean over the rows. Divide by their number."
    if step[1] != step[2] and got[1] and close(np.full(d, got[1]), got[1:]):
        return SAME_STEP
    if close(np.ones(d), weights):
        start = model.start(d)[0]
        for ratio, hint in [
            (0, "The bias never moves. Update it together with the weights."),
            (-1, "The bias steps the wrong way."),
            (1 / case["eta"], "The bias step needs the learning rate too."),
            (2, "The bias step is twice as large as the weights' step calls for."),
            (d, "The bias is stepped once for each feature. Step it once for each update."),
            (n, "The bias step is a sum over the rows. Make it a mean, like the weights' step."),
            (1 - start / step[0], "The bias is replaced by its step. Add the step to it."),
        ]:
            if close(ratio, bias):
                return hint
        return "The weights are right, but not the bias."
    return ""


@self_check(*ALL, needs=[*SOUND, start_is_accepted])
def first_step_is_right(work: Work) -> None:
    """One update has the right size and direction."""
    model = Learner(work)
    case, step, got = _first_step(model)
    step = step * step_size(model)
    if not close(step, got):
        what = MOVES if work.exercise == "perceptron" else FROM_ZERO
        expect_on(case, what, step, got, _step_hint(model, case, step, got))


STEPS = [*SOUND, start_is_accepted, first_step_is_right]


@self_check("perceptron", needs=[*STEPS, tie_is_positive])
def only_mistakes_update(work: Work) -> None:
    """A row causes an update exactly when it is predicted wrongly."""
    model = Learner(work)
    once, _, step = _first_step(model)
    (row,), (label,) = once["X"], once["y"]
    case = once | {"n_epochs": 2}
    hint = "After one update this row is predicted correctly, so nothing more should change."
    expect_on(case, MOVES, step, model.moves(case), hint)
    case = model.case([row, row], [label, label])
    hint = "The first update puts both rows right. Predict each row with the latest weights."
    expect_on(case, MOVES, step, model.moves(case), hint)
    case = model.case([row, row], [label, -label])
    got = model.moves(case)
    hint = "Both rows are mistakes, so their steps cancel."
    if close(0 * step[1:], got[1:]):
        hint = "The two steps cancel in the weights, but not in the bias."
    expect_on(case, MOVES, 0 * step, got, hint)
    if not model.start(3).any():
        case = model.case([row], [-1])
        hint = f"Here z = 0, so the prediction is {HIGH}, which is wrong."
        expect_on(case, MOVES, -abs(step), model.moves(case), hint)
        case = model.case([row], [1])
        got = model.moves(case)
        if not ("margin-test" in work.accepted and close(abs(step), got)):
            expect_on(case, MOVES, 0 * step, got, f"Here z = 0, which rightly predicts {HIGH}.")


def _three_epochs(model: Learner) -> tuple[Case, Vector]:
    """A case whose epochs have 3, 1 and 2 updates, and the handout's total move for it."""
    scale = 1000 * _magnifier(model, 2)
    rows = scale * np.array([[2, 2], [3, 2], [2, 0], [-3, 2]])
    sign = -_mistaken_label(model, rows[0])
    case = model.case(rows, sign * np.array([-1, -1, 1, 1]), n_epochs=3)
    return case, sign * np.array([2, -scale, scale]) / (2 if ZERO_ONE else 1)


@self_check("perceptron", needs=[*STEPS, only_mistakes_update])
def updates_add_up(work: Work) -> None:
    """The updates add up over several rows and epochs."""
    model = Learner(work)
    case, moves = _three_epochs(model)
    expect_on(case, MOVES, step_size(model) * moves, model.moves(case))


@self_check("perceptron", needs=[*STEPS, only_mistakes_update, updates_add_up])
def errors_count_updates(work: Work) -> None:
    """`errors_` counts each epoch's updates."""
    model = Learner(work)
    case, _ = _three_epochs(model)
    got = model.history(case)
    hint = "The updates are right, but not their count. Add 1 for each row that causes one."
    if close([3, 4, 6], got):
        hint = "The count runs on. Start it from 0 in each epoch."
    expect_on(case, "`errors_`", [3, 1, 2], got, hint)
    case = _first_step(model)[0] | {"n_epochs": 4}
    got = model.history(case)
    hint = hint_for(
        got,
        ([1], "Record an epoch with no update too."),
        ([1, 0], "Run all `n_epochs` epochs, even if nothing changes any more."),
    )
    if not ("early-stop" in work.accepted and got == [1, 0]):
        expect_on(case, "`errors_`", [1, 0, 0, 0], got, hint)


@self_check("adaline", needs=STEPS)
def descent_continues(work: Work) -> None:
    """Later epochs go on down to the lowest loss."""
    model = Learner(work)
    case = model.case(BATCH_X, BATCH_Y, 0.25 / step_size(model), n_epochs=2)
    got = model.from_zero(case)
    first = np.array(BATCH_EPOCHS[0])
    hint = hint_for(
        got,
        (first, "Two epochs give the same as one. Each must add its step to the weights so far."),
        (2 * first, "The second step repeats the first. Compute the errors from the latest z."),
        ([got[0], *BATCH_EPOCHS[1][1:]], "The weights are right, but not the bias."),
        ([got[0], got[1], got[1]], SAME_STEP),
    )
    expect_on(case, FROM_ZERO, BATCH_EPOCHS[1], got, hint)
    case |= {"n_epochs": 200}
    hint = "The first two epochs are right, so look at what changes or stops later."
    expect_on(case, "[b, w1, w2]", BATCH_MINIMUM, model.weights(case), hint)


def _sgd_hint(model: Learner, case: Case, expected: list[float]) -> str:
    if close(SGD_EPOCHS[0], model.from_zero(case)):
        return "Two epochs give the same as one. Each must go on from the weights so far."
    if close(expected, model.from_zero(case | {"eta": case["eta"] * len(SGD_Y)})):
        return "Each step is divided by the number of rows. A single row's step needs no mean."
    backwards = case | {"X": SGD_X[::-1], "y": SGD_Y[::-1]}
    if close(model.from_zero(case), model.from_zero(backwards)):
        return "The order of the rows makes no difference. Update after each row, using its z."
    return ""


@self_check("sgd", needs=STEPS)
def each_row_updates(work: Work) -> None:
    """With `shuffle=False`, the rows update the weights one after another."""
    model = Learner(work)
    for n_epochs, expected in enumerate(SGD_EPOCHS, 1):
        case = model.case(SGD_X, SGD_Y, 0.1 / step_size(model), n_epochs)
        got = model.from_zero(case)
        if not close(expected, got):
            expect_on(case, FROM_ZERO, expected, got, _sgd_hint(model, case, expected))
