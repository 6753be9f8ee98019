"""A new course keeps its secrets from other users, and student data from Git."""

import os
import shutil
import stat
import subprocess

import pytest

from autograder.authoring.init_course import create_course
from autograder.course.exchange import run_exchange
from autograder.files import write_tree

from support import ROOT
from support.lms import moodle_name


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
