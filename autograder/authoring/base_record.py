"""Records which version of a bundled assignment a course has: the base of `upgrade`'s merge.

The record is a zip among the assignment's solutions, so it is copied, renamed and deleted with
them. As a dot-file it is never released, nor sent to a worker, a container or Gradescope.
"""

import re
import zipfile
import zlib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import msgspec

from autograder import settings
from autograder.errors import CourseError, require_format
from autograder.files import Files, read_tree, write_zip
from autograder.layout import CASES_FILE, RUNNER_FILES, Assignment

FORMAT = 1
_FILE_NAME, _ABOUT = ".upgrade-base", "about.json"
_GENERATED = {"source": ("rules.json", *RUNNER_FILES), "tests/hidden": (CASES_FILE,)}
_GENERATED_HEADER = re.compile(rb"# Generated .*by `autograder build`")


class _About(msgspec.Struct):
    format: int
    assignment: str
    kit_version: str


@dataclass
class Base:
    name: str
    """The bundled assignment's. The course may have given its copy another."""
    kit_version: str
    files: Files
    """As `authored_files` names them, and the bundled course's settings."""

    @classmethod
    def of(cls, bundled: Assignment) -> Base:
        toml = (bundled.course.root / settings.FILE_NAME).read_bytes()
        return cls(
            bundled.name, kit_version(), authored_files(bundled) | {settings.FILE_NAME: toml}
        )


def kit_version() -> str:
    return metadata.version("perceptron-autograder")


def all_files(assignment: Assignment) -> Files:
    """With those that the suites share. `source` and `release` go by those names."""
    shared = filter(Path.is_file, assignment.course.suites.glob("[!.]*.py"))
    files = {f"tests/hidden/{path.name}": path.read_bytes() for path in shared}
    for place, folder in (
        ("source", assignment.source),
        ("release", assignment.release),
        ("solutions", assignment.solutions),
        ("tests/hidden", assignment.suite),
    ):
        found = read_tree(folder)
        files |= {f"{place}/{assignment.name}/{name}": data for name, data in found.items()}
    return files


def authored_files(assignment: Assignment) -> Files:
    """Those that `build` does not generate."""
    name = assignment.name
    generated = {f"{place}/{name}/{file}" for place in _GENERATED for file in _GENERATED[place]}
    return {
        path: content
        for path, content in all_files(assignment).items()
        if path not in generated
        and not (path.startswith("release/") or _GENERATED_HEADER.match(content))
    }


def record_path(assignment: Assignment) -> Path:
    return assignment.solutions / _FILE_NAME


def record_base(copy: Assignment, bundled: Assignment) -> None:
    base = Base.of(bundled)
    about = msgspec.json.encode(_About(FORMAT, base.name, base.kit_version))
    write_zip(record_path(copy), [(_ABOUT, about), *sorted(base.files.items())])


def read_base(assignment: Assignment) -> Base | None:
    path = record_path(assignment)
    if not path.is_file():
        return None
    shown = assignment.course.shown(path)
    try:
        files = read_zip(path)
        stated = msgspec.json.decode(files.pop(_ABOUT), type=dict)
        require_format(stated["format"], FORMAT, shown)
        about = msgspec.convert(stated, _About)
    except zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError:
        raise CourseError(
            f"{shown} is damaged. Restore it from a backup, or delete it: your copy is then "
            "compared with the first release, which may show more conflicts."
        ) from None
    return Base(about.assignment, about.kit_version, files)


def read_zip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {each.filename: archive.read(each) for each in archive.filelist if not each.is_dir()}
