"""Mistakes in standardising."""

from autograder.suite import Mistake, insert_before, replace

ALL_ROWS = "np.vstack([X_train, X_test])"
MEAN_OF_ALL = replace("X_train.mean", f"{ALL_ROWS}.mean")
SPREAD_OF_ALL = replace("X_train.std", f"{ALL_ROWS}.std")
ONE_MEAN = replace("(...).mean", "(...).ravel().mean")
ONE_SPREAD = replace("(...).std", "(...).ravel().std")
TEST = "(X_test - mean) / scale"
OWN_MEAN, OWN_SPREAD = "X_test.mean(axis=0)", "X_test.std(axis=0)"
SCALE = "np.where(constant, 1.0, spread)"
SCALING_LINES = ["training_rows", "test_rows", "constant_column", "any_shape"]

MISTAKES = [
    Mistake(
        id="test-rows-leak",
        says="The test rows leak into the mean or the standard deviation.",
        hint="The test rows stand for data that has not arrived yet. Changing them must not change "
        "the scaled training rows.",
        costs=["test_rows"],
        shows_in=["training_rows"],
        edits=[MEAN_OF_ALL | SPREAD_OF_ALL, MEAN_OF_ALL, SPREAD_OF_ALL],
    ),
    Mistake(
        id="test-rows-refitted",
        says="The test rows are scaled by their own mean or standard deviation.",
        hint="The model learned on the training rows' scale. The same flower must get the same "
        "numbers in either table.",
        fatal="A model gets the test rows on another scale than it learned.",
        costs=["test_rows"],
        edits=[
            replace(TEST, f"(X_test - {OWN_MEAN}) / {OWN_SPREAD}"),
            replace(TEST, f"(X_test - {OWN_MEAN}) / X_test.std(axis=0, ddof=1)"),
            replace(TEST, f"(X_test - {OWN_MEAN}) / scale"),
            replace(TEST, f"(X_test - mean) / {OWN_SPREAD}"),
        ],
    ),
    Mistake(
        id="test-rows-not-scaled",
        says="The test rows miss the shift, the division or both.",
        hint="Nothing is measured on the test rows, but they get the same two steps as the others.",
        fatal="A model gets the test rows on another scale than it learned.",
        costs=["test_rows"],
        edits=[
            replace(TEST, "X_test.copy()"),
            replace(TEST, "X_test - mean"),
            replace(TEST, "X_test / scale"),
        ],
    ),
    Mistake(
        id="divided-by-variance",
        says="You divide by the variance, not the standard deviation.",
        hint="The scaled columns should have standard deviation 1. Is a square root missing?",
        costs=["training_rows"],
        edits=[replace("(...).std", "(...).var")],
    ),
    Mistake(
        id="one-scale-for-all",
        says="You take one mean or standard deviation for the whole table.",
        hint="Each column has its own unit, so each needs its own two numbers. Look up `axis`.",
        fatal="The columns stay on different scales.",
        costs=["training_rows"],
        only=["scaling"],
        edits=[ONE_MEAN | ONE_SPREAD, ONE_MEAN, ONE_SPREAD],
    ),
    Mistake(
        id="nothing-scaled",
        says="`standardise` returns the tables as they came.",
        hint="Do you return the arrays that you computed, or the arguments?",
        fatal="The function does nothing.",
        costs=[*SCALING_LINES, "keeps_inputs"],
        edits=[replace("return train, test", "return X_train, X_test")],
    ),
    Mistake(
        id="not-centred",
        says="The columns are divided, but their means are not subtracted.",
        hint="Each scaled training column should have mean 0.",
        costs=["training_rows"],
        edits=[replace("... - mean", "...")],
    ),
    Mistake(
        id="only-centred",
        says="The columns are shifted, but not divided by their standard deviations.",
        hint="Each scaled training column should have standard deviation 1.",
        fatal="The columns stay on different scales.",
        costs=["training_rows"],
        edits=[replace("... / scale", "...")],
    ),
    Mistake(
        id="brackets-missing",
        says="Only the mean is divided by the standard deviation.",
        hint="Python divides before it subtracts.",
        fatal="The columns stay on different scales.",
        costs=["training_rows"],
        edits=[replace("(... - mean) / scale", "... - mean / scale")],
    ),
    Mistake(
        id="min-max-scaling",
        says="You scale each column to run from 0 to 1.",
        hint="That is another kind of scaling. Standardising gives mean 0 and standard "
        "deviation 1.",
        costs=["training_rows"],
        edits=[
            replace("X_train.mean", "X_train.min")
            | replace("X_train.std(axis=0)", "np.ptp(X_train, axis=0)")
        ],
    ),
    Mistake(
        id="constant-column-divided",
        says="A constant column turns into `nan` or infinity.",
        hint="Its standard deviation is 0. What does the handout say to divide by?",
        fatal="No model can learn from `nan` or infinity.",
        costs=["constant_column"],
        named_by_test=True,
        edits=[replace(SCALE, "spread")],
    ),
    Mistake(
        id="constant-column-blows-up",
        says="A new value in a constant column turns into a huge number.",
        hint="A tiny divisor hides the problem in the training rows only. What does the handout "
        "say to divide by?",
        fatal="One huge feature decides every prediction.",
        costs=["constant_column"],
        named_by_test=True,
        edits=[replace(SCALE, "spread + 1e-8"), replace(SCALE, "np.maximum(spread, 1e-12)")],
    ),
    Mistake(
        id="mutates-input",
        says="`standardise` changes the caller's tables.",
        hint="`-=` and `/=` write into the array that you were given. Make new arrays.",
        costs=["keeps_inputs"],
        named_by_test=True,
        edits=[
            insert_before("return train, test", "X_train -= mean"),
            insert_before("return train, test", "X_test[:] = test"),
        ],
    ),
    Mistake(
        id="library-scaler",
        says="`standardise` calls a ready-made scaler.",
        hint="Later you should. Here the exercise is to write one, with NumPy alone.",
        costs=SCALING_LINES,
        named_by_test=True,
        edits=[
            insert_before(
                "train = ...",
                "from sklearn.preprocessing import StandardScaler\n"
                "scale = StandardScaler().fit(X_train).scale_",
            )
        ],
    ),
]
