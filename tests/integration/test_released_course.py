"""A course that the first release made, graded and marked opens whole, and keeps grading
before and after `upgrade`."""

import io
import json
import subprocess
import sys
import tarfile

import pytest

from autograder.authoring.base_record import authored_files
from autograder.files import read_tree
from autograder.layout import Course
from autograder.upgrade.contents import is_same
from autograder.upgrade.copies import find_copy
from autograder.upgrade.plan import plan_upgrade

from support import ROOT, notebooks
from support.commands import Commands
from support.lms import WORKSHEET, mark_written, moodle_name, write_text, write_zip

pytestmark = pytest.mark.slow
FIRST_RELEASE = "1849bce"
COMPARED = ("raw_score", "late_submission_penalty", "score", "max_score", "status", "days_late")


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Runs that release's command, from this repository's history."""
    kit = tmp_path_factory.mktemp("first-release")
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(kit, filter="data")

    def run(course, *arguments):
        environment = Commands(course).environment | {"PYTHONPATH": str(kit)}
        command = [sys.executable, "-m", "autograder", *map(str, arguments)]
        subprocess.run(command, cwd=course, env=environment, check=True)

    return run


def exported(run):
    return {name: [row[column] for column in COMPARED] for name, row in run.exported().items()}


def test_it_opens_whole_and_keeps_grading(first_release, tmp_path):
    course, run = tmp_path / "course", Commands(tmp_path / "course")
    first_release(tmp_path, "init", course)
    right, wrong = map(notebooks.as_bytes, (notebooks.answered(), notebooks.wrong()))
    worksheet = write_text(tmp_path / "class.csv", WORKSHEET)
    download = write_zip(tmp_path / "all.zip", {moodle_name(501): wrong, moodle_name(502): right})
    first_release(course, "deadline", "neurons", "2020-03-05 23:59", "--zone=UTC", "--penalty=10")
    first_release(course, "collect", "neurons", "--zip", download, "--roster", worksheet)
    run.submit("broken", b"{")
    first_release(course, "grade", "neurons")
    mark_written(Course(course).assignment("neurons"), 2, "student-001-501")
    write_text(worksheet, WORKSHEET.replace("Thu, 5", "Fri, 6"))
    write_zip(download, {moodle_name(501): right})
    first_release(course, "collect", "neurons", "--zip", download, "--roster", worksheet)
    first_release(course, "grade", "neurons")
    mark_written(Course(course).assignment("neurons"), 2, "student-002-502")
    first_release(course, "export")
    before = exported(run)
    assert [row[2] for row in before.values()] == ["", "39.5", "32.0", ""]

    run("export")
    assert exported(run) == before
    run("feedback", "neurons")
    run("report", "neurons")
    assert "39.5 / 40" in (course / "feedback/student-001-501/neurons/neurons.html").read_text()
    graded = run("grade", "neurons")
    assert "Ran 3 new" in graded.stdout and "autograder upgrade neurons" in graded.stderr
    run("export")
    assert exported(run) == before
    run("build")
    run("grade", "neurons")
    run("export")
    assert exported(run) == before
    for name in ("limits", "practice"):
        (line,) = run.json("try", name, f"source/{name}/{name}.ipynb").values()
        assert line["score"] == line["max_score"] > 0

    check_that_every_copy_merges_into_the_kits(Course(course))
    edit_on_windows(course / "source/neurons")
    run("upgrade", "neurons")
    assert "My own words." in (course / "release/neurons/neurons.ipynb").read_text()
    assert read_tree(course / "tests/hidden/neurons") == read_tree(ROOT / "tests/hidden/neurons")
    run("export")
    assert not any(row["score"] for row in run.exported().values())
    graded = run("grade", "neurons")
    assert "Ran 3 new" in graded.stdout and "upgrade" not in graded.stderr
    run("export")
    assert exported(run) == before


def check_that_every_copy_merges_into_the_kits(course):
    """`make current` builds the kit's, so this need not."""
    for copy in map(find_copy, course.assignments()):
        assert_same(copy.old, copy.own)  # first-release.zip is what that release laid out.
        merged = plan_upgrade(course, [copy], {}).merged
        del merged["autograder.toml"]
        assert_same(merged, authored_files(copy.bundled))


def assert_same(one, other):
    assert [p for p in one | other if not is_same(p, one.get(p), other.get(p))] == []


def edit_on_windows(source):
    notebook = json.loads((source / "neurons.ipynb").read_bytes())
    own = {"cell_type": "markdown", "id": "own", "metadata": {}, "source": "My own words."}
    notebook["cells"].insert(1, own)
    (source / "neurons.ipynb").write_bytes(notebooks.as_bytes(notebook))
    for name, content in read_tree(source).items():
        (source / name).write_bytes(content.replace(b"\n", b"\r\n"))
