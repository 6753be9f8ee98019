"""Mistakes in the radius, the margin and the bound."""

from autograder.suite import Mistake, replace

EXTENDED = "np.column_stack([np.ones(len(X)), X])"
LENGTHS = "np.linalg.norm(extended, axis=1)"
SMALLEST = "np.min(y * z)"
BOUND = "(R / gamma) ** 2"

MISTAKES = [
    Mistake(
        id="bias-coordinate-forgotten",
        says="You leave out the bias coordinate.",
        hint="The bias is learned like a weight whose feature is always 1. So every row has an "
        "extra 1, and the weight vector has b as an extra entry.",
        costs=["bias_coordinate"],
        shows_in=["radius", "margin", "curvature", "rate"],
        edits=[
            replace(EXTENDED, "X"),
            replace("w @ w + b**2", "w @ w"),
            replace("X @ w + b", "X @ w") | replace("w @ w + b**2", "w @ w"),
            replace("H = curvature(X)", "H = X.T @ X / len(X)"),
        ],
    ),
    Mistake(
        id="radius-squared",
        says="`radius` gives R², not R.",
        hint="A length is the square root of the sum of squares.",
        costs=["radius"],
        edits=[replace("lengths.max()", "lengths.max() * lengths.max()")],
    ),
    Mistake(
        id="radius-not-longest",
        says="`radius` gives the average or the shortest length, not the longest.",
        hint="A ball of radius R around the origin must hold every extended row.",
        fatal="The rows do not lie within that radius, so the bound does not hold.",
        costs=["radius"],
        edits=[
            replace("lengths.max()", "lengths.mean()"),
            replace("lengths.max()", "lengths.min()"),
        ],
    ),
    Mistake(
        id="radius-not-by-row",
        says="`radius` measures the columns or the whole table, not each row.",
        hint="Print the lengths before you take the largest: there should be one for each row.",
        fatal="The result is not the length of any row.",
        costs=["radius"],
        edits=[
            replace(LENGTHS, "np.linalg.norm(extended, axis=0)"),
            replace(LENGTHS, "np.linalg.norm(extended)"),
        ],
    ),
    Mistake(
        id="one-added-to-length",
        says="`radius` adds the extra 1 to the length, after the square root.",
        hint="The 1 is a coordinate like the others. How long is the vector (1, 2, 2)?",
        fatal="The result is not the length of any row.",
        costs=["radius"],
        edits=[replace(LENGTHS, "np.linalg.norm(X, axis=1) + 1")],
    ),
    Mistake(
        id="margin-not-normalised",
        says="`margin` does not divide by the length of the weights.",
        hint="Doubling w and b leaves the boundary where it is, so it must not change the margin.",
        fatal="Scaling the weights gives any margin at all, so the bound does not hold.",
        costs=["margin"],
        edits=[replace("... / size", "...")],
    ),
    Mistake(
        id="margin-over-squared-length",
        says="`margin` divides by the squared length of the weights.",
        hint="Doubling w and b must not change the margin. Is a square root missing?",
        fatal="Scaling the weights gives any margin at all, so the bound does not hold.",
        costs=["margin"],
        edits=[replace("size", "size**2")],
    ),
    Mistake(
        id="margin-not-smallest",
        says="`margin` takes the largest or the average y·z, not the smallest.",
        hint="The theorem needs a number that every row reaches, so the worst row decides.",
        fatal="Some rows are nearer than that margin, so the bound does not hold.",
        costs=["margin"],
        edits=[replace(SMALLEST, "np.max(y * z)"), replace(SMALLEST, "np.mean(y * z)")],
    ),
    Mistake(
        id="margin-never-positive",
        says="`margin` gives 0 for every boundary that separates the classes.",
        hint="If you keep the smallest value so far, what must it start at?",
        fatal="No data ever gets a bound.",
        costs=["margin"],
        edits=[replace(SMALLEST, f"min({SMALLEST}, 0)")],
    ),
    Mistake(
        id="margin-ignores-labels",
        says="`margin` takes the smallest z, whatever the row's label.",
        hint="A negative z is good for a row labelled -1. What is positive for every right row?",
        fatal="A boundary that separates the classes gets a negative margin.",
        costs=["margin"],
        edits=[replace(SMALLEST, "np.min(z)")],
    ),
    Mistake(
        id="net-input-without-bias",
        says="`margin` leaves b out of z.",
        hint="What is z for a row of zeros?",
        fatal="The result is the margin of another boundary.",
        costs=["margin"],
        edits=[replace("X @ w + b", "X @ w")],
    ),
    Mistake(
        id="margin-unsigned",
        says="`margin` is never negative, even with a row on the wrong side.",
        hint="The sign of y·z says whether a row is on its correct side. Keep it.",
        fatal="The margin cannot tell a boundary with rows on the wrong side.",
        costs=["wrong_side"],
        edits=[
            replace(SMALLEST, "np.min(np.abs(z))"),
            replace(SMALLEST, f"abs({SMALLEST})"),
            replace(SMALLEST, f"max({SMALLEST}, 0)"),
        ],
    ),
    Mistake(
        id="bound-not-squared",
        says="`mistake_bound` does not square the whole ratio R/γ.",
        hint="Doubling both R and γ must leave the bound as it is, and halving γ makes it four "
        "times as large.",
        fatal="A perceptron can make more updates than that bound.",
        costs=["mistake_bound"],
        edits=[
            replace(BOUND, "R / gamma"),
            replace(BOUND, "R / gamma**2"),
            replace(BOUND, "R**2 / gamma"),
        ],
    ),
    Mistake(
        id="bound-inverted",
        says="`mistake_bound` divides γ by R.",
        hint="Should a narrower margin allow more updates, or fewer?",
        fatal="A perceptron can make more updates than that bound.",
        costs=["mistake_bound"],
        edits=[replace(BOUND, "(gamma / R) ** 2")],
    ),
    Mistake(
        id="bound-without-separation",
        says="`mistake_bound` treats a negative margin like a positive one.",
        hint="A boundary with a row on the wrong side proves nothing, but squaring hides the sign.",
        fatal="It promises an end to training that may never end.",
        costs=["no_bound"],
        named_by_test=True,
        edits=[replace("gamma <= 0", "gamma == 0"), replace("gamma <= 0", "False")],
    ),
]
