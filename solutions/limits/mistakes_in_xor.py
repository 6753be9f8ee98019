"""Mistakes in the three XOR exercises."""

from autograder.suite import Mistake, replace

NO_BIAS = replace("[-1.5, -0.5, 0.5, 1.5]", "[0]")
FINER = replace("[-1, 0, 1]", "[-2, -1, 0, 1, 2]")
SHARES, COUNTS = "(labels == y).mean(axis=1)", "(labels == y).sum(axis=1)"
FEATURES = "[x1, x2, x1 * x2]"
OUTPUT = "[1, -1, -1]"

MISTAKES = [
    Mistake(
        id="lines-through-origin",
        says="You try only lines through the origin.",
        hint="Such a line always gives (0, 0) the same label. Vary the bias too.",
        fatal="The search misses lines that separate the rows.",
        costs=["best_line"],
        edits=[NO_BIAS, NO_BIAS | FINER, NO_BIAS | FINER | replace("z >= 0", "z > 0")],
    ),
    Mistake(
        id="no-negative-weights",
        says="You try no negative weights.",
        hint="Which line gives +1 to (0, 0) alone?",
        fatal="The search misses lines that separate the rows.",
        costs=["best_line"],
        edits=[replace("[-1, 0, 1]", "[0, 1]")],
    ),
    Mistake(
        id="not-a-line",
        says="You give each corner its best label, even where no line can do that.",
        hint="Two of the 16 ways to label the corners are out of a line's reach.",
        fatal="It claims that a line separates XOR.",
        costs=["xor_accuracy"],
        edits=[
            replace(
                "np.where(z >= 0, 1, -1)",
                "np.array([np.where(m >> (X @ [2, 1]).astype(int) & 1, 1, -1) for m in range(16)])",
            )
        ],
    ),
    Mistake(
        id="zero-one-labels",
        says="Your lines predict 0 and 1, so no row labelled -1 ever counts as right.",
        hint="The labels here are -1 and +1.",
        fatal="No row labelled -1 ever counts as right.",
        costs=["best_line"],
        edits=[replace("np.where(..., 1, -1)", "np.where(..., 1, 0)")],
    ),
    Mistake(
        id="accuracy-not-a-share",
        says="You return a count or a percentage, not a share.",
        hint="Three rows out of four is 0.75.",
        costs=["share"],
        edits=[replace(SHARES, COUNTS), replace("accuracies.max()", "100 * accuracies.max()")],
    ),
    Mistake(
        id="accuracy-over-four",
        says="You divide by 4, whatever the number of rows.",
        hint="A corner can be missing, or occur many times.",
        fatal="The result is no accuracy unless there are four rows.",
        costs=["share"],
        edits=[replace(SHARES, f"{COUNTS} / 4")],
    ),
    Mistake(
        id="linear-features",
        says="On the corners, each of your features is a weighted sum of the inputs plus a "
        "constant.",
        hint="A weighted sum of such features is still a line. Squaring one input does not help, "
        "as 0² = 0 and 1² = 1. You need a feature in which the two inputs act together.",
        fatal="No boundary separates XOR in such features.",
        costs=["separable"],
        named_by_test=True,
        edits=[replace("x1 * x2", "x1 + x2"), replace(FEATURES, "[x1, x2, x1**2, x2**2]")],
    ),
    Mistake(
        id="features-transposed",
        says="Your table has a row for each feature, not for each example.",
        hint="`np.array([a, b])` makes rows of a and b. `np.column_stack` makes columns.",
        costs=["row_by_row"],
        named_by_test=True,
        edits=[replace(f"np.column_stack({FEATURES})", f"np.array({FEATURES})")],
    ),
    Mistake(
        id="network-inverted",
        says="Your network gives the opposite label at every corner.",
        hint="The hidden layer does its job. Which signs turn the output unit round?",
        fatal="The network gets every corner wrong.",
        costs=["network"],
        named_by_test=True,
        edits=[replace(OUTPUT, "[-1, 1, 1]")],
    ),
    Mistake(
        id="hidden-zero-one",
        says="Your weights would work if the hidden units gave 0 and 1.",
        hint="They give -1 and +1. Work out the output unit's z again with those.",
        costs=["network"],
        named_by_test=True,
        edits=[replace(OUTPUT, "[1, -2, -0.5]")],
    ),
    Mistake(
        id="tie-negative",
        says="Your weights would work if a unit gave -1 where z is exactly 0.",
        hint="It gives +1. Move the bias so that no corner lies on a unit's boundary.",
        costs=["network"],
        named_by_test=True,
        edits=[replace("[1, 1, -0.5]", "[1, 1, 0]") | replace("[1, 1, -1.5]", "[1, 1, -1]")],
    ),
    Mistake(
        id="threshold-for-bias",
        says="Your weights would work if each unit's last number were subtracted.",
        hint="It is a bias, and is added. A unit that fires from a threshold t up has b = -t.",
        costs=["network"],
        named_by_test=True,
        edits=[replace("-0.5", "0.5") | replace("-1.5", "1.5") | replace(OUTPUT, "[1, -1, 1]")],
    ),
]
