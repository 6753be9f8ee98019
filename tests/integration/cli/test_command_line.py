import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import tomllib

import pytest

from autograder.authoring.init_course import create_course
from autograder.cli.application import app
from autograder.course.exchange import run_exchange
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course
from autograder.settings import read_settings

from support import ROOT, notebooks
from support.lms import moodle_name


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


def test_a_quoted_format(tmp_path):
    (tmp_path / "autograder.toml").write_text('format = "1"')
    with pytest.raises(CourseError, match="Write it as 1, without quotes"):
        read_settings(tmp_path)


def test_a_gradebook_that_cannot_grow_shows_no_sql(course):
    """nbgrader passes this failure on as an InvalidEntry that quotes the statement."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    size = (course / "gradebook.db").stat().st_size
    with pytest.raises(CourseError, match=r"cannot be used: .*disk") as caught:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
            with open_gradebook(Course(course)) as gradebook:
                gradebook.add_student("synthetic", last_name="x" * size)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "SQL" not in str(caught.value)


def test_a_gradebook_that_is_no_database(course):
    (course / "gradebook.db").write_text("text " * 100)
    with pytest.raises(CourseError, match="not a database"), open_gradebook(Course(course)):
        pass


@pytest.mark.parametrize("umask", [0, 0o077])
@pytest.mark.parametrize("exists", [True, False])
def test_a_course_is_private_and_its_release_is_not(tmp_path, umask, exists):
    folder, exchange = tmp_path / "course", tmp_path / "exchange"
    before = os.umask(umask)
    try:
        if exists:
            folder.mkdir()
        course = create_course(folder)
        with (folder / "nbgrader_config.py").open("a") as config:
            config.write(f"c.Exchange.root = {str(exchange)!r}\n")
        released = run_exchange(course.assignment("neurons"), "ReleaseAssignment").dest_path
    finally:
        os.umask(before)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    public = [path for path in exchange.rglob("*") if path.name != "inbound"]
    assert exchange / released / "neurons.ipynb" in public
    assert all(path.stat().st_mode & stat.S_IROTH for path in public)


@pytest.mark.parametrize("is_checkout", [True, False])
def test_git_tracks_the_course_and_no_student_data(course, is_checkout):
    if is_checkout:
        shutil.copy(ROOT / ".gitignore", course)
    own = [f"{top}/data.{kind}" for top in ("source/neurons", "tests") for kind in ("csv", "zip")]
    own += ["release/neurons/grades.csv", "solutions/neurons/reports/class.csv"]
    private = ["class.csv", "Grades 101.XLSX", "all (1).zip", "downloads/a", "A_1_2_README.md"]
    private += [moodle_name(501), "submitted/a/neurons/n.py", "gradebook.db"]
    write_tree(course, dict.fromkeys(own + private, b""))
    subprocess.run(["git", "init", "--quiet"], cwd=course, check=True)
    subprocess.run(["git", "add", "--all"], cwd=course, check=True)
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=course, text=True).split("\0")
    assert {*own, "autograder.toml", "nbgrader_config.py", ".gitignore"} <= set(tracked)
    assert not set(private) & set(tracked)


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
