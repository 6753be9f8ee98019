"""Whether the course's settings, its exchange and its assignments can be used."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder import settings
from autograder.doctor.finding import Finding
from autograder.errors import CourseError
from autograder.layout import NBGRADER_CONFIG, Course
from autograder.requirements import libraries
from autograder.workers.start import Options, start_workers

_NO_CONFIGURE = (
    f"{NBGRADER_CONFIG} does not call `configure(c, __file__)`, so nbgrader's own commands would "
    "run student code unconfined. Copy that line and its import from a new course."
)


def check_settings(course: Course) -> Finding:
    try:
        libraries({}, course.settings.container.libraries)
        count = len(course.assignments())
    except CourseError as fault:
        return Finding("Settings", str(fault), is_fault=True)
    if not str(course.nbgrader_config.Autograde.get("exporter_class")).startswith("autograder."):
        return Finding("Settings", _NO_CONFIGURE, is_fault=True)
    files = f"{settings.FILE_NAME} and {NBGRADER_CONFIG}"
    return Finding("Settings", f"{files} are in order, for {count} assignment(s).")


def check_exchange(course: Course) -> Iterator[Finding]:
    if sys.platform == "win32":
        yield Finding("Exchange", "Windows has none. Hand out and collect through an LMS.")
        return
    root = (course.root / course.nbgrader_config.Exchange.root).resolve()
    is_shared = not root.is_relative_to(course.root)
    faults = [*_faults_for_instructor(course, root)]
    faults += _faults_for_students(course, root) if is_shared and not faults else ()
    for fault in faults:
        yield Finding("Exchange", fault, is_fault=True)
    if not faults:
        inside = "is inside the course. That suits an LMS; students here cannot submit to it"
        yield Finding("Exchange", f"{root} {'is open to students' if is_shared else inside}.")


def _faults_for_instructor(course: Course, root: Path) -> Iterator[str]:
    if not course.id:
        yield f"The course has no id. Set c.CourseDirectory.course_id in {NBGRADER_CONFIG}."
    own = root / course.id
    nearest = next(folder for folder in (own, *own.parents) if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        yield (
            f"{nearest} is not a folder that you can write to. Have it made one, or change "
            f"c.Exchange.root in {NBGRADER_CONFIG}."
        )


def _faults_for_students(course: Course, root: Path) -> Iterator[str]:
    """`release` makes the folders that do not exist yet, with the right modes."""
    own = root / course.id
    needs = [(folder, stat.S_IXOTH, "o+x") for folder in (*reversed(root.parents), own)]
    needs += [(root, stat.S_IRWXO, "o+rwx")]
    needs += [(own / "outbound", stat.S_IROTH | stat.S_IXOTH, "o+rx")]
    needs += [(own / "inbound", stat.S_IWOTH | stat.S_IXOTH, "o+wx")]
    for folder, rights, change in needs:
        if folder.exists() and not _others_may(folder, rights):
            yield (
                f"Students cannot use {folder}. Run `chmod {change}` on it, or change "
                f"c.Exchange.root in {NBGRADER_CONFIG}."
            )
    if (own / "inbound").exists() and _others_may(own / "inbound", stat.S_IROTH):
        yield f"Students can list each other's work. Run `chmod o-r` on {own / 'inbound'}."
    if all(_others_may(folder, stat.S_IXOTH) for folder in (course.root, *course.root.parents)):
        yield f"Students can read the solutions. Run `chmod o-rwx` on {course.root}."


def _others_may(path: Path, rights: int) -> bool:
    return path.stat().st_mode & rights == rights


def check_assignments(course: Course) -> Iterator[Finding]:
    """Starts a worker for each, as `grade` would."""
    for assignment in course.assignments():
        try:
            with start_workers(assignment, Options(), 1):
                proof = "its suite loads, and passes the reference solutions"
                text = f"{assignment.name}: {'it loads' if assignment.is_ordinary else proof}."
        except CourseError as fault:
            yield Finding("Assignment", f"{assignment.name}: {fault}", is_fault=True)
        else:
            yield Finding("Assignment", text)
