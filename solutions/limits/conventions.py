"""Other right ways to answer. A course can switch each one off."""

from autograder.suite import Convention, before

CONVENTIONS = [
    Convention(
        id="whole-bound",
        says="The bound rounded down to a whole number of updates.",
        costs=["mistake_bound"],
        edits=[{"return most_updates": "return int(most_updates)"}],
    ),
    Convention(
        id="sample-deviation",
        says="The standard deviation with n − 1 in place of n.",
        costs=["training_rows"],
        edits=[{".std(axis=0)": ".std(axis=0, ddof=1)"}],
    ),
    Convention(
        id="constant-column-zeroed",
        says="A column that is constant in the training rows set to 0 in the test rows too.",
        costs=["constant_column"],
        edits=[before("return train, test", "test[:, constant] = 0")],
    ),
    Convention(
        id="bias-last",
        says="The extra 1 at the end of each row, in place of the start.",
        costs=["curvature"],
        edits=[before("return rows.T", "rows = np.roll(rows, -1, axis=1)")],
    ),
]
