"""Mistakes in `anomaly`, `cascade` and `integer`."""

from autograder.suite import Mistake, insert_before, replace

BALANCED = "(caught + 1 - false_alarms) / 2"
SCALED = "self.scaler.transform(X)"
LEARN = f"self.model.partial_fit({SCALED}, y, classes=[0, 1])"
PREDICT = f"self.model.predict({SCALED})"
LEAD = "scores[:, -1] - scores[:, -2]"
SCALE = "127 / np.abs(weights).max()"

MISTAKES = [
    Mistake(
        id="plain-accuracy",
        says="`detection_score` is plain accuracy, although the classes are unbalanced.",
        hint="A detector that never raises the alarm must score 0.5, however rare faults are. "
        "Score each class by itself, then average.",
        costs=["detection_score"],
        edits=[replace(BALANCED, "np.mean(y_true == y_pred)")],
    ),
    Mistake(
        id="recall-only",
        says="`detection_score` counts only the faults that were caught.",
        hint="A detector that always raises the alarm would be perfect. Healthy readings are the "
        "other half of the score.",
        fatal="A detector that always raises the alarm gets a perfect score.",
        costs=["detection_score"],
        edits=[replace(BALANCED, "caught")],
    ),
    Mistake(
        id="starts-afresh",
        says="`learn` starts the training afresh, instead of going on from the weights so far.",
        hint="`fit` starts over, and so does a new `Perceptron`. Make one in `__init__`, and call "
        "its `partial_fit` for each batch.",
        fatal="The detector forgets all but the last batch.",
        costs=["online"],
        named_by_test=True,
        edits=[
            replace(LEARN, f"self.model.fit({SCALED}, y)"),
            insert_before(LEARN, "self.model = Perceptron()"),
        ],
    ),
    Mistake(
        id="needs-a-fault-in-each-batch",
        says="`learn` fails on a batch that has no fault.",
        hint="Faults are rare, so a batch cannot tell you which classes exist. You know them.",
        fatal="The detector fails on an ordinary stream.",
        costs=["online"],
        named_by_test=True,
        edits=[replace("[0, 1]", "np.unique(y)")],
    ),
    Mistake(
        id="readings-not-scaled",
        says="The readings are not scaled in both `learn` and `predict`.",
        hint="Pressure is in the hundreds and vibration near 2. Fit a scaler on `healthy`, and "
        "put every reading through it.",
        fatal="The detector does not find the faults.",
        costs=["detects"],
        named_by_test=True,
        edits=[
            replace(SCALED, "X"),
            replace(PREDICT, "self.model.predict(X)"),
        ],
    ),
    Mistake(
        id="scaler-refitted",
        says="Each batch is scaled by its own statistics.",
        hint="The same reading then means something else in each batch, and a batch full of "
        "faults looks normal. Use `transform`, not `fit_transform`.",
        fatal="A batch full of faults looks healthy.",
        costs=["detects"],
        named_by_test=True,
        edits=[
            replace(
                LEARN, "self.model.partial_fit(self.scaler.fit_transform(X), y, classes=[0, 1])"
            ),
            replace(PREDICT, "self.model.predict(StandardScaler().fit_transform(X))"),
        ],
    ),
    Mistake(
        id="ranked-by-signed-weight",
        says="`ranking` sorts the weights with their signs.",
        hint="A large negative weight matters as much as a large positive one: it says that a "
        "drop is the warning.",
        fatal="The most influential sensor can come last.",
        costs=["ranking"],
        named_by_test=True,
        edits=[replace("np.abs(self.model.coef_[0])", "self.model.coef_[0]")],
    ),
    Mistake(
        id="ranking-reversed",
        says="`ranking` puts the least influential sensor first.",
        hint="Python and NumPy sort from small to large.",
        fatal="The most influential sensor comes last.",
        costs=["ranking"],
        named_by_test=True,
        edits=[replace("-influence", "influence")],
    ),
    Mistake(
        id="top-score-as-lead",
        says="You judge certainty by the highest score alone.",
        hint="Two digits can both score high. What counts is the lead over the runner-up.",
        costs=["passing"],
        edits=[
            replace(LEAD, "scores[:, -1]"),
            replace(LEAD, "abs(scores[:, -1])"),
            replace(LEAD, "abs(scores).max(1)"),
        ],
    ),
    Mistake(
        id="tie-for-first-ignored",
        says="Where two classes share the highest score, you take the lead over the next one down.",
        hint="The runner-up is then level with the winner, so the lead is 0. `np.unique` and `set` "
        "drop one of the two.",
        costs=["passing"],
        edits=[replace(LEAD, "scores[:, -1] - [row[row < row[-1]].max() for row in scores]")],
    ),
    Mistake(
        id="sure-images-passed",
        says="You pass on the images of which the first stage is sure.",
        hint="A large lead means sure. The strong model is for the others.",
        fatal="The strong model never sees the images that need it.",
        costs=["passing"],
        edits=[
            replace("lead < threshold", "lead >= threshold"),
            replace("lead < threshold", "lead > threshold"),
        ],
    ),
    Mistake(
        id="lead-at-threshold-passed",
        says="You also pass on an image whose lead equals the threshold.",
        hint="Only a lead below the threshold is unsure, so a threshold of 0 passes nothing on.",
        costs=["passing"],
        edits=[replace("lead < threshold", "lead <= threshold")],
    ),
    Mistake(
        id="column-as-label",
        says="You return the column of the highest score, not its label.",
        hint="They agree only if the classes are 0, 1, 2, … Use `predict`, or `classes_`.",
        fatal="The results are not labels.",
        costs=["labels"],
        named_by_test=True,
        edits=[replace("first.predict(X)", "first.decision_function(X).argmax(axis=1)")],
    ),
    Mistake(
        id="strong-sees-everything",
        says="The strong model is run on every image.",
        hint="Then the first stage saves nothing. Select the unsure rows before you call it.",
        costs=["economy"],
        named_by_test=True,
        edits=[replace("strong.predict(X[passed])", "strong.predict(X)[passed]")],
    ),
    Mistake(
        id="strong-called-with-nothing",
        says="You call the strong model even if no image is passed on.",
        hint="scikit-learn's models refuse an array without rows.",
        fatal="The cascade fails whenever the first stage is sure of every image.",
        costs=["economy"],
        named_by_test=True,
        edits=[replace("passed.any()", "True")],
    ),
    Mistake(
        id="bias-not-scaled",
        says="`quantise` scales the weights but not the bias.",
        hint="The bias is the weight of a feature that is always 1. Multiply it by the same "
        "factor, or the boundary moves.",
        fatal="The chip gives other labels than the float model.",
        costs=["agreement"],
        named_by_test=True,
        edits=[replace("round(bias * scale)", "round(bias)")],
    ),
    Mistake(
        id="bias-dropped",
        says="`quantise` loses the bias.",
        hint="Without it the boundary passes through the origin. Treat it as one more weight.",
        fatal="The chip gives other labels than the float model.",
        costs=["agreement"],
        named_by_test=True,
        edits=[replace("round(bias * scale)", "0")],
    ),
    Mistake(
        id="weights-too-coarse",
        says="Your integer weights use too little of their range, so rounding changes the model.",
        hint="Before you round, stretch the weights until the largest is near 127 in size. The "
        "bias has 32 bits of its own, and need not limit the factor.",
        fatal="The chip gives other labels than the float model.",
        costs=["agreement"],
        named_by_test=True,
        edits=[
            replace(SCALE, "127 / np.abs([*weights, bias]).max()"),
            replace(SCALE, "3 / np.abs(weights).max()"),
        ],
    ),
    Mistake(
        id="weights-out-of-range",
        says="Some of your integer weights do not fit into 8 bits.",
        hint="The weight that is largest in size sets the factor, and it may be negative.",
        fatal="The chip cannot hold the weights.",
        costs=["agreement"],
        named_by_test=True,
        edits=[
            replace(SCALE, "127 / abs(weights.max())"),
            replace("127", "128"),
            replace(SCALE, "1000"),
            replace("127", "128")
            | replace(
                "round(weight * scale)", "np.rint(weight * scale).astype(int).astype(np.int8)"
            ),
        ],
    ),
    Mistake(
        id="sum-without-bias",
        says="`predict_integer` forgets the bias.",
        hint="What is z for a row of zeros?",
        fatal="The chip gives other labels than the float model.",
        costs=["predict_integer"],
        edits=[replace("total = bias", "total = 0")],
    ),
    Mistake(
        id="zero-counts-as-1",
        says="`predict_integer` gives 1 where z is exactly 0.",
        hint="scikit-learn gives 0 there, and with integers it really happens.",
        costs=["predict_integer"],
        edits=[replace("total > 0", "total >= 0")],
    ),
    Mistake(
        id="minus-one-label",
        says="`predict_integer` gives the labels -1 and +1.",
        hint="The labels here are 0 and 1.",
        costs=["predict_integer"],
        edits=[replace("1 if ... else 0", "1 if ... else -1")],
    ),
    Mistake(
        id="float-arithmetic",
        says="`predict_integer` computes with floats.",
        hint="One float, such as a sum that starts at 0.0, or a `/`, turns all that follows into "
        "floats.",
        costs=["integers_only"],
        named_by_test=True,
        edits=[
            replace("total = bias", "total = 0.0 + bias"),
            replace("weight * value", "weight * float(value)"),
        ],
    ),
]
