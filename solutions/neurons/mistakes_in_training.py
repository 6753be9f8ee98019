"""Mistakes in the weight updates. Where two fit a submission equally, the earlier one is named."""

from autograder.suite import Mistake, insert_after, insert_before, replace

LABELS = (-1, 1)  # The setting `labels` replaces this line: see labels.toml.
# A row's label as -1 or +1, the other label, and y − ŷ if the row is wrong.
SIGN, OTHER, FULL_ERROR = (
    ("label", "-label", "2 * label")
    if LABELS == (-1, 1)
    else ("(2 * label - 1)", "1 - label", "2 * label - 1")
)

MOVE_WEIGHTS, MOVE_BIAS = "self.w_ += weight_step", "self.b_ += bias_step"
STEPS = "weight_step, bias_step = "
EPOCHS = "range(self.n_epochs)"
IF_WRONG, GUESS = "if error != 0:", "self.predict(x)"
ROW_ERROR = "error = label - self.net_input(x)"
ZERO_START = insert_before("self.b_, self.w_ = ...", "start = 0 * start")
STRICT_MARGIN = replace(GUESS, f"({OTHER} if {SIGN} * self.net_input(x) < 0 else label)")
STUCK = "error *= self.net_input(x) != 0"  # Also under `margin-test`, which steps at z = 0.
COUNT_AS_BEFORE = replace("updates += 1", "updates += int(wrong)")

UPDATE = ["update"]
ANY_PASS = ["training", "partial_fit"]


def scale_steps(factor):
    return insert_before(MOVE_WEIGHTS, f"{STEPS}weight_step * {factor}, bias_step * {factor}")


def frozen(guess):
    snapshot = "old = type(self)()\nold.w_, old.b_ = self.w_.copy(), self.b_"
    return insert_after("updates = 0", snapshot) | replace(GUESS, guess)


def by_coordinate(step, bias):
    """`step` is found afresh for each weight. The bias moves `first`, `last` or as `before`."""
    lines = [f"for j in range(len(x)):\n    fresh = {step}\n    self.w_[j] += fresh * x[j]"]
    if bias == "first":
        lines.insert(0, "self.b_, bias_step = self.b_ + bias_step, 0")
    elif bias != "before":
        lines.append(f"bias_step = {step if bias == 'last' else 'fresh'}")
    return replace(MOVE_WEIGHTS, "\n".join(lines))


def row_by_row(rate):
    loop = f"errors[i] = y[i] - self.net_input(X[i])\n    self.w_ += {rate} * errors[i] * X[i]"
    code = f"for i in range(len(X)):\n    {loop}\n    self.b_ += {rate} * errors[i]\nrate = 0"
    return insert_after("rate = ...", code)


def at_epoch_end(error):
    return insert_after("seen = []", "at_start = y - self.net_input(X)") | replace(
        ROW_ERROR, f"error = {error}"
    )


MISTAKES = [
    Mistake(
        id="never-starts",
        says="Your perceptron never leaves its zero start.",
        hint="With zero weights, z is 0 for every row. Does your test count any of them as wrong?",
        fatal="The perceptron learns nothing.",
        costs=UPDATE,
        edits=[ZERO_START | STRICT_MARGIN | insert_before(IF_WRONG, STUCK)],
    ),
    Mistake(
        id="one-sided",
        says="Your perceptron corrects only missed +1 rows, so it never leaves its zero start.",
        hint="Zero weights predict +1 everywhere. Trace a row labelled -1 through your test.",
        fatal="Mistakes on one class are never corrected, so the perceptron does not converge.",
        costs=UPDATE,
        edits=[ZERO_START | insert_before(IF_WRONG, f"error = max(error, 0)\n{STUCK}")],
    ),
    Mistake(
        id="tie-skipped",
        says="A row with z exactly 0 never causes an update, whatever its label.",
        hint="Such a row is predicted as +1. If its label is -1, that is a mistake like any other.",
        costs=["tie"],
        shows_in=["training"],
        edits=[STRICT_MARGIN],
    ),
    Mistake(
        id="sign-flipped",
        says="Your update steps the wrong way.",
        hint="After a step, z for that row should be closer to its label. Check the order of the "
        "subtraction in the error, and the sign of the step.",
        fatal="Each step makes the model worse.",
        costs=UPDATE,
        edits=[scale_steps(-1), insert_before(MOVE_WEIGHTS, "weight_step = -weight_step")],
    ),
    Mistake(
        id="no-bias",
        says="Training never updates the bias.",
        hint="The bias is a weight too: the weight of a feature that is always 1.",
        fatal="The boundary cannot leave the origin, so separable data stays unseparated.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[insert_before(MOVE_BIAS, "bias_step = 0")],
    ),
    Mistake(
        id="bias-sign-flipped",
        says="The bias steps the wrong way, while the weights step the right way.",
        hint="z adds the bias. If z is too low for a row, which way should the bias move?",
        fatal="Each step makes the bias worse.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[insert_before(MOVE_BIAS, "bias_step = -bias_step")],
    ),
    Mistake(
        id="bias-overwritten",
        says="Each step replaces the bias instead of adding to it.",
        hint="The bias should remember all of its steps. Compare its line with the weights' line.",
        fatal="The bias cannot build up, so separable data stays unseparated.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[
            insert_before(MOVE_BIAS, "self.b_ = 0.0"),
            insert_before(IF_WRONG, "self.b_ *= error != 0")
            | insert_before(MOVE_WEIGHTS, "self.b_ = 0.0"),
        ],
    ),
    Mistake(
        id="bias-without-eta",
        says="The learning rate is missing from the bias's step.",
        hint="Halving `eta` should halve every step, the bias's too.",
        fatal="No learning rate can keep SGD's bias from jumping at every row.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[
            insert_before(MOVE_BIAS, f"bias_step = bias_step / self.eta * {factor}")
            for factor in (1, 0.5)
        ],
    ),
    Mistake(
        id="eta-ignored",
        says="The size of your weights' steps does not follow `eta`.",
        hint="Use the learning rate that the constructor stored, not a number of your own.",
        fatal="Where the fixed rate diverges or stalls, no `eta` can make the model learn.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[
            *(replace("self.eta", str(rate)) for rate in (1, 0.1, 0.01, 0.05, 0.001, 0.5, 0.0001)),
            insert_before(MOVE_WEIGHTS, "weight_step = weight_step / self.eta"),
        ],
    ),
    Mistake(
        id="one-epoch",
        says="`fit` ends with the weights of a single pass, whatever `n_epochs` says.",
        hint="Is there a loop over the epochs? Is the `return`, or the start, indented inside it? "
        "Does it go over a `zip` that the first epoch has used up?",
        fatal="Training stops before the model has converged, whatever `n_epochs` says.",
        costs=["epochs"],
        edits=[replace(EPOCHS, "range(1)")],
    ),
    Mistake(
        id="epoch-count",
        says="`fit` runs one epoch too few or too many.",
        hint="Count the turns of your loop for `n_epochs=1`.",
        costs=["epochs"],
        edits=[
            replace(EPOCHS, "range(self.n_epochs - 1)"),
            replace(EPOCHS, "range(self.n_epochs + 1)"),
        ],
    ),
    Mistake(
        id="epochs-hard-coded",
        says="`fit` always runs the same number of epochs.",
        hint="Use the number that the constructor stored.",
        costs=["epochs"],
        edits=[replace(EPOCHS, f"range({count})") for count in (10, 15, 30)],
    ),
    Mistake(
        id="stops-at-small-loss",
        says="Your Adaline stops before `n_epochs`, once its loss is small or has settled.",
        hint="Some books do that. Here Adaline always trains for `n_epochs` epochs.",
        costs=["epochs"],
        named_by_test=True,
        edits=[
            insert_after("self.losses_.append(loss)", f"if {settled}: break")
            for settled in ("loss < 0.1", "_ and abs(self.losses_[-2] - loss) < 1e-6")
        ],
    ),
    Mistake(
        id="row-skipped",
        says="Each pass leaves out its first or its last row.",
        hint="Count the turns of your loop over the rows, for a table of one row.",
        costs=UPDATE,
        only=["perceptron"],
        edits=[
            replace("zip(X, y, strict=True)", f"zip(X[{rows}], y[{rows}], strict=True)")
            for rows in ("1:", ":-1")
        ],
    ),
    Mistake(
        id="updates-when-right",
        says="Your perceptron steps on every row, even one that it classifies rightly.",
        hint="Rosenblatt's rule learns only from mistakes. What is y − ŷ for a right prediction?",
        fatal="The weights never settle, even on data that they separate.",
        costs=UPDATE,
        edits=[
            insert_before(IF_WRONG, f"wrong, error = error != 0, {FULL_ERROR}") | COUNT_AS_BEFORE,
            insert_before(IF_WRONG, f"error = {FULL_ERROR}"),
            insert_before(IF_WRONG, f"wrong, error = {SIGN} * self.net_input(x) <= 0, {FULL_ERROR}")
            | COUNT_AS_BEFORE
            | insert_after("self.errors_.append(updates)", "if not updates: break"),
        ],
    ),
    Mistake(
        id="one-sided",
        says="Your perceptron corrects mistakes on one class only.",
        hint="A row can be wrong in two ways. Trace one of each through your test.",
        fatal="Mistakes on one class are never corrected, so the perceptron does not converge.",
        costs=UPDATE,
        edits=[insert_before(IF_WRONG, f"error = {keep}(error, 0)") for keep in ("max", "min")],
    ),
    Mistake(
        id="frozen-predictions",
        says="Your perceptron predicts once an epoch, so later rows miss the earlier updates.",
        hint="Each row has to be predicted with the weights as they are when its turn comes.",
        costs=UPDATE,
        edits=[
            frozen("old.predict(x)"),
            frozen(f"(label if {SIGN} * old.net_input(x) > 0 else {OTHER})"),
        ],
    ),
    Mistake(
        id="continuous-error",
        says="Your perceptron's error uses z in place of the predicted label.",
        hint="That is Adaline's rule. The perceptron compares labels, so its error is -2, 0 or 2.",
        fatal="Every row counts as a mistake, so the perceptron never converges.",
        costs=UPDATE,
        only=["perceptron"],
        edits=[
            replace(GUESS, "self.net_input(x)"),
            insert_before(STEPS + "...", "step = self.eta * (label - self.net_input(x))"),
            replace(GUESS, "self.net_input(x)") | scale_steps(0.5),
        ],
    ),
    Mistake(
        id="bias-per-feature",
        says="The bias takes one step for each feature, instead of one for each row.",
        hint="Is the bias's line inside your loop over the features?",
        costs=UPDATE,
        only=["perceptron", "sgd"],
        shows_in=ANY_PASS,
        edits=[insert_before(MOVE_BIAS, "bias_step = bias_step * len(x)")],
    ),
    Mistake(
        id="thresholded-error",
        says="Your Adaline's error uses the predicted label in place of z.",
        hint="Adaline learns from how far z is from the label. Only `predict` thresholds.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[
            replace("errors = y - self.net_input(X)", "errors = y - 1.0 * self.predict(X)"),
            replace(ROW_ERROR, "error = label - 1.0 * self.predict(x)"),
        ],
    ),
    Mistake(
        id="summed-gradient",
        says="Your Adaline sums the rows' steps without dividing by their number.",
        hint="The loss is a mean. Listing every row twice should not change what is learnt.",
        costs=UPDATE,
        only=["adaline"],
        edits=[
            scale_steps("len(X)"),
            insert_before(MOVE_WEIGHTS, "weight_step = weight_step * len(X)"),
        ],
    ),
    Mistake(
        id="bias-summed",
        says="The weights' step is a mean over the rows, but the bias's step is a sum.",
        hint="Both steps come from the same mean loss.",
        costs=UPDATE,
        only=["adaline"],
        edits=[insert_before(MOVE_BIAS, "bias_step = bias_step * len(X)")],
    ),
    Mistake(
        id="wrong-divisor",
        says="Your Adaline divides its step by another number than the number of rows.",
        hint="Divide once, by n. Which number in `X.shape` is that? `mean` has divided already.",
        costs=UPDATE,
        only=["adaline"],
        edits=[
            scale_steps("(1 / len(X))"),
            scale_steps("(len(X) / X.shape[1])"),
            insert_before(MOVE_WEIGHTS, "weight_step = weight_step * len(X) / X.shape[1]"),
        ],
    ),
    Mistake(
        id="stale-errors",
        says="Your Adaline finds the errors once, and steps by them in every epoch.",
        hint="The errors change whenever the weights do. Is their line inside the loop?",
        fatal="The weights never settle.",
        costs=UPDATE,
        only=["adaline"],
        edits=[
            insert_before(
                "rate = ...", "errors = errors_at_first = errors_at_first if _ else errors"
            )
        ],
    ),
    Mistake(
        id="weights-step-doubled",
        says="The weights' step has a factor of 2 that the bias's step lacks.",
        hint="A factor of 2 is fine in both steps or in neither.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[insert_before(MOVE_WEIGHTS, "weight_step = weight_step * 2")],
    ),
    Mistake(
        id="per-sample-updates",
        says="Your Adaline updates after each row.",
        hint="That is the next exercise. Batch descent finds all the errors, then takes one step.",
        costs=UPDATE,
        edits=[row_by_row("rate * len(X)"), row_by_row("rate")],
    ),
    Mistake(
        id="still-batch",
        says="Your SGD updates once an epoch, not once a row.",
        hint="The second row's error should already use the weights that the first row moved.",
        costs=UPDATE,
        only=["sgd"],
        shows_in=ANY_PASS,
        edits=[
            at_epoch_end("at_start[len(seen)]") | scale_steps("(1 / len(X))"),
            at_epoch_end("at_start[len(seen)]"),
            scale_steps("(len(seen) == len(X) - 1)"),
        ],
    ),
    Mistake(
        id="step-divided-by-n",
        says="Your SGD still divides each step by the number of rows.",
        hint="The batch version averaged over n rows. How many rows does one SGD step look at?",
        costs=UPDATE,
        only=["sgd"],
        shows_in=ANY_PASS,
        edits=[
            scale_steps("(1 / len(X))"),
            insert_before(MOVE_WEIGHTS, "weight_step = weight_step / len(X)"),
        ],
    ),
    Mistake(
        id="error-per-coordinate",
        says="The error is worked out again between one weight and the next.",
        hint="One row gives one error. Find it once, then use it for every weight and the bias.",
        fatal="Some weights miss their steps, and the perceptron may never converge.",
        costs=UPDATE,
        shows_in=ANY_PASS,
        edits=[
            by_coordinate(step, bias).only(exercise)
            for bias in ("last", "before", "first", "with the last weight")
            for step, exercise in [
                ("step * (self.predict(x) != label)", "perceptron"),
                (f"step * ({SIGN} * self.net_input(x) <= 0)", "perceptron"),
                ("step * (label - self.net_input(x)) / (error or 1)", "sgd"),
            ]
        ],
    ),
]
