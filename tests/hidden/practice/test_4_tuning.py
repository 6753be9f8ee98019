"""The grid search."""

from autograder.suite import Mismatch, Table, points, show

from .measures import accuracy, usable
from .training import Training

TUNED = ("alpha", "eta0", "max_iter")


@points(tuning=1.5)
def test_search(work):
    """`GridSearchCV` tunes `alpha`, `eta0` and `max_iter` of a penalised perceptron, on 3+ folds"""
    search = usable(Training(work).run()["search"])
    tried = search["tried"]
    assert tried, "Your search does not try a `Perceptron`."
    values = {name: sorted({each[name] for each in tried}) for name in TUNED}
    table = Table("What your search tries", [], [[name, show(values[name])] for name in TUNED])
    if fixed := [f"`{name}`" for name in TUNED if len(values[name]) < 2]:
        evidence = Mismatch(
            f"There is only one valid value for {', '.join(fixed)}.", lambda: [table]
        )
        work.blame("setting-not-tuned", evidence)
    if not any(each["penalty"] for each in tried):
        work.blame("alpha-without-penalty", "Every candidate has `penalty=None`.")
    if search["scaled_before"]:
        work.blame("scaler-outside-search", "The search gets rows that are already transformed.")
    assert search["folds"] >= 3, f"Your search has {search['folds']} fold(s), and needs at least 3."


@points(tuning=1)
def test_test_accuracy(work):
    """The accuracy is that of the winning model on the test rows"""
    Training(work).reported("score", "accuracy", accuracy)
