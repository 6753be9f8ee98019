"""One command at a time changes a course. The system frees the lock if its holder is killed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from autograder.errors import CourseError
from autograder.layout import Course

_FILE_NAME = ".autograder.lock"


def can_change(course: Course) -> bool:
    """False for an archived course, or a colleague's."""
    paths = (course.root, course.root / _FILE_NAME, course.root / "gradebook.db")
    return all(os.access(path, os.W_OK) for path in paths if path.exists())


@contextmanager
def course_lock(course: Course, patience: float | None = None) -> Iterator[None]:
    """Waits for as long as it takes, or else for `patience` seconds."""
    lock = FileLock(course.root / _FILE_NAME, is_singleton=True)
    try:
        lock.acquire(timeout=patience or 0)
    except Timeout:
        if patience is not None:
            raise CourseError("Another command is changing this course.") from None
        print("Waiting for another command that is changing this course.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
