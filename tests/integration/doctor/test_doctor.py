"""`autograder doctor`, and libraries that the sandbox cannot read."""

import os
import shutil
from pathlib import Path

import numpy
import pytest

from autograder.doctor.checkup import check_all
from autograder.doctor.course import check_exchange
from autograder.doctor.trial import run_trial
from autograder.files import write_tree
from autograder.layout import Course
from autograder.sandbox import launcher
from autograder.sandbox.confine import ABI_CAP_VARIABLE

from support import quiz
from support.commands import Commands


@pytest.fixture
def run(pristine_quiz, tmp_path):
    return Commands(shutil.copytree(pristine_quiz, tmp_path / "course"))


def linked(package, tmp_path):
    """The environment in which it is installed as a link, which Landlock does not follow."""
    (tmp_path / "site-packages").mkdir(exist_ok=True)
    (tmp_path / "site-packages" / package.name).symlink_to(package)
    return {"PYTHONPATH": str(tmp_path / "site-packages")}


@pytest.mark.slow
def test_a_machine_that_is_ready(run):
    told = run("doctor").stdout
    assert "Landlock (level" in told and "on this system" in told
    assert told.count("Student code could not") == 7
    assert "quiz: its suite loads" in told
    assert told.endswith("\nReady.\n")


def test_a_machine_that_cannot_confine(run, tmp_path):
    told = run("doctor", status=1, env={ABI_CAP_VARIABLE: "0"}, cwd=tmp_path).stdout
    assert "only the machine is checked" in told
    assert "install and start Docker or Podman" in told


@pytest.mark.slow
def test_the_attempts_succeed_without_confinement(monkeypatch):
    monkeypatch.setattr(launcher, "landlock_abi", lambda: 0)
    monkeypatch.setattr(launcher, "empty_folder", lambda _: None)
    report = run_trial([])
    assert list(report.refused.values()) == [False] * 7


@pytest.mark.slow
def test_an_unreadable_library_is_not_charged(run, tmp_path):
    write_tree(tmp_path, {"centring/__init__.py": b"from numpy import mean"})
    environment = linked(tmp_path / "centring", tmp_path)
    answer = "def solve_warmup(values):\n    {}\n    return values - mean(values)"
    quiz.submit(run.course, "above", "from centring import mean\n" + answer.format(""))
    quiz.submit(run.course, "inside", answer.format("from centring import mean"))
    quiz.submit(run.course, "writes", answer.format("open(np.__file__, 'a')"))
    results = run.json("grade", "quiz", env=environment)
    assert [each["status"] for each in results.values()] == ["held", "held", "graded"]
    assert "`centring`" in results["inside"]["notes"][0]
    told = run("doctor", "--module", "centring", status=1, env=environment).stdout
    assert "cannot use centring. PermissionError" in told and "/mnt/c" in told


@pytest.mark.slow
def test_nothing_is_graded_if_the_libraries_as_a_whole_are_unreadable(run, tmp_path):
    for part in Path(numpy.__file__).parents[1].glob("numpy*"):
        environment = linked(shutil.copytree(part, tmp_path / part.name), tmp_path)
    quiz.submit(run.course, "a")
    result = run.json("grade", "quiz", status=1, env=environment)["a"]
    assert result["status"] == "grader-error"
    assert "could not read the libraries" in result["notes"][0]
    assert "/mnt/c" in run("doctor", status=1, env=environment).stdout


@pytest.mark.parametrize(
    ("file", "text", "told"),
    [
        ("autograder.toml", "[container]\nbsae = 'x'", "unknown field `bsae`"),
        ("autograder.toml", "[container]\nlibraries = ['absent']", "'absent' is not installed"),
        ("autograder.toml", "[assignments.qiuz]", "no assignment 'qiuz'"),
        ("nbgrader_config.py", "", "does not call `configure"),
        ("nbgrader_config.py", "c = (", "nbgrader_config.py cannot be read"),
    ],
)
def test_faulty_settings(run, monkeypatch, file, text, told):
    (run.course / file).write_text(text)
    monkeypatch.chdir(run.course)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `configure` adds to it.
    (finding,) = check_all([])
    assert finding.is_fault and told in finding.text


def test_a_shared_exchange(run, tmp_path):
    def faults():
        """Less those about pytest's own folders, which are closed."""
        texts = (each.text for each in check_exchange(Course(run.course)) if each.is_fault)
        return "\n".join(text for text in texts if str(shared) in text)

    shared = tmp_path / "shared"
    with (run.course / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(shared)!r}\n")
    assert not faults()
    shared.touch()
    assert "not a folder that you can write to" in faults()
    shared.unlink()
    (inbound := shared / "perceptrons" / "inbound").mkdir(parents=True)
    for folder in (shared, inbound.parent, inbound):
        folder.chmod(0o755)
    assert all(f"chmod {change}`" in faults() for change in ("o+rwx", "o+wx", "o-r"))
    shared.chmod(0o777)
    inbound.chmod(0o2733)
    assert not faults()
