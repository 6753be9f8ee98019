import signal
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest

from autograder.cli import common
from autograder.cli.application import app

from support import ROOT, notebooks


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {
        "numpy",
        "nbgrader",
        "nbformat",
        "sqlalchemy",
        "pytest",
        "rich",
        "jinja2",
    }


@pytest.mark.parametrize("command", [command.name for command in app.registered_commands])
def test_every_command_has_help(command):
    done = subprocess.run(
        [sys.executable, "-m", "autograder", command, "--help"], capture_output=True, check=True
    )
    assert b"Usage:" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["grade", "nerons"], 1, "This course has: neurons"),
        (["try", "neurons", "nowhere.ipynb"], 2, "does not exist"),
        (["init", "source"], 1, "not an empty folder"),
        (["feedback", "neurons"], 1, "Nothing is graded yet"),
    ],
)
def test_bad_input_gets_a_sentence(run, arguments, status, message):
    done = run(*arguments, status=status)
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_version(run):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert run("--version").stdout.split() == [project["name"], project["version"]]


INTERRUPTED_IMPORT = """
import runpy, signal, sys

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {error}

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
runpy.run_module("autograder", run_name="__main__")
"""


@pytest.mark.parametrize("error", ["KeyboardInterrupt", "ImportError"])
@pytest.mark.parametrize("module", ["typer", "autograder.layout"])
def test_ctrl_c_during_an_import(run, module, error):
    script = INTERRUPTED_IMPORT.format(module=module, error=error)
    done = run("-c", script, "export", program=sys.executable, status=128 + signal.SIGINT)
    assert "Traceback" not in done.stderr


def test_outside_a_course(run, tmp_path):
    assert "autograder init" in run("grade", "neurons", cwd=tmp_path, status=1).stderr


def test_json_has_the_fixed_fields_and_every_status(run, course):
    run.submit("wrong", notebooks.wrong())
    run.submit("broken", b"{")
    (course / "submitted/absent/neurons").mkdir(parents=True)
    lines = run.json("grade", "neurons")
    assert {
        name: (line["status"], line["score"], line["max_score"]) for name, line in lines.items()
    } == {
        "absent": ("missing", None, 30),
        "broken": ("unreadable", None, 30),
        "wrong": ("graded", 29.5, 30),
    }
    perceptron = lines["wrong"]["exercises"]["perceptron"]
    assert (perceptron["score"], perceptron["max_score"], perceptron["mistakes"]) == (
        9.5,
        10,
        ["tie-negative"],
    )
    assert lines["broken"]["notes"]


def test_a_students_escape_codes_do_not_reach_the_terminal(run):
    path = run.submit("noisy", notebooks.answered(sgd="raise ValueError('\\x1b[2J')"))
    assert "ValueError: ?[2J" in run("try", "neurons", path).stdout


def test_without_a_terminal_a_long_run_logs_its_progress(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(common, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    with common.progress_bar("Grading") as progress:
        for done in range(1, 8):
            clock[0] += 4
            progress(done, 7)
    assert capsys.readouterr().err == "Grading: 3 of 7\nGrading: 6 of 7\n"
