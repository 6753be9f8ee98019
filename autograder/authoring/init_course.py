"""Lays out a new course from the one that ships with the kit."""

from pathlib import Path

from autograder import settings
from autograder.authoring.base_record import record_base
from autograder.errors import CourseError
from autograder.files import read_tree, write_tree
from autograder.layout import NBGRADER_CONFIG, PACKAGE, Assignment, Course

_FOLDERS = ("source", "release", "solutions", "tests/hidden")
_GITIGNORE = """\
# Only what is listed is tracked, so that students' work, grades and LMS downloads stay out of
# version control whatever they are called. List any other file of yours here.
/*
!/.gitignore
!/README.md
!/autograder.toml
!/autotests.yml
!/nbgrader_config.py
!/pytest.ini
!/release/
!/solutions/
!/source/
!/tests/

__pycache__/
.hypothesis/
.ipynb_checkpoints/
"""
PYTEST_INI = "[pytest]\ntestpaths = tests/hidden\naddopts = --import-mode=importlib\n"


def bundled_course() -> Course:
    return Course(PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent)


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} exists and is not an empty folder, nor an nbgrader course.")
    kit = bundled_course()
    bundled = kit.root
    files = {name: (bundled / name).read_bytes() for name in (settings.FILE_NAME, NBGRADER_CONFIG)}
    for name in _FOLDERS:
        files |= read_tree(bundled / name, bundled)
    files["pytest.ini"] = PYTEST_INI.encode()
    files[".gitignore"] = _GITIGNORE.encode()
    _make_private(folder)
    write_tree(folder, files)
    course = Course(folder.resolve())
    for name in kit.assignment_names():
        record_base(Assignment(course, name), Assignment(kit, name))
    return course


def _make_private(folder: Path) -> None:
    """A closed folder guards all that is ever put in it, whatever the files' own modes."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        folder.chmod(0o700)
    except PermissionError:
        raise CourseError(
            f"{folder} cannot be made private, so others could read the solutions. "
            "Choose a folder that you own."
        ) from None
