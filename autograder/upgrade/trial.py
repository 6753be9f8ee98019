"""Builds merged assignments in a temporary course, so that a failure leaves the real one alone."""

import copy
import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from traitlets.config import Config

from autograder import settings
from autograder.authoring.base_record import all_files
from autograder.authoring.build import build
from autograder.errors import CourseError
from autograder.files import Files, write_tree
from autograder.layout import CASES_FILE, Assignment, Course
from autograder.upgrade.copies import Copy


class BuildFailed(CourseError):
    """The merged assignments do not build."""


@dataclass(frozen=True)
class _TrialCourse(Course):
    original: Course

    @cached_property
    def nbgrader_config(self) -> Config:
        """The original's, with folders and a gradebook of its own."""
        config = copy.deepcopy(self.original.nbgrader_config)
        config.CourseDirectory.update(
            root=str(self.root), db_url="", source_directory="source", release_directory="release"
        )
        for part in ("header", "footer"):
            if notebook := config.IncludeHeaderFooter.get(part):
                config.IncludeHeaderFooter[part] = str(self.original.root / notebook)
        return config


def build_apart(copies: list[Copy], files: Files) -> Files:
    """`files` are the settings and all that the assignments need. Returns them as built."""
    built, failures = {settings.FILE_NAME: files[settings.FILE_NAME]}, []
    with tempfile.TemporaryDirectory(prefix="autograder-upgrade-") as folder:
        trial = _TrialCourse(Path(folder).resolve(), copies[0].assignment.course)
        write_tree(trial.root, files)
        for each in copies:
            assignment = Assignment(trial, each.assignment.name)
            try:
                build(assignment)
            except CourseError as error:
                failures.append(f"The merged {assignment.name} does not build. {error}")
            built |= all_files(assignment)
    if failures:
        raise BuildFailed("\n".join(failures))
    return built


def known_cases(each: Copy) -> Files:
    """The kit's cases and the course's, for `build` to choose from. It then draws only for a
    strategy that neither has, and an unedited test meets the cases that it was audited on."""
    documents = []
    for path in (each.assignment.suite / CASES_FILE, each.bundled.suite / CASES_FILE):
        try:
            document = json.loads(path.read_bytes())
            documents.append((document["format"], dict(document["cases"])))
        except FileNotFoundError, ValueError, LookupError, TypeError:
            continue  # Its cases are drawn again.
    if not documents:
        return {}
    latest = documents[-1][0]
    cases = {
        key: drawn for form, found in documents if form == latest for key, drawn in found.items()
    }
    # An entry that no test uses has `build` write the file again, in its own layout.
    content = json.dumps({"format": latest, "cases": cases | {"unused": []}})
    return {f"tests/hidden/{each.assignment.name}/{CASES_FILE}": content.encode()}
