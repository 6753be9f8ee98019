"""Right answers to `limits` and `practice` may use pandas, and return its types."""

import pytest

from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT, notebooks
from support.grading import Grader

pytestmark = pytest.mark.slow
# By exercise, edits to its solution.
LIMITS = {
    "bound": {
        "np.linalg.norm(extended, axis=1)": "pd.DataFrame(extended).pow(2).sum(axis=1) ** 0.5",
        "X @ w + b": "pd.DataFrame(X).dot(w) + b",
    },
    "scaling": {
        "mean = X_": "X_train, X_test = pd.DataFrame(X_train), pd.DataFrame(X_test)\n    mean = X_",
        "std(axis=0)": "std(ddof=0)",
        "np.ptp(X_train, axis=0) == 0": "X_train.nunique() == 1",
    },
    "stability": {"rows.T @ rows": "pd.DataFrame(rows).T @ pd.DataFrame(rows)"},
    "xor_line": {"(labels == y)": "pd.DataFrame(labels == y)"},
    "xor_map": {"np.column_stack([x1, x2, x1 * x2])": "pd.DataFrame(dict(a=x1, b=x2, c=x1 * x2))"},
    "xor_net": {"[either, both], output": "pd.DataFrame([either, both]), pd.Series(output)"},
}
PRACTICE = {
    "holdout": {"split(X, y, test_size=": "split(pd.DataFrame(X), pd.Series(y), test_size="},
    "compare": {
        "logistic.predict_proba(X_test)[:, 1]": "pd.DataFrame(logistic.predict_proba(X_test))[1]",
        "np.where(probability * miss_cost >": "(pd.Series(probability) * miss_cost >",
        "alarm_cost, 1, 0)": "alarm_cost).astype(int)",
    },
    "tuning": {"fit(X_train, y_train)": "fit(pd.DataFrame(X_train), pd.Series(y_train))"},
    "spam": {"fit(texts_train, y_train)": "fit(pd.Series(texts_train), pd.Series(y_train))"},
    "anomaly": {
        "np.mean(y_pred[y_true == 1])": "pd.Series(y_pred).groupby(y_true).mean()[1]",
        "[self.NAMES[column] for column in np.argsort(-influence)]": (
            "pd.Series(influence, self.NAMES).sort_values(ascending=False).index"
        ),
    },
    "cascade": {"return labels, passed": "return pd.Series(labels), pd.Series(passed)"},
    "integer": {
        "[round(weight * scale) for weight in weights]": (
            "(pd.Series(weights) * scale).round().astype(int)"
        )
    },
}


@pytest.mark.parametrize(
    ("name", "edits"), [("limits", LIMITS), ("practice", PRACTICE)], ids=["limits", "practice"]
)
def test_full_marks(name, edits):
    notebook = notebooks.blank(name)
    for exercise, edit in edits.items():
        source = notebooks.solution(exercise, name)
        for old, new in edit.items():
            assert old in source
            source = source.replace(old, new)
        notebooks.cell(notebook, exercise)["source"] = f"import pandas as pd\n{source}"
    with start_workers(Course(ROOT).assignment(name), Options(), 1) as pool:
        result = Grader(pool).files({f"{name}.ipynb": notebooks.as_bytes(notebook)})
    faults = {key: [f.message for f in each.faults] for key, each in result.exercises.items()}
    assert faults == {exercise: [] for exercise in edits}
    assert (result.status, result.score) == ("graded", result.max_score)
