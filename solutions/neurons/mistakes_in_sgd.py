"""Mistakes in shuffling and in `partial_fit`. The tests name these from the order that they see."""

from autograder.suite import Mistake, replace

ORDER = "rng.permutation(len(X))"

MISTAKES = [
    Mistake(
        id="labels-not-shuffled",
        says="Shuffling separates the rows from their labels.",
        hint="`X` and `y` have to be put in the very same order.",
        fatal="The model learns from labels that belong to other rows.",
        costs=["shuffle"],
        named_by_test=True,
        edits=[
            replace("y[order]", "y"),
            replace("y[order]", f"y[{ORDER} if self.shuffle else order]"),
        ],
    ),
    Mistake(
        id="same-order-every-epoch",
        says="Every epoch uses the same shuffled order.",
        hint="Is the order drawn before the loop, or the generator made again inside it?",
        costs=["shuffle"],
        named_by_test=True,
        edits=[replace(ORDER, "np.random.default_rng(self.seed).permutation(len(X))")],
    ),
    Mistake(
        id="shuffle-ignored",
        says="`shuffle` makes no difference: your SGD always shuffles, or never does.",
        hint="Compare two fits that differ only in `shuffle`. If you draw an order, is it used?",
        costs=["shuffle"],
        named_by_test=True,
        edits=[replace("self.shuffle", "True"), replace("self.shuffle", "False")],
    ),
    Mistake(
        id="shuffle-inverted",
        says="Your SGD shuffles when `shuffle` is false, and keeps the order when it is true.",
        hint="Read your condition aloud.",
        costs=["shuffle"],
        named_by_test=True,
        edits=[replace("self.shuffle", "not self.shuffle")],
    ),
    Mistake(
        id="rows-repeated",
        says="A shuffled epoch visits some rows twice and misses others.",
        hint="Drawing rows at random is not shuffling them. An epoch uses each row exactly once.",
        costs=["shuffle"],
        named_by_test=True,
        edits=[replace(ORDER, "rng.integers(len(X), size=len(X))")],
    ),
    Mistake(
        id="partial-fit-resets",
        says="`partial_fit` starts afresh, and forgets what was learnt before.",
        hint="It should make starting weights only when the model has none yet.",
        fatal="A model cannot learn from a stream if it forgets each earlier batch.",
        costs=["partial_fit"],
        named_by_test=True,
        edits=[replace('not hasattr(self, "w_")', "True")],
    ),
]
