"""Finds which assignments of a course are copies of bundled ones, and of which version."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder import settings
from autograder.authoring.base_record import Base, authored_files, kit_version, read_base, read_zip
from autograder.authoring.init_course import bundled_course
from autograder.errors import CourseError
from autograder.files import Files
from autograder.layout import Assignment, Course
from autograder.upgrade.contents import is_same

FIRST_RELEASE = "first-release.zip"
"""In the bundled course: the base of the courses that 0.1.0 made, which recorded none."""
_OWN_PATH = re.compile(r"(source|solutions|tests/hidden)/([^/]+)/(.+)")


@dataclass(eq=False)
class Copy:
    """`old`, `own` and `new` name their files as the course's copy would."""

    assignment: Assignment
    bundled: Assignment
    base: Base

    @cached_property
    def latest(self) -> Base:
        return Base.of(self.bundled)

    @cached_property
    def old(self) -> Files:
        return _as_copied(self.base, self.assignment.name)

    @cached_property
    def own(self) -> Files:
        return authored_files(self.assignment)

    @cached_property
    def new(self) -> Files:
        return _as_copied(self.latest, self.assignment.name)

    def is_behind(self) -> bool:
        """Whether the kit has changed something that the instructor has not changed likewise."""
        return settings_of(self.base) != settings_of(self.latest) or any(
            not is_same(path, self.new.get(path), self.old.get(path))
            and not is_same(path, self.new.get(path), self.own.get(path))
            for path in self.old | self.new
        )


def find_copy(assignment: Assignment) -> Copy | None:
    """None for an assignment of the instructor's own."""
    kit = bundled_course()
    if assignment.is_ordinary or _is_checkout(assignment.course):
        return None
    base = read_base(assignment) or _first_release_of(assignment, kit)
    if base is None or not Assignment(kit, base.name).suite.is_dir():
        return None
    if _numbers(base.kit_version) > _numbers(kit_version()):
        raise CourseError(
            f"{assignment.name} comes from version {base.kit_version} of the kit, and this is "
            f"{kit_version()}, which would undo its fixes. Upgrade perceptron-autograder."
        )
    return Copy(assignment, Assignment(kit, base.name), base)


def fixes_are_waiting(assignment: Assignment) -> bool:
    try:
        copy = find_copy(assignment)
        return copy is not None and copy.is_behind()
    except CourseError, OSError:
        return False  # Grading needs no record, and `upgrade` says what is wrong with it.


def settings_of(base: Base) -> dict[str, Any]:
    table = tomllib.loads(base.files[settings.FILE_NAME].decode())
    return dict(table.get("assignments", {}).get(base.name, {}))


def _is_checkout(course: Course) -> bool:
    """The kit's repository is a course too, whichever installation of the kit runs in it."""
    return (course.root / FIRST_RELEASE).is_file()


def _first_release_of(assignment: Assignment, kit: Course) -> Base | None:
    """It is known by having over half of the file names, which outlast any editing."""
    files, own = read_zip(kit.root / FIRST_RELEASE), authored_files(assignment)
    for name in sorted({found[2] for found in map(_OWN_PATH.fullmatch, files) if found}):
        base = Base(name, "0.1.0", files)
        paths = list(filter(_OWN_PATH.fullmatch, _as_copied(base, assignment.name)))
        if 2 * sum(path in own for path in paths) > len(paths):
            return base
    return None


def _as_copied(base: Base, name: str) -> Files:
    files = {}
    for path, content in base.files.items():
        found = _OWN_PATH.fullmatch(path)
        if found and found[2] == base.name:
            file = f"{name}.ipynb" if found[3] == f"{base.name}.ipynb" else found[3]
            files[f"{found[1]}/{name}/{file}"] = content
        elif not found and path != settings.FILE_NAME:  # The suites share it.
            files[path] = content
    return files


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
