"""Lays out a new course from the one that ships with the kit."""

from pathlib import Path

from autograder import settings
from autograder.errors import CourseError
from autograder.files import read_tree, write_tree
from autograder.layout import NBGRADER_CONFIG, PACKAGE, Course

_FOLDERS = ("source", "release", "solutions", "tests/hidden")
_PRIVATE = (
    "autograded/",
    "exchange/",
    "feedback/",
    "outbox/",
    "replaced/",
    "reports/",
    "submitted/",
)
_IGNORED = (*_PRIVATE, "gradebook.db*", "grades*.csv", ".autograder.lock")
_PYTEST_INI = "[pytest]\ntestpaths = tests/hidden\naddopts = --import-mode=importlib\n"


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} exists and is not an empty folder. Choose another.")
    bundled = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
    files = {name: (bundled / name).read_bytes() for name in (settings.FILE_NAME, NBGRADER_CONFIG)}
    for name in _FOLDERS:
        files |= read_tree(bundled / name, bundled)
    files["pytest.ini"] = _PYTEST_INI.encode()
    files[".gitignore"] = "".join(f"/{name}\n" for name in _IGNORED).encode() + b"__pycache__/\n"
    write_tree(folder, files)
    return Course(folder.resolve())
