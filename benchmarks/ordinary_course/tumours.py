"""scikit-learn: a split, a pipeline and a search, on the breast cancer data that it ships."""

from benchmarks.ordinary_course import solution, ways
from support.ordinary import answer, by_hand, cell, check, given

FILES = {}
_SPLIT = "return train_test_split(X, y, test_size=0.25, stratify=y, random_state=0)"
_FIT = "return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)"
_TUNE = """tree = DecisionTreeClassifier(random_state=0)
search = GridSearchCV(tree, {'max_depth': depths}, cv=3)
return search.fit(X, y).best_params_['max_depth']"""
_BY_HAND = """def accuracy(depth):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
    return cross_val_score(tree, X, y, cv=3).mean()
return max(depths, key=accuracy)"""
CELLS = [
    cell("# Tumours\nTell benign from malignant.", "markdown"),
    given(
        "load",
        """from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

X, y = load_breast_cancer(return_X_y=True)""",
    ),
    answer("split", solution("split(X, y)", _SPLIT)),
    check(
        "splits",
        2,
        "# A quarter is held out, with the classes in proportion\n"
        "X_train, X_test, y_train, y_test = split(X, y)\nassert len(X_test) == 143",
        "assert y_test.sum() == 90 and (split(X, y)[1] == X_test).all()",
    ),
    answer("fit", solution("fit(X, y)", _FIT)),
    check(
        "fits",
        3,
        "# The model converges, and is accurate\nmodel = fit(X[::2], y[::2])\n"
        "assert model.score(X[1::2], y[1::2]) > 0.9",
        "assert fit(1000 * X[::2], y[::2]).score(1000 * X[1::2], y[1::2]) > 0.95",
    ),
    answer("tune", solution("best_depth(X, y, depths)", _TUNE)),
    check(
        "tunes",
        3,
        "# The depth is chosen by cross-validation\nassert best_depth(X, y, [1, 3]) == 3",
        "assert best_depth(X[:, 8:10], y, [2, 30]) == 2",
    ),
    cell("Why is the scaler inside the pipeline?", "markdown"),
    by_hand("why", 2, "So that it never sees the held-out rows."),
]
ANSWERS = {
    "split": ways(
        "split(X, y)",
        [_SPLIT, "return train_test_split(X, y, stratify=y, random_state=7)"],
        [_SPLIT.replace("0.25", "0.75"), _SPLIT.replace("stratify=y", "shuffle=False")],
    ),
    "fit": ways(
        "fit(X, y)",
        [_FIT, _FIT.replace("Regression()", "Regression(C=0.5)")],
        ["return LogisticRegression().fit(X, y)", _FIT.replace(".fit(X, y)", "")],
    ),
    "tune": ways(
        "best_depth(X, y, depths)",
        [_TUNE, _BY_HAND],
        [
            _BY_HAND.replace("max(d", "min(d"),
            _BY_HAND.replace(
                "cross_val_score(tree, X, y, cv=3).mean()", "tree.fit(X, y).score(X, y)"
            ),
        ],
    ),
    "why": (["To keep the test data out of the scaling."], []),
}
