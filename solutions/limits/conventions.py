"""Other right ways to answer. A course can switch each one off."""

from autograder.suite import Convention, insert_after, insert_before, replace

CONVENTIONS = [
    Convention(
        id="whole-bound",
        says="The bound rounded down to a whole number of updates.",
        costs=["mistake_bound"],
        edits=[replace("return most_updates", "return int(most_updates)")],
    ),
    Convention(
        id="sample-deviation",
        says="The standard deviation with n − 1 in place of n.",
        costs=["training_rows"],
        edits=[replace("X_train.std(axis=0)", "X_train.std(axis=0, ddof=1)")],
    ),
    Convention(
        id="constant-column-zeroed",
        says="A column that is constant in the training rows set to 0 in the test rows too.",
        costs=["constant_column"],
        edits=[insert_before("return train, test", "test[:, constant] = 0")],
    ),
    Convention(
        id="bias-last",
        says="The extra 1 at the end of each row, in place of the start.",
        costs=["curvature"],
        edits=[insert_after("rows = ...", "rows = np.roll(rows, -1, axis=1)")],
    ),
]
