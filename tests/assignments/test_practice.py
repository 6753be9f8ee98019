"""The `practice` assignment, through the real commands, on model-written submissions."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from autograder.authoring.init_course import create_course
from autograder.gradebook.register_cells import register

from support import ROOT, notebooks
from support.commands import Commands

pytestmark = pytest.mark.slow
STYLES = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "tests/data/submissions/practice").glob("*.toml"))
}
EXERCISES = ("holdout", "compare", "tuning", "spam", "anomaly", "cascade", "integer")
WRONG = {
    f"{name}-wrong-{number}": (style["cells"], slips)
    for name, style in STYLES.items()
    for number, slips in enumerate(style["wrong"])
}
GRADED = """
def split_rows(X, y, test_size, seed): return {0}
def train_and_report(*_): return {0}
def compare_models(*_): return {0}
def decide(*_): return {0}
def tune_perceptron(*_): return {0}
def train_spam_filter(*_): return {0}
def detection_score(*_): return {0}
def train_first_stage(*_): return {0}
def cascade_predict(*_): return {0}
def quantise(*_): return {0}
def predict_integer(*_): return {0}
class FaultDetector:
    def __init__(self, healthy): pass
    def learn(self, X, y): pass
    def predict(self, X): return {0}
    def ranking(self): return {0}
"""
ODD_RESULTS = ["None", "1", "'text'", "(None, None)", "([1, [2]], {})", "np.full((2, 2), np.nan)"]
# Right in form, but whatever is trained here is trained without the grader's labels.
RECORDED = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

def blind(model, X):
    return model.fit(X, np.arange(len(X)) % 2)

def split_rows(X, y, test_size, seed): return X[:30], X[30:], y[:30], y[30:]
def train_and_report(X, y, X_test, y_test, alpha):
    return blind(Perceptron(penalty="l2", alpha=alpha, early_stopping=True), X), {}
def compare_models(X, *_):
    return {"perceptron": blind(Perceptron(), X), "logistic": blind(LogisticRegression(), X)}
def decide(p, *_): return np.ones(len(p))
def tune_perceptron(X, *_):
    return blind(GridSearchCV(Perceptron(), {"alpha": [0.1, 1]}, cv=3), X), 0.97
def train_spam_filter(*_):
    model = make_pipeline(TfidfVectorizer(), Perceptron())
    return model.fit(*practice_data.message_split()[:2]), 0.9
def detection_score(*_): return 0.875
def train_first_stage(X, y): return Perceptron(max_iter=5).fit(*practice_data.digit_split()[:2])
def cascade_predict(first, strong, X, threshold): return first.predict(X), [False] * len(X)
def quantise(weights, bias): return [0] * len(weights), 0
def predict_integer(*_): return 0
class FaultDetector:
    def __init__(self, healthy): pass
    def learn(self, X, y): pass
    def predict(self, X): return np.zeros(len(X))
    def ranking(self): return ["vibration", "pressure", "temperature"]
"""
# The largest search that the handout allows: 100 candidates on 10 folds.
BIG_SEARCH = """
from sklearn import linear_model, model_selection, pipeline, preprocessing

def tune_perceptron(X_train, y_train, X_test, y_test):
    steps = [("s", preprocessing.StandardScaler()), ("p", linear_model.Perceptron(penalty="l2"))]
    grid = {"p__alpha": np.logspace(-6, -2, 5), "p__eta0": np.logspace(-4, 0, 5)}
    grid["p__max_iter"] = [10, 100, 1000, 10000]
    search = model_selection.GridSearchCV(pipeline.Pipeline(steps), grid, cv=10, n_jobs=-1)
    return search.fit(X_train, y_train), search.score(X_test, y_test)
"""
# The exercise, an edit to its solution, and the mistake that this makes.
FIT = "model.fit(X_train, y_train)"
EDITS = {
    "tie": (
        "cascade",
        "scores[:, -1] - scores[:, -2]",
        "np.array([np.ptp(sorted(set(row))[-2:]) for row in scores])",
        ["tie-for-first-ignored"],
    ),
    "unseeded-estimator": (
        "spam",
        "Perceptron()",
        "Perceptron(random_state=None)",
        ["not-repeatable"],
    ),
    "unseeded-generator": (
        "compare",
        FIT,
        "o = np.random.default_rng().permutation(len(y_train)); model.fit(X_train[o], y_train[o])",
        ["not-repeatable"],
    ),
    "unseeded-folds": (
        "tuning",
        "cv=3",
        "cv=__import__('sklearn').model_selection.KFold(3, shuffle=True)",
        ["not-repeatable"],
    ),
    "seeded-inside": (
        "compare",
        FIT,
        "np.random.seed(3); o = np.random.permutation(len(y_train)); "
        "model.fit(X_train[o], y_train[o])",
        [],
    ),
    "float32": ("holdout", "alpha=alpha", "alpha=float(np.float32(alpha))", []),
}


def notebook(cells):
    document = notebooks.blank("practice")
    for name, source in cells.items():
        notebooks.cell(document, name)["source"] = source
    return document


def in_one_cell(source):
    return dict.fromkeys(EXERCISES, "") | {EXERCISES[-1]: source}


def with_slips(cells, slips):
    for exercise, slip in slips.items():
        assert slip["edit"][0] in cells[exercise]
    return cells | {name: cells[name].replace(*slip["edit"], 1) for name, slip in slips.items()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("practice") / "course")
    assignment = course.assignment("practice")
    register(assignment, assignment.handout_bytes(), {})
    submissions = {name: style["cells"] for name, style in STYLES.items()}
    submissions |= {name: with_slips(*wrong) for name, wrong in WRONG.items()}
    submissions |= {f"odd-{n}": in_one_cell(GRADED.format(r)) for n, r in enumerate(ODD_RESULTS)}
    submissions |= {"recorded": in_one_cell(RECORDED), "blank": {}}
    submissions["big-search"] = {"tuning": BIG_SEARCH}
    for name, (exercise, old, new, _) in EDITS.items():
        submissions[name] = {exercise: notebooks.solution(exercise, "practice").replace(old, new)}
    run = Commands(course.root)
    for name, cells in submissions.items():
        run.submit(name, notebook(cells), "practice.ipynb", "practice")
    return run.json("grade", "practice")


def lost_lines(results, name, exercise):
    """Those that earn less than they do in a right submission."""
    full, earned = (results[n]["exercises"][exercise]["lines"] for n in (next(iter(STYLES)), name))
    return [line for line, worth in full.items() if earned[line] < worth]


@pytest.mark.parametrize("style", STYLES)
def test_a_right_submission_gets_full_marks(results, style):
    faults = {name: found["faults"] for name, found in results[style]["exercises"].items()}
    assert faults == {name: [] for name in EXERCISES}
    assert results[style]["score"] == results[style]["max_score"]


def test_the_largest_allowed_search_gets_full_marks(results):
    tuning = results["big-search"]["exercises"]["tuning"]
    assert (tuning["score"], tuning["faults"]) == (tuning["max_score"], [])


@pytest.mark.parametrize("name", WRONG)
def test_a_slip_is_named_truly_and_charged_once(results, name):
    slips = WRONG[name][1]
    expected = {exercise: ([], []) for exercise in EXERCISES}
    expected |= {exercise: (slip["named"], slip["lost"]) for exercise, slip in slips.items()}
    assert expected == {
        exercise: (found["mistakes"], lost_lines(results, name, exercise))
        for exercise, found in results[name]["exercises"].items()
    }


@pytest.mark.parametrize("name", EDITS)
def test_ties_chance_and_precision(results, name):
    exercise, _, _, mistakes = EDITS[name]
    found = results[name]["exercises"][exercise]
    lost = lost_lines(results, name, exercise)
    assert (found["mistakes"], len(lost)) == (mistakes, len(mistakes))


@pytest.mark.parametrize("number", range(len(ODD_RESULTS)), ids=ODD_RESULTS)
def test_a_result_of_the_wrong_kind_gets_a_sentence(results, number):
    result = results[f"odd-{number}"]
    assert (result["status"], result["score"]) == ("graded", 0)
    messages = [text for found in result["exercises"].values() for text in found["faults"]]
    assert messages
    assert not [message for message in messages if "Error" in message]


def test_answers_that_ignore_the_data_earn_at_most_a_fifth(results):
    assert results["blank"]["score"] == 0
    for name, exercise in results["recorded"]["exercises"].items():
        assert exercise["score"] <= exercise["max_score"] / 5, name


SELF_CHECK = """
import json, sys, selfcheck
failing = {}
for style, cells in json.load(sys.stdin).items():
    namespace = {"__name__": "__main__"}
    exec("\\n".join(cells), namespace)
    failing[style] = [c for e in selfcheck.exercises() for c in selfcheck.failing(e, namespace)]
print(json.dumps(failing))
"""


def test_the_self_checks_pass_every_right_submission(tmp_path):
    folder = shutil.copytree(ROOT / "release" / "practice", tmp_path / "practice")
    setup = "".join(notebooks.cell(notebooks.blank("practice"), "setup")["source"])
    cells = {name: [setup, *style["cells"].values()] for name, style in STYLES.items()}
    done = subprocess.run(
        [sys.executable, "-c", SELF_CHECK],
        input=json.dumps(cells),
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout) == {name: [] for name in STYLES}
