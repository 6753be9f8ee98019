"""Other right ways to write the three classes. The handout's rubric quotes each `says`."""

from autograder.suite import Convention, insert_after, insert_before, replace

LABELS = (-1, 1)  # The setting `labels` replaces this line: see labels.toml.
START = "rng.normal(0, 0.01, X.shape[1] + 1)"
ORDER = "rng.permutation(len(X))"
FULL_ERROR = "2 * label" if LABELS == (-1, 1) else "2 * label - 1"

HALF_STEP = Convention(
    id="half-step",
    says="A step of η·y in place of η·(y − ŷ), for the weights and the bias alike.",
    only=["perceptron"],
    costs=["update"],
    edits=[insert_before("step = ...", "error = label")],
)

CONVENTIONS = [
    Convention(
        id="any-start",
        says="Any starting weights that depend only on `seed` and the number of features: zeros, "
        "a constant, or numbers from any seeded generator.",
        costs=["update"],
        # The draws matter only when `any-order` is off: SGD's orders come from this generator next.
        follows=replace(START, "np.array(observed['start'])")
        | insert_after("start = ...", "rng.normal(size=observed.get('draws', 0))"),
        edits=[
            replace(START, "np.zeros(X.shape[1] + 1)"),
            replace(START, "np.append(0, rng.normal(0, 0.1, X.shape[1]))"),
            replace(START, "np.full(X.shape[1] + 1, 0.1)"),
            replace(START, "np.random.RandomState(self.seed).uniform(-1, 1, X.shape[1] + 1)"),
        ],
    ),
    *([HALF_STEP] if LABELS == (-1, 1) else []),  # A label of 0 would make no step.
    Convention(
        id="margin-test",
        says="Counting a row as a mistake whenever y·z ≤ 0, with a step of 2·η·y.",
        costs=["update"],
        edits=[
            insert_before(
                "if error != 0:", f"error = {FULL_ERROR} if self.net_input(x) == 0 else error"
            )
        ],
    ),
    Convention(
        id="early-stop",
        says="Stopping after the first epoch with no update. `errors_` then ends with that 0.",
        costs=["history"],
        edits=[insert_after("self.errors_.append(updates)", "if not updates: break")],
    ),
    Convention(
        id="double-step",
        says="Keeping the derivative's factor of 2, for the weights and the bias alike.",
        only=["adaline", "sgd"],
        costs=["update"],
        shows_in=["training", "partial_fit"],
        edits=[replace("self.eta", "self.eta * 2")],
    ),
    Convention(
        id="half-loss",
        says="Recording half of the mean squared error.",
        costs=["history"],
        edits=[replace("self.losses_.append(loss)", "self.losses_.append(loss / 2)")],
    ),
    Convention(
        id="loss-after",
        says="Recording the mean squared error over all rows after each epoch.",
        costs=["history"],
        # The slice keeps mistakes in the errors of the update from matching this line as well.
        edits=[insert_before("loss = ...", "errors = y - self.net_input(X[:])")],
    ),
    Convention(
        id="any-order",
        says="Any way of drawing each epoch's order of the rows from `seed`.",
        costs=["shuffle"],
        follows=replace(ORDER, "observed['orders'][len(self.losses_)]"),
        edits=[
            replace(ORDER, "np.argsort(rng.random(len(X)))"),
            replace(
                ORDER, "np.random.default_rng([self.seed, self.n_epochs - _]).permutation(len(X))"
            ),
        ],
    ),
]
