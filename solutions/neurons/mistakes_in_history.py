"""Mistakes in `errors_` and `losses_`."""

from autograder.suite import Mistake, insert_before, replace

RECORD = "self.losses_.append(...)"
COUNT = "self.errors_.append(updates)"
SO_FAR = "(self.total if self.losses_ else 0)"


def running(loss):
    """`total` keeps what was recorded, before any halving."""
    return insert_before(RECORD, f"loss = self.total = {loss}")


MISTAKES = [
    Mistake(
        id="history-not-reset",
        says="The count or loss of one epoch runs on into the next.",
        hint="Each entry describes one epoch. Where do you set the running total back to nothing?",
        costs=["history"],
        edits=[
            replace("updates = 0", "updates = self.errors_[-1] if self.errors_ else 0"),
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
            replace("errors**2", "errors"),
            replace("errors**2", "abs(errors)"),
            replace("errors**2", "-errors"),
            replace("errors**2", "errors * 2"),
            replace("loss = np.mean(errors**2)", "loss = abs(np.mean(errors))"),
            replace("loss = np.mean(errors**2)", "loss = np.linalg.norm(errors) / len(X)"),
        ],
    ),
    Mistake(
        id="loss-of-mean-error",
        says="`losses_` records the square of the mean error.",
        hint="Errors of opposite signs then cancel. Square each error first.",
        costs=["history"],
        edits=[replace("loss = np.mean(errors**2)", "loss = np.mean(errors) ** 2")],
    ),
    Mistake(
        id="loss-of-last-row",
        says="`losses_` records the error of each epoch's last row alone.",
        hint="Does each row add to the epoch's total, or replace it?",
        costs=["history"],
        only=["sgd"],
        edits=[
            insert_before(RECORD, f"loss = errors[-1] ** 2{rest}") for rest in ("", " / len(X)")
        ],
    ),
    Mistake(
        id="count-doubled",
        says="`errors_` holds twice the number of updates.",
        hint="For a wrong row, y − ŷ is 2 or -2. Such a row should count once.",
        costs=["history"],
        edits=[replace(COUNT, "self.errors_.append(2 * updates)")],
    ),
    Mistake(
        id="count-as-share",
        says="`errors_` holds the share of the rows that caused an update, not their number.",
        hint="Only Adaline's history is a mean.",
        costs=["history"],
        edits=[replace(COUNT, "self.errors_.append(updates / len(X))")],
    ),
    Mistake(
        id="right-rows-counted",
        says="`errors_` counts the rows that caused no update.",
        hint="Once the perceptron has converged, its entries should be 0.",
        costs=["history"],
        edits=[replace(COUNT, "self.errors_.append(len(X) - updates)")],
    ),
    Mistake(
        id="last-epoch-not-recorded",
        says="You stop at the first epoch with no update, before it is recorded in `errors_`.",
        hint="You may stop there, but `errors_` must then end with that 0.",
        costs=["history"],
        edits=[insert_before(COUNT, "if not updates: break")],
    ),
    Mistake(
        id="loss-summed",
        says="`losses_` records a sum over the rows in place of a mean.",
        hint="Listing every row twice should not double the loss.",
        costs=["history"],
        edits=[insert_before(RECORD, "loss = loss * len(X)")],
    ),
]
