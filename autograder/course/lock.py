"""One command at a time changes a course. The system frees the lock if its holder is killed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from autograder.layout import Course


@contextmanager
def course_lock(course: Course) -> Iterator[None]:
    lock = FileLock(course.root / ".autograder.lock", is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print("Waiting for another command that is changing this course.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
