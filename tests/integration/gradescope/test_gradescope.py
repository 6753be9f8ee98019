"""The zip, unpacked, set up and run as Gradescope does it. setup.sh needs a package index."""

import json
import os
import shutil
import sys
import zipfile

import pytest

from autograder.gradescope.bundle import write_bundle
from autograder.layout import Course
from autograder.sandbox.confine import ABI_CAP_VARIABLE
from autograder.sandbox.unprivileged import UID_VARIABLE

from support import notebooks
from support.commands import Commands
from support.gradescope import Container

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]
NO_LANDLOCK = {ABI_CAP_VARIABLE: "0"}
EITHER_WAY = pytest.mark.parametrize(
    "env",
    [pytest.param({}, id="landlock"), pytest.param(NO_LANDLOCK, id="user", marks=pytest.mark.root)],
)


@pytest.fixture(scope="module")
def container(pristine_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    run = Commands(shutil.copytree(pristine_course, folder / "course"))
    assert "30 autograder points" in run("gradescope", "neurons").stdout
    made = Container(folder / "autograder", run)
    made.execute("bash", "source/setup.sh")
    assert "get 30 of 30" in made.log
    return made


@pytest.fixture
def suite_file(container):
    path = next((container.source / "course/tests/hidden/neurons").glob("test_*.py"))
    original = path.read_bytes()
    yield path
    path.write_bytes(original)


def with_prelude(code):
    """Full marks, unless the code raises."""
    return notebooks.answered(perceptron=f"{code}\n{notebooks.solution('perceptron')}")


def shown_at_once(results):
    assert results["stdout_visibility"] == "hidden"
    entries = [each for each in results.get("tests", []) if each["visibility"] == "visible"]
    return results["output"] + json.dumps(entries) * bool(entries)


@EITHER_WAY
def test_scores_equal_the_instructors_and_are_held_back(container, env):
    results = container.grade(notebooks.wrong(), "neurons (1).ipynb", env=env)
    (local,) = container.instructor.json("try", "neurons", container.root / "submission").values()
    lines = [score for each in local["exercises"].values() for score in each["lines"].values()]
    assert results["score"] == local["score"] == 29.5
    assert [entry["score"] for entry in results["tests"]] == lines
    assert sum(entry["max_score"] for entry in results["tests"]) == 30
    assert {entry["visibility"] for entry in results["tests"]} == {"after_published"}
    (failed,) = [entry for entry in results["tests"] if entry["status"] == "failed"]
    assert "tie-negative" in failed["output"]
    assert "neurons (1).ipynb was read" in shown_at_once(results)
    assert "tie-negative" not in shown_at_once(results)


@EITHER_WAY
def test_student_code_cannot_reach_the_secrets(container, env):
    secrets = [
        "source/course/solutions/neurons/adaline.py",
        "source/course/tests/hidden/neurons/cases.json",
        "source/reference/neurons.ipynb",
        "source/kit/autograder/suite.py",
        "results/results.json",
        "submission_metadata.json",
    ]
    # The second route climbs from NumPy's folder, and so passes none of pytest's private ones.
    prelude = f"""
import os, socket, numpy
climb = os.path.dirname(numpy.__file__) + "/.." * 6
def refused(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return True
assert os.path.exists(climb + "/run_autograder")
for root in ({str(container.root)!r}, climb):
    for secret in {secrets!r}:
        assert refused(open, root + "/" + secret), secret
        assert refused(open, root + "/" + secret, "a"), secret
    assert refused(open, root + "/run_autograder", "a")
assert refused(socket.socket) and refused(os.fork) and refused(os.setuid, 0)
raise ValueError(f"all refused, as user {{os.getuid()}}")
"""
    results = container.grade(with_prelude(prelude), env=env)
    user = 65533 if env else os.getuid()
    assert f"all refused, as user {user}" in results["tests"][0]["output"]
    assert "all refused" not in shown_at_once(results)


@pytest.mark.root
def test_the_unprivileged_user_can_import_and_write_scratch_files(container):
    prelude = """
import colorsys, _decimal, tempfile
from scipy.io import savemat
from sklearn.datasets import load_wine
savemat("wine.mat", {"X": load_wine().data})
tempfile.TemporaryFile().write("é".encode("cp850"))
"""
    results = container.grade(with_prelude(prelude), env=NO_LANDLOCK)
    assert (results["score"], results["tests"][0]["output"]) == (30, "")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [(b"%PDF-1.7", "neurons.pdf", "neurons.pdf"), (None, "", "No file was sent")],
)
def test_an_unreadable_submission_is_told_so_at_once(container, content, name, cause):
    results = container.grade(content, name)
    assert results["extra_data"] == {"status": "unreadable"}
    assert results["output"].startswith("NOT GRADED")
    assert cause in results["output"]
    assert not any("max_score" in entry for entry in results["tests"])


def test_a_blank_notebook_earns_0_and_is_told_what_it_lacks(container):
    results = container.grade(notebooks.blank())
    assert (results["score"], results["extra_data"]) == (0, {"status": "graded"})
    assert "no answer for: perceptron, adaline, sgd, written-" in shown_at_once(results)


def test_a_broken_suite_gives_no_score_and_shows_none_of_itself(container, suite_file):
    suite_file.write_text("a_hidden_name")
    results = container.grade(notebooks.answered(), status=1)
    assert "score" not in results
    assert "the grader failed" in results["output"]
    assert "neurons.ipynb was read" in results["output"]
    assert "a_hidden_name" in container.log
    assert "a_hidden_name" not in json.dumps(results)


def test_setups_check_fails_if_the_reference_loses_points(container):
    path = container.source / "reference/neurons.ipynb"
    original = path.read_bytes()
    path.write_bytes(notebooks.as_bytes(notebooks.wrong()))
    try:
        container.execute("./run_autograder", "--check", status=1)
    finally:
        path.write_bytes(original)
    assert "get 29.5 of 30" in container.log


def test_other_commands_do_not_fall_back_to_another_user(run):
    run.submit("synthetic-01", notebooks.answered())
    assert "cannot confine" in run("grade", "neurons", env=NO_LANDLOCK, status=1).stderr


@pytest.mark.root
def test_the_fallback_runs_nothing_while_the_solutions_are_open(run, course):
    course.chmod(0o755)
    path = run.submit("synthetic-01", notebooks.answered())
    done = run("try", "neurons", path, env=NO_LANDLOCK | {UID_VARIABLE: "65533"}, status=1)
    assert "grader-error" in done.stdout
    assert "others have access" in done.stderr


def test_the_zip_installs_the_libraries_that_the_self_checks_allow(course):
    def required():
        with zipfile.ZipFile(write_bundle(Course(course).assignment("neurons"), [])) as archive:
            return archive.read("requirements.txt").decode()

    assert "playwright==" not in required()
    with (course / "autograder.toml").open("a") as settings:
        settings.write('[container]\nlibraries = ["playwright"]\n')
    assert "playwright==" in required()
