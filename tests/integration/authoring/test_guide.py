"""docs/authoring.md followed step by step, and its two assignments used."""

import contextlib
import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import msgspec
import pytest
from typer.testing import CliRunner

from autograder.authoring.build import build
from autograder.cli.application import app
from autograder.errors import Problems
from autograder.files import read_tree, write_tree
from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT, notebooks, quiz
from support.commands import Commands
from support.guide import follow

pytestmark = pytest.mark.slow

FORWARD = """
def forward(X, W1, W2):
    H = np.tanh(np.dot(X, W1))
    return H, np.dot(H, W2)
"""
BACKWARD = """
def backward(X, y, W1, W2):
    H, out = forward(X, W1, W2)
    d = (out - y) / len(y)
    dH = d[:, None] * W2 * (1 - H * H)
    return [X.T @ dH, H.T @ d]
"""
CLEAN = """
import pandas as pd
def clean(raw):
    out = raw.assign(station=[name.strip().lower() for name in raw.station])
    out["date"] = pd.to_datetime(out.date, errors="coerce")
    out.loc[out.temp == -999, "temp"] = np.nan
    out = out[out.date.notna()].drop_duplicates()
    return out.sort_values(["station", "date"], ignore_index=True)
"""
REPORT = """
import matplotlib.pyplot as plt
readings = clean(pd.read_csv("data/readings.csv"))
means = readings.groupby("station").temp.mean()
def plot_means(means):
    means.plot.bar(ylabel="mean in °C")
    plt.show()
"""
SELF_CHECKS = """
import json, sys
sys.modules.update(pytest=None, hypothesis=None, autograder=None)
import numpy as np
from selfcheck import failing
for exercise, source in json.load(sys.stdin):
    exec(source, namespace := {"np": np})
    print(*failing(exercise, namespace))
"""


@pytest.fixture(scope="module")
def guided(pristine_course, tmp_path_factory):
    root = shutil.copytree(pristine_course, tmp_path_factory.mktemp("guide") / "course")

    class InProcess(Commands):
        def __call__(self, *arguments, program):
            if program != "autograder":
                return super().__call__(*arguments, program=program)
            if arguments[0] == "audit":  # The audit's own tests cover the mutants.
                arguments = (*arguments, "--no-mutants")
            with contextlib.chdir(root):
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, done.output
            return done

    printed = follow((ROOT / "docs/authoring.md").read_text(encoding="utf-8"), InProcess(root))
    return SimpleNamespace(root=root, printed=printed)


def results(root, name, students):
    found = {}
    with start_workers(Course(root).assignment(name), Options(), 1) as pool:
        for student, answers in students.items():
            notebook = json.loads((root / f"release/{name}/{name}.ipynb").read_bytes())
            for exercise, source in answers.items() if isinstance(answers, dict) else ():
                notebooks.cell(notebook, exercise)["source"] = source
            files = {f"{name}.ipynb": notebooks.as_bytes(notebook)}
            files = files if isinstance(answers, dict) else {"work.py": answers.encode()}
            found[student] = pool.grade(Upload(files)).result
            assert found[student].status == "graded", (student, found[student].notes)
    return found


def scores(found):
    return {name: [each.score for each in found[name].exercises.values()] for name in found}


def test_the_audit_passes(guided):
    assert "1 of 1 known mistakes caught, 1 named, 1 caught by the self-checks" in guided.printed


def test_tables_variables_and_figures_are_graded(guided):
    sloppy = CLEAN.replace(".strip().lower()", "")
    found = results(
        guided.root,
        "weather",
        {
            "right": {"clean": CLEAN, "report": REPORT},
            "script": CLEAN + REPORT,
            "blank": {},
            "sloppy cleaning": {"clean": sloppy, "report": REPORT},
            "lost column": {
                "clean": CLEAN.replace("return out", "return out[['station', 'date']]")
            },
            "two faults": {"clean": CLEAN, "report": "means = pd.Series()\nplot_means = print"},
        },
    )
    by_name = scores(found)
    assert [by_name[name] for name in ("right", "script", "blank")] == [[4, 3], [4, 3], [0, 0]]
    assert found["blank"].exercises["report"].mistakes == ["not-attempted"]
    assert by_name["sloppy cleaning"][0] < 4 and by_name["sloppy cleaning"][1] == 3
    assert by_name["lost column"][0] < 4
    assert by_name["two faults"] == [4, 0]


def test_an_earlier_slip_is_charged_once_and_shows_nothing_of_the_reference(guided):
    slip = FORWARD.replace("np.tanh", "")
    sigmoid = BACKWARD.replace("(1 - H * H)", "H * (1 - H)")
    prying = """
def backward(X, y, W1, W2):
    raise ValueError(str(forward.__code__.co_names + forward.__code__.co_varnames))
"""
    found = results(
        guided.root,
        "network",
        {
            "right": {"forward": FORWARD, "backward": BACKWARD},
            "slip": {"forward": slip, "backward": BACKWARD},
            "script": slip + BACKWARD,
            "unwritten": {"backward": BACKWARD},
            "two slips": {"forward": slip, "backward": sigmoid},
            "prying": {"forward": slip, "backward": prying},
        },
    )
    lost = scores(found)["slip"][0]
    assert lost < 3
    assert scores(found) == {
        "right": [3, 5],
        "slip": [lost, 5],
        "script": [lost, 5],
        "unwritten": [0, 5],
        "two slips": [lost, 2],
        "prying": [lost, 0],
    }
    (fault,) = found["two slips"].exercises["backward"].faults
    assert [each.id for each in fault.mistakes] == ["sigmoid-slope"]
    assert b"tanh" not in msgspec.json.encode(found["prying"].exercises["backward"])


def test_public_tests_run_without_the_kit_and_hold_no_solution(guided):
    answers = [
        ("forward", FORWARD),
        ("forward", FORWARD.replace("np.tanh", "")),
        ("backward", FORWARD + BACKWARD),
        ("backward", FORWARD + BACKWARD.replace("H.T @ d", "H.T @ out")),
    ]
    release = guided.root / "release/network"
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", SELF_CHECKS], input=json.dumps(answers), cwd=release, text=True
    )
    assert printed.split("\n")[:4] == [
        "",
        "public_forward_layers",
        "",
        "public_backward_output_gradient",
    ]
    released = b"".join(read_tree(release).values())
    for hidden in (b"np.tanh", b"np.outer", b"st.integers", b"'rows': 7"):
        assert hidden not in released


def test_all_problems_are_listed_with_their_lines(guided, tmp_path):
    root = shutil.copytree(guided.root, tmp_path / "course")
    suite = """from autograder.suite import points, public

def test_unmarked(work):
    pass

@points(forward=1)
def test_wrong(work):
    assert work.forward.__class__ is int

@points(forward=1)
def test_empty(work):
    pass

@points(froward=1)
def test_misspelt(work):
    pass

@public
@points(forward=1)
def test_telling(work):
    import numpy as np
    X = W1 = W2 = np.eye(2)
    hidden = np.tanh(X @ W1)
    assert np.allclose(work.forward(X, W1, W2), (hidden, hidden @ W2))
"""
    files = {"test_more.py": suite, "test_syntax.py": "\nx = (", "test_import.py": "import absent"}
    write_tree(root / "tests/hidden/network", {name: text.encode() for name, text in files.items()})
    quiz.edit(root / "solutions/network/backward.py", r"1 - hidden", "1 - hiden")
    quiz.edit(root / "source/network/network.ipynb", r"np\.tanh\(X", "np.sin(X")
    before = read_tree(root)
    with pytest.raises(Problems) as raised:
        build(Course(root).assignment("network"))
    for place, cause in [
        ("network.ipynb, cell 'forward'", "was edited in the notebook"),
        ("test_import.py:1", "No module named 'absent'"),
        ("test_syntax.py:2", "SyntaxError"),
        ("test_more.py:3", "needs @points"),
        ("test_more.py:8", "`assert work.forward.__class__ is int` does not hold"),
        ("test_more.py:11", "stub of forward earns points"),
        ("test_more.py:15", "no answer cell 'froward'"),
        ("test_more.py:20", "holds code from the solution"),
        ("solutions/network/backward.py:6", "NameError: name 'hiden'"),
    ]:
        assert any(f"{place}: " in each and cause in each for each in raised.value.problems), place
    assert read_tree(root) == before
