"""Mistakes in `net_input` and `predict`."""

from autograder.suite import Mistake, replace

LABELS = (-1, 1)  # The setting `labels` replaces this line: see labels.toml.
Z = "self.net_input(X)"
IS_POSITIVE = f"{Z} >= ..."
CHOICE = f"np.where(..., 1, {LABELS[0]})"
THRESHOLD = f"np.where({IS_POSITIVE}, 1, {LABELS[0]})"
TIE_HINT = "The rule gives +1 where z is exactly 0. Try your `predict` with zero weights and bias."

TIE_BETWEEN = {
    (-1, 1): Mistake(
        id="tie-zero",
        says="Your threshold gives 0, which is not a label, where z is exactly 0.",
        hint=f"A sign function has three values, and a threshold has two. {TIE_HINT}",
        costs=["tie"],
        shows_in=["predict", "training"],
        edits=[replace(THRESHOLD, "np.sign(self.net_input(X))")],
    ),
    (0, 1): Mistake(
        id="tie-half",
        says="Your threshold gives 0.5, which is not a label, where z lies exactly on it.",
        hint=f"A sign function has three values, and a threshold has two. {TIE_HINT}",
        costs=["tie"],
        shows_in=["predict", "training"],
        edits=[replace(THRESHOLD, f"(np.sign({Z} - ...) + 1) / 2")],
    ),
}
FROM_OTHER_BOOKS = {
    (-1, 1): [
        Mistake(
            id="zero-one-labels",
            says="`predict` gives the labels 0 and 1.",
            hint="Some books use those, but the labels here are -1 and +1.",
            fatal="No row labelled -1 is ever predicted rightly, so the perceptron never "
            "converges.",
            costs=["predict"],
            edits=[replace(CHOICE, "np.where(..., 1, 0)")],
        ),
    ],
    (0, 1): [
        Mistake(
            id="threshold-zero",
            says="Your Adaline's `predict` puts the threshold at 0.",
            hint="Adaline moves z towards the labels. What lies halfway between 0 and 1?",
            fatal="About half of the rows labelled 0 are predicted as 1.",
            costs=["predict"],
            edits=[replace(f"{Z} >= 0.5", f"{Z} {test} 0") for test in (">=", ">")],
        ),
        Mistake(
            id="minus-one-labels",
            says="`predict` gives the labels -1 and +1.",
            hint="Some books use those, but the labels here are 0 and 1.",
            fatal="No row labelled 0 is ever predicted rightly.",
            costs=["predict"],
            edits=[replace(CHOICE, "np.where(..., 1, -1)")],
        ),
    ],
}

MISTAKES = [
    Mistake(
        id="net-input-without-bias",
        says="`net_input` leaves out the bias.",
        hint="Without it, the boundary always passes through the origin. What is z for a row of "
        "zeros?",
        fatal="The boundary cannot leave the origin, so separable data stays unseparated.",
        costs=["net_input"],
        edits=[replace("X @ self.w_ + self.b_", "X @ self.w_")],
    ),
    Mistake(
        id="bias-in-weights",
        says="Your class keeps the bias inside `w_`, but it belongs in `b_`.",
        hint="Some books do that. Here `w_` holds one number for each feature, and no more.",
        costs=["net_input"],
        named_by_test=True,
        edits=[
            replace("X @ self.w_ + self.b_", f"X @ self.w_[{weights}] + self.w_[{bias}]")
            | replace("self.b_, self.w_ = start[0], start[1:]", "self.w_ = start")
            | replace("self.w_ += weight_step", f"self.w_[{weights}] += weight_step")
            | replace("self.b_ += bias_step", f"self.w_[{bias}] += bias_step")
            for weights, bias in [("1:", 0), (":-1", -1)]
        ],
    ),
    Mistake(
        id="tie-negative",
        says="Your threshold gives -1 where z is exactly 0.",
        hint=TIE_HINT,
        costs=["tie"],
        shows_in=["predict", "training"],
        edits=[replace(IS_POSITIVE, f"{Z} > ...")],
    ),
    TIE_BETWEEN[LABELS],
    Mistake(
        id="threshold-half",
        says="`predict` puts the threshold at 0.5.",
        hint="That suits the labels 0 and 1. What lies halfway between -1 and +1?",
        costs=["predict"],
        edits=[replace(f"{Z} >= 0", f"{Z} {test} 0.5") for test in (">=", ">")],
    ),
    *FROM_OTHER_BOOKS[LABELS],
    Mistake(
        id="labels-swapped",
        says="`predict` gives the opposite label.",
        hint="Which label belongs to a large positive z?",
        fatal="A model whose z is right gets every label wrong.",
        costs=["predict"],
        edits=[
            replace(CHOICE, f"np.where(..., {LABELS[0]}, 1)"),
            replace(IS_POSITIVE, f"{Z} <= ..."),
        ],
    ),
    Mistake(
        id="raw-scores",
        says="`predict` returns z itself, not labels.",
        hint="That is the job of `net_input`. `predict` has one more step: the threshold.",
        fatal="`predict` returns no labels.",
        costs=["predict"],
        edits=[replace(THRESHOLD, "self.net_input(X)")],
    ),
    Mistake(
        id="single-row-predict",
        says="`predict` handles one row only.",
        hint="It is given a whole table, and owes one label for each row. A Python `if` makes one "
        "decision; NumPy has ways to make one for each element.",
        fatal="`predict` returns no labels for a table.",
        costs=["predict"],
        named_by_test=True,
        edits=[replace(THRESHOLD, f"1 if {IS_POSITIVE} else {LABELS[0]}")],
    ),
]
