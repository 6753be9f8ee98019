"""The students' self-checks: the general runner, and the checks of `neurons`."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

ROOT = Path(__file__).resolve().parents[3]
EXERCISES = ("perceptron", "adaline", "sgd")
REFERENCE = {name: (ROOT / f"solutions/neurons/{name}.py").read_text() for name in EXERCISES}
STUBS = {
    name: re.sub(
        r"### BEGIN SOLUTION.*?### END SOLUTION", "raise NotImplementedError()", text, flags=re.S
    )
    for name, text in REFERENCE.items()
}
CORPUS = sorted(ROOT.glob("tests/data/corpus/set_[ab]/*.toml"))

MEAN_CHECKS = '''
from selfcheck import expect, self_check

@self_check("mean")
def one_number(work):
    """`mean` of one number is that number."""
    expect("mean([5])", 5, work["mean"]([5]), "Return the number.")

@self_check("mean", needs=[one_number])
def two_numbers(work):
    """`mean` averages."""
    expect("mean([1, 3])", 2, work["mean"]([1, 3]), "Divide by the count.")
'''


@pytest.fixture
def folder(tmp_path):
    """The `neurons` folder, with the runner as it is in the kit."""
    shutil.copytree(ROOT / "release/neurons", tmp_path, dirs_exist_ok=True)
    for name in ("selfcheck.py", "selfcheck_cells.py", "test_selfcheck.py"):
        shutil.copy(ROOT / "autograder/student" / name, tmp_path)
    return tmp_path


@pytest.fixture
def selfcheck(folder, monkeypatch):
    """That folder's runner, kept apart from modules of the same names in other tests."""
    names = [path.stem for path in folder.glob("*.py")]
    displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    monkeypatch.syspath_prepend(folder)
    yield importlib.import_module("selfcheck")
    for name in names:
        sys.modules.pop(name, None)
    sys.modules.update(displaced)


def set_rules(folder, **changes):
    path = folder / "rules.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def define(*cells):
    namespace = {"np": np, "__name__": "__main__"}
    for cell in cells:
        exec(cell, namespace)
    return namespace


def write_answers(folder, answers, extra=()):
    notebook = nbformat.read(folder / "neurons.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    notebook.cells[2:2] = [nbformat.v4.new_code_cell(source) for source in extra]
    nbformat.write(notebook, folder / "neurons.ipynb")
    return notebook


def run_pytest(folder):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest"]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )


class TestRunner:
    @pytest.fixture
    def check_mean(self, folder, selfcheck, capsys):
        (folder / "checks.py").write_text(MEAN_CHECKS)

        def run(source):
            exec("assert check('mean') is None", define(source) | {"check": selfcheck.check})
            return capsys.readouterr()

        return run

    def test_right_answer_writes_nothing_to_stderr(self, check_mean):
        out, err = check_mean("def mean(v):\n print('noise'); return sum(v) / len(v)")
        assert "2 of 2 self-checks pass" in out
        assert "noise" not in out
        assert err == ""

    def test_wrong_answer_gets_both_values_and_a_hint(self, check_mean):
        out, err = check_mean("def mean(v): return sum(v)")
        assert "Expected mean([1, 3]) to be 2, not 4.\n    Hint: Divide by the count." in out
        assert "1 of 2 self-checks pass" in err

    def test_a_consequence_is_not_a_second_failure(self, check_mean):
        out, _ = check_mean("def mean(v): return 0")
        assert out.startswith("[FAILED] `mean` of one number")
        assert "averages" not in out

    def test_a_check_that_needs_hypothesis_is_skipped_without_it(
        self, check_mean, folder, monkeypatch
    ):
        extra = "\n@self_check('mean')\ndef drawn(work):\n    import hypothesis\n"
        (folder / "checks.py").write_text(MEAN_CHECKS + extra)
        monkeypatch.setitem(sys.modules, "hypothesis", None)
        out, err = check_mean("def mean(v): return sum(v) / len(v)")
        assert "[skipped] drawn" in out and "2 of 2 self-checks pass" in out and not err

    def test_an_experiment_says_each_warning_once_and_never_raises(self, selfcheck, capsys):
        namespace = define("import warnings\ndef mean(v):\n    return v / 0")
        cell = """with experiment():
            warnings.simplefilter("always")
            for _ in range(45): warnings.warn("Slow")
            mean(1)"""
        exec(cell, namespace | {"experiment": selfcheck.experiment})
        out, err = capsys.readouterr()
        assert out == "UserWarning: Slow\n"
        assert "ZeroDivisionError" in err and "line 3 of your cell, in `mean`" in err

    def test_stub_is_not_started(self, check_mean):
        out, err = check_mean("def mean(v): raise NotImplementedError()")
        assert (out, err) == ("", "mean: not started yet.\n")

    def test_missing_definition_is_named(self, check_mean):
        assert "could not check. `mean` is not defined" in check_mean("").err

    def test_exception_points_at_the_students_line(self, check_mean):
        out, _ = check_mean("def mean(v):\n import statistics\n return statistics.mean([])")
        assert "StatisticsError" in out
        assert "line 3 of your cell, in `mean`" in out

    def test_exit_does_not_end_the_run(self, check_mean):
        assert "SystemExit" in check_mean("def mean(v): raise SystemExit").out

    @pytest.mark.parametrize("body", ["pass", "\n  try: v[0]\n  except Exception: pass"])
    def test_endless_loop_is_stopped(self, check_mean, body):
        tracer = sys.gettrace()
        assert "loop for ever" in check_mean(f"def mean(v):\n while True: {body}").out
        assert sys.gettrace() is tracer

    def test_waiver_applies_to_check_but_not_to_failing(self, check_mean, folder, selfcheck):
        set_rules(folder, waived={"mean": ["two_numbers"]})
        source = "def mean(v): return sum(v)"
        assert check_mean(source).err == ""
        assert selfcheck.failing("mean", define(source)) == ["two_numbers"]

    def test_stock_autograde_fails_closed(self, check_mean, monkeypatch):
        monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
        with pytest.raises(RuntimeError, match="no marks"):
            check_mean("def mean(v): return sum(v) / len(v)")

    def test_silent_in_the_sandbox(self, check_mean, monkeypatch):
        monkeypatch.setenv("AUTOGRADER_SANDBOX", "1")
        assert check_mean("") == ("", "")

    def test_other_rules_format_is_refused(self, check_mean, folder):
        set_rules(folder, format=2)
        with pytest.raises(ValueError, match="Fetch the assignment again"):
            check_mean("")


def test_setup_imports_nothing_heavy(folder):
    (setup,) = [c for c in nbformat.read(folder / "neurons.ipynb", 4).cells if c.id == "setup"]
    code = f"{setup.source}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).split()
    assert "selfcheck" in loaded
    assert not {"autograder", "hypothesis", "matplotlib", "pytest", "sklearn"} & set(loaded)


def test_pytest_survives_magics_and_scratch_cells(folder):
    scratch = [
        "%matplotlib inline\n!echo hello\nnp.mean?\n%time ZERO = 0",
        "%%writefile other.py\nZERO = 100",
        "1 / 0",
        "def broken(:",
    ]
    answers = {name: text.replace(">= 0", ">= ZERO") for name, text in REFERENCE.items()}
    write_answers(folder, answers, scratch)
    done = run_pytest(folder)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("self-checks pass") == 3
    assert not (folder / ".hypothesis").exists()


def test_pytest_fails_in_sentences(folder):
    answers = {
        "perceptron": REFERENCE["perceptron"].replace("X @ self.w_", "X @ self.weights"),
        "adaline": REFERENCE["adaline"].replace("def fit(self, X, y):", "def fit(self, X, y)"),
        "sgd": STUBS["sgd"],
    }
    write_answers(folder, answers)
    done = run_pytest(folder)
    assert done.returncode == 1
    assert "return X @ self.weights + self.b_" in done.stdout
    assert "Python cannot read line" in done.stdout
    assert "sgd: not started yet." in done.stdout
    assert "Traceback" not in done.stdout


@pytest.mark.slow
def test_notebook_runs_to_the_end_with_stubs_and_fails_their_cells(folder):
    notebook = write_answers(folder, STUBS | {"perceptron": REFERENCE["perceptron"]})
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()
    cells = {cell.id: cell for cell in notebook.cells}
    assert [determine_grade(cells[f"{name}-check"])[0] for name in EXERCISES] == [10, 0, 0]
    assert "image/png" in cells["xor-experiment"].outputs[0].data
    assert "not started yet" in cells["sgd-experiment"].outputs[0].text


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("step * x, step", "step, step", "Each weight's step needs its own feature"),
        ("self.errors_.append", "    self.errors_.append", "an entry for each row"),
    ],
)
def test_the_first_failure_has_the_true_hint(selfcheck, old, new, hint):
    namespace = define(REFERENCE["perceptron"].replace(old, new))
    assert hint in selfcheck.report("perceptron", namespace).first.detail


START = "rng.normal(0, 0.01, X.shape[1] + 1)"


@pytest.mark.parametrize(
    ("convention", "exercise", "edits"),
    [
        ("any-start", "adaline", {START: "np.zeros(X.shape[1] + 1)"}),
        ("half-step", "perceptron", {"self.eta * error": "self.eta * label"}),
        (
            "margin-test",
            "perceptron",
            {
                START: "np.zeros(X.shape[1] + 1)",
                "label - self.predict(x)": "2 * label * (label * self.net_input(x) <= 0)",
            },
        ),
        (
            "early-stop",
            "perceptron",
            {"append(updates)": "append(updates)\n            if not updates: break"},
        ),
        ("double-step", "sgd", {"self.eta * error": "2 * self.eta * error"}),
        ("half-loss", "adaline", {"np.mean(errors**2)": "np.mean(errors**2) / 2"}),
        ("loss-after", "sgd", {"np.mean(errors**2)": "np.mean((y - self.net_input(X)) ** 2)"}),
        ("any-order", "sgd", {"rng.permutation(len(X))": "rng.random(len(X)).argsort()"}),
    ],
)
def test_checks_follow_the_accepted_conventions(folder, selfcheck, convention, exercise, edits):
    source = REFERENCE[exercise]
    for old, new in edits.items():
        source = source.replace(old, new)
    others = ["any-start"] if convention == "margin-test" else []
    set_rules(folder, accepted=[convention, *others])
    assert selfcheck.failing(exercise, define(source)) == []
    set_rules(folder, accepted=others)
    assert selfcheck.failing(exercise, define(source)) != []
    assert selfcheck.failing(exercise, define(REFERENCE[exercise])) == []


def test_right_submissions_in_any_style_pass(selfcheck):
    assert CORPUS
    for path in CORPUS:
        namespace = define(*tomllib.loads(path.read_text())["cells"].values())
        for exercise in EXERCISES:
            assert selfcheck.failing(exercise, namespace) == [], (path.name, exercise)


def test_one_spelling_of_each_catalogued_mistake_is_caught(selfcheck):
    tried = set()
    for path in CORPUS:
        submission = tomllib.loads(path.read_text())
        for wrong in submission["wrong"]:
            if len(wrong["mistakes"]) == 1 and wrong["mistakes"][0] not in tried:
                tried.update(wrong["mistakes"])
                cells, exercise = dict(submission["cells"]), wrong["exercise"]
                for old, new in wrong["edits"]:
                    cells[exercise] = cells[exercise].replace(old, new)
                assert selfcheck.failing(exercise, define(*cells.values())), wrong["what"]
    assert len(tried) >= 44
