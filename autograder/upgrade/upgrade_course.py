"""`upgrade`: merge, build apart, and only then change the course."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.lock import course_lock
from autograder.layout import Assignment, Course
from autograder.upgrade.apply import apply_upgrade, require_marked_cells
from autograder.upgrade.conflicts import Side
from autograder.upgrade.copies import find_copy
from autograder.upgrade.describe import describe_conflicts
from autograder.upgrade.plan import Plan, plan_upgrade
from autograder.upgrade.trial import BuildFailed, build_apart, known_cases


@dataclass
class Upgrade:
    current: list[str]
    """The copies that had every fix already."""
    plan: Plan
    """For the others."""
    backup: Path | None = None
    """None if nothing was written."""
    failure: str | None = None
    """Why files that were forced in do not build."""


def upgrade_course(
    course: Course,
    only: str | None = None,
    choices: Mapping[Path, Side] = {},
    dry_run: bool = False,
    force: bool = False,
) -> Upgrade:
    with course_lock(course):
        _ = course.settings  # Raises if they cannot be read.
        names = [course.assignment(only).name] if only else course.assignment_names()
        copies = list(filter(None, (find_copy(Assignment(course, name)) for name in names)))
        behind = [copy for copy in copies if copy.is_behind()]
        plan = plan_upgrade(course, behind, choices)
        upgrade = Upgrade([copy.assignment.name for copy in copies if copy not in behind], plan)
        if conflicts := plan.open_conflicts():
            raise CourseError("\n".join(describe_conflicts(conflicts)))
        if not behind:
            return upgrade
        generated = {path: data for path, data in plan.before.items() if path not in plan.own}
        after = generated | plan.merged
        for copy in behind:
            after |= known_cases(copy)
        try:
            after = build_apart(behind, after)
        except BuildFailed as failure:
            if not force:
                raise CourseError(
                    f"{failure}\nNothing was changed. Mend the cause in your files, and run it "
                    "again. If it lies in what the kit brings, `--force` writes the merged files "
                    "all the same, for you to mend and build."
                ) from None
            upgrade.failure = str(failure)
        else:
            require_marked_cells(plan, after)
        if not dry_run:
            upgrade.backup = apply_upgrade(plan, after, is_built=not upgrade.failure)
        return upgrade
