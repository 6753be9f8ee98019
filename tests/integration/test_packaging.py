"""The kit works when installed outside the checkout, and its copy of the course is unreadable."""

import subprocess
import sys
import sysconfig

import pytest

from autograder.files import read_tree

from support import ROOT, notebooks
from support.commands import SCRIPTS, Commands

pytestmark = pytest.mark.slow
UV = SCRIPTS / "uv"


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("perceptron_autograder-*.whl"))


def git_url(folder):
    """A repository with the checkout's files as they are now."""
    git = ["git", f"--git-dir={folder}", f"--work-tree={ROOT}", "-c", "user.name=Test"]
    git += ["-c", "user.email=test@example.org"]
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    subprocess.run([*git, "add", "--all"], check=True, cwd=ROOT)
    subprocess.run([*git, "commit", "--quiet", "--message=Snapshot"], check=True)
    return f"git+{folder.as_uri()}"


def install(source, folder):
    """A new environment with the kit. To save time it borrows the libraries of this one."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin/python"
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--no-deps", "--python", python, source], check=True
    )
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin/alembic").symlink_to(SCRIPTS / "alembic")
    return folder / "bin/autograder", packages


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_kit(source, tmp_path):
    program, packages = install(source(tmp_path / "from"), tmp_path / "environment")
    course = tmp_path / "cours d'été"
    run = Commands(course)
    if source is wheel:
        assert (
            "synthetic-001: 30/30"
            in run("demo", course, "--students", 3, program=program, cwd=tmp_path).stdout
        )
    else:
        run("init", course, program=program, cwd=tmp_path)
    for folder in ("source", "release", "solutions", "tests/hidden"):
        assert read_tree(course / folder) == read_tree(ROOT / folder)

    (course / "solutions/limits/.upgrade-base").unlink()  # It then needs the first release's.
    assert "Up to date: limits, neurons, practice" in run("upgrade", program=program).stdout

    bundled = packages / "autograder/bundled/solutions/neurons/sgd.py"
    assert bundled.is_file()
    notebook = notebooks.wrong()
    notebook["cells"].append(notebooks.code_cell(f"open({str(bundled)!r})"))
    run.submit("curious", notebook)
    result = run.json("grade", "neurons", program=program)["curious"]
    assert result["score"] == 29.5
    assert "PermissionError" in result["notes"][0]
