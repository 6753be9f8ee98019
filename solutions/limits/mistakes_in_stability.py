"""Mistakes in the curvature and the largest stable rate."""

from autograder.suite import Mistake, insert_before, replace

MEAN = "rows.T @ rows / len(X)"
STEEPEST = "np.linalg.eigvalsh(H).max()"

MISTAKES = [
    Mistake(
        id="curvature-not-averaged",
        says="The curvature is not divided by the number of rows.",
        hint="The loss is a mean, so listing every row twice must not change H. Which of the two "
        "numbers in `X.shape` is n?",
        costs=["curvature"],
        edits=[
            replace(MEAN, "rows.T @ rows"),
            replace(MEAN, "rows.T @ rows / X.shape[1]"),
            replace(MEAN, "rows.T @ rows / rows.shape[1]"),
            replace(MEAN, "rows.T @ rows / max(len(X) - 1, 1)"),
        ],
    ),
    Mistake(
        id="curvature-of-rows",
        says="`curvature` multiplies in the other order, which gives an n × n matrix.",
        hint="H has a row and a column for each weight and for the bias, not for each example.",
        fatal="The result is not a curvature in the weights.",
        costs=["curvature"],
        edits=[replace("rows.T @ rows", "rows @ rows.T")],
    ),
    Mistake(
        id="curvature-doubled",
        says="`curvature` is twice too large.",
        hint="The true second derivative has a factor 2, but our update absorbs it into η.",
        costs=["curvature"],
        edits=[replace("rows.T @ rows", "2 * rows.T @ rows")],
    ),
    Mistake(
        id="curvature-centred",
        says="`curvature` subtracts the columns' means first.",
        hint="Adaline meets the rows as they are, and their distance from the origin is much of "
        "what makes the bowl steep.",
        fatal="Adaline diverges below the rate that follows from it.",
        costs=["curvature"],
        edits=[
            insert_before("rows = np.column_stack(...)", "X = X - X.mean(axis=0)"),
            replace(MEAN, "np.cov(rows.T)"),
        ],
    ),
    Mistake(
        id="rate-halved",
        says="Your rate is half of the limit.",
        hint="At your rate the steepest direction lands on its lowest point in one step. How far "
        "may a step overshoot before the distance grows?",
        costs=["rate"],
        edits=[replace("2 / steepest", "1 / steepest")],
    ),
    Mistake(
        id="rate-inverted",
        says="Your rate grows with the curvature.",
        hint="Does a steeper bowl allow larger steps, or smaller ones?",
        fatal="Adaline diverges below that rate.",
        costs=["rate"],
        edits=[
            replace("2 / steepest", text) for text in ("steepest / 2", "steepest", "2 * steepest")
        ],
    ),
    Mistake(
        id="wrong-eigenvalue",
        says="You use an eigenvalue that need not be the largest.",
        hint="One diverging direction is enough, so the steepest decides. `eigvalsh` sorts upwards,"
        " and `eig` and `eigvals` do not sort at all.",
        fatal="Adaline diverges below that rate.",
        costs=["rate"],
        edits=[
            replace(STEEPEST, "np.linalg.eigvalsh(H).min()"),
            replace(STEEPEST, "np.linalg.eigvals(H)[0].real"),
            replace(STEEPEST, "np.linalg.eigvals(H)[-1].real"),
        ],
    ),
    Mistake(
        id="not-an-eigenvalue",
        says="You use the largest entry, the trace or the size of H, not its largest eigenvalue.",
        hint="The steepest direction is seldom along an axis. See `np.linalg.eigvalsh`.",
        fatal="The result is not the rate at which Adaline begins to diverge.",
        costs=["rate"],
        edits=[replace(STEEPEST, text) for text in ("H.max()", "np.trace(H)", "np.linalg.norm(H)")],
    ),
]
