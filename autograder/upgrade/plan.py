"""Works out what an upgrade would make of a course's files. It writes none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder import settings
from autograder.authoring.base_record import all_files
from autograder.errors import CourseError
from autograder.files import Files
from autograder.layout import Course
from autograder.upgrade.conflicts import Conflict, FileMerge, Side
from autograder.upgrade.copies import Copy, settings_of
from autograder.upgrade.merge_files import merge_files
from autograder.upgrade.merge_settings import merge_settings


@dataclass
class Plan:
    """In its paths, `source` and `release` go by those names."""

    course: Course
    copies: list[Copy]
    before: Files
    """Every file of these assignments, and the settings."""
    own: Files = field(default_factory=Files)
    """Those that `build` does not generate."""
    merged: Files = field(default_factory=Files)
    """What takes the place of `own`."""
    merges: list[FileMerge] = field(default_factory=list)

    def open_conflicts(self) -> list[Conflict]:
        return [each for merge in self.merges if not merge.choice for each in merge.conflicts]

    def locate(self, path: str) -> Path:
        top, _, rest = path.partition("/")
        is_step = top in ("source", "release")
        return self.course.folder(top) / rest if is_step else self.course.root / path

    def shown(self, path: str) -> str:
        return self.course.shown(self.locate(path))


def present_files(course: Course, copies: list[Copy]) -> Files:
    files = {settings.FILE_NAME: (course.root / settings.FILE_NAME).read_bytes()}
    for copy in copies:
        files |= all_files(copy.assignment)
    return files


def plan_upgrade(course: Course, copies: list[Copy], choices: Mapping[Path, Side]) -> Plan:
    """`choices` say whose side of the conflicts stands, by each file's resolved path."""
    plan, merges = Plan(course, copies, present_files(course, copies)), dict[str, FileMerge]()

    def start(path: str) -> FileMerge:
        choice = choices.get(plan.locate(path).resolve())
        return merges.setdefault(path, FileMerge(plan.shown(path), choice))

    toml = plan.own[settings.FILE_NAME] = plan.before[settings.FILE_NAME]
    of_settings = start(settings.FILE_NAME)
    for copy in copies:
        plan.own |= copy.own
        merged = merge_files(copy.old, copy.own, copy.new, start)
        plan.merged |= {
            path: content
            for path, content in merged.items()
            if path not in plan.merged or content != copy.own.get(path)
        }
        old, new = settings_of(copy.base), settings_of(copy.latest)
        toml = merge_settings(of_settings, copy.assignment.name, old, toml, new)
    plan.merged[settings.FILE_NAME], plan.merges = toml, list(merges.values())
    disputed = {plan.locate(path).resolve() for path in merges if merges[path].conflicts}
    if stray := sorted(choices.keys() - disputed):
        raise CourseError(
            f"{course.shown(stray[0])} has no conflict to settle, so nothing was changed. "
            "`autograder upgrade --dry-run` lists those that have."
        )
    return plan
