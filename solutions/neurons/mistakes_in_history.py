"""Mistakes in `errors_` and `losses_`."""

from autograder.suite import Mistake, before

RECORD = "self.losses_.append(loss"
SO_FAR = "(self.total if self.losses_ else 0)"


def running(loss):
    """`total` keeps what was recorded, before any halving."""
    return before(RECORD, f"loss = self.total = {loss}")


MISTAKES = [
    Mistake(
        id="history-not-reset",
        says="The count or loss of one epoch runs on into the next.",
        hint="Each entry describes one epoch. Where do you set the running total back to nothing?",
        costs=["history"],
        edits=[
            {"updates = 0": "updates = self.errors_[-1] if self.errors_ else 0"},
            running(f"loss + {SO_FAR}"),
            running(f"(loss + _ * {SO_FAR}) / (_ + 1)"),
            running(f"loss + {SO_FAR} / len(X)"),
        ],
    ),
    Mistake(
        id="loss-not-squared",
        says="`losses_` records the error without squaring it.",
        hint="The loss is the quantity whose derivative your update follows.",
        costs=["history"],
        edits=[
            {"errors**2": "errors"},
            {"errors**2": "abs(errors)"},
            {"errors**2": "-errors"},
            {"errors**2": "errors * 2"},
            {"loss = np.mean(errors**2)": "loss = abs(np.mean(errors))"},
        ],
    ),
    Mistake(
        id="loss-summed",
        says="`losses_` records a sum over the rows in place of a mean.",
        hint="Listing every row twice should not double the loss.",
        costs=["history"],
        edits=[before(RECORD, "loss = loss * len(X)")],
    ),
]
