"""Mistakes in what `fit` promises, whatever it learns. The tests name most of these themselves."""

from autograder.suite import Mistake, insert_after, insert_before, replace

ALL_OF_FIT = ["update", "epochs", "iris_and_xor", "shapes", "history", "shuffle", "partial_fit"]
ALL_OF_FIT += ["returns_self", "starts_afresh", "keeps_inputs"]
EACH_EPOCH = "for _ in ...:"
SET_START = "self.b_, self.w_ = ..."

MISTAKES = [
    Mistake(
        id="no-return-self",
        says="Training does not return the model itself.",
        hint="`Model().fit(X, y).predict(X)` has to work. Look at how the method ends.",
        costs=["returns_self"],
        named_by_test=True,
        edits=[replace("return self", "return None")],
    ),
    Mistake(
        id="state-carried-over",
        says="A second `fit`, or a second model, keeps weights or history from before.",
        hint="Whatever `fit` learns should be created inside `fit`, each time it is called.",
        costs=["starts_afresh"],
        named_by_test=True,
        edits=[
            insert_before(SET_START, "if hasattr(self, 'w_'): start = np.append(self.b_, self.w_)"),
            replace("self.errors_ = []", "self.errors_ = getattr(self, 'errors_', [])"),
            replace("self.losses_ = []", "type(self).losses_ = getattr(self, 'losses_', [])"),
        ],
    ),
    Mistake(
        id="seed-ignored",
        says="`seed` does not control the random choices: equal fits differ, or every seed "
        "shuffles alike.",
        hint="Everything random should come from one generator, which `fit` makes from the seed.",
        costs=["starts_afresh"],
        named_by_test=True,
        edits=[
            replace("np.random.default_rng(self.seed)", "np.random.default_rng()"),
            insert_after("rng = self._start_afresh(X)", "rng = np.random.default_rng(1)"),
        ],
    ),
    Mistake(
        id="mutates-input",
        says="Training changes the caller's `X` or `y`.",
        hint="`*=`, `+=`, item assignment and in-place shuffles all write into the array that you "
        "were given, and a row of `X` is a view of `X`.",
        costs=["keeps_inputs"],
        shows_in=["training"],
        edits=[
            insert_after("self.b_ += bias_step", "x *= step").only("perceptron", "sgd"),
            insert_after("self.b_ += bias_step", "x *= self.eta").only("perceptron", "sgd"),
            insert_before("self.losses_ = []", "X, mine = X.copy(), X\nmine *= 2"),
        ],
    ),
    Mistake(
        id="never-ends",
        says="Your code does not stop.",
        hint="Some data can never be separated, and a loss need not settle. Train for at most "
        "`n_epochs` epochs, and check that every `while` loop moves towards its end.",
        fatal="Training never returns.",
        costs=[],
        on_timeout=True,
        edits=[replace("range(self.n_epochs)", "iter(int, 1)")],
    ),
    Mistake(
        id="library-model",
        says="Your class hands the training to a ready-made estimator.",
        hint="Write the update yourself with NumPy. scikit-learn is fine in your experiments.",
        costs=ALL_OF_FIT,
        named_by_test=True,
        edits=[
            insert_before(
                EACH_EPOCH,
                "from sklearn.linear_model import SGDRegressor\nSGDRegressor(max_iter=1).fit(X, y)",
            )
        ],
    ),
    Mistake(
        id="fixed-width",
        says="Your code works for two features only.",
        hint="Take the number of features from `X`, and let no line name a particular column.",
        fatal="The class fails on any data that does not have two features.",
        costs=["shapes"],
        shows_in=["net_input", "predict", "training", "partial_fit"],
        spoils=lambda case=None, **_: case is None or len(case["X"][0]) != 2,
        edits=[insert_before(SET_START, "start = np.resize(start, 3)")],
    ),
]
