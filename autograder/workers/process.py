"""A grading process. It unpacks one assignment, then runs what the driver sends until EOF.

Suites and solutions are loaded only here, so an edit is never hidden by a stale import.
"""

import gc
import os
import pickle
import tempfile
import warnings
from pathlib import Path
from typing import IO

from autograder.errors import CourseError, Problems
from autograder.files import write_tree
from autograder.layout import Assignment, Course
from autograder.sandbox.pool import SandboxPool
from autograder.settings import Settings
from autograder.workers.snapshot import Snapshot


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A suite's prints must reach neither the replies nor `--json` output.
    warnings.simplefilter("ignore")
    try:
        snapshot: Snapshot = pickle.load(requests)
        with tempfile.TemporaryDirectory(prefix="autograder-suite-") as folder:
            assignment = _unpack(snapshot, Path(folder).resolve())
            original = [Path(snapshot.course_root)] if snapshot.course_root else []
            # The sandbox's libraries load while this process loads the suite.
            sandboxes = SandboxPool(assignment, [*original, assignment.course.root])
            try:
                _serve(assignment, sandboxes, requests, replies)
            finally:
                os.chdir(tempfile.gettempdir())
                sandboxes.close()
    except EOFError, BrokenPipeError, pickle.UnpicklingError:
        pass
    os._exit(0)


def _unpack(snapshot: Snapshot, root: Path) -> Assignment:
    write_tree(root, snapshot.files)
    os.chdir(root)
    course = Course(root)
    vars(course)["settings"] = Settings(assignments={snapshot.name: snapshot.settings})
    return Assignment(course, snapshot.name)


def _serve(
    assignment: Assignment, sandboxes: SandboxPool, requests: IO[bytes], replies: IO[bytes]
) -> None:
    from autograder.grading.grader import describe_failure
    from autograder.workers.jobs import AnyGrader, answer, make_grader

    def as_reply(error: Exception) -> CourseError:
        return (
            error
            if isinstance(error, Problems)
            else CourseError(describe_failure(error, assignment))
        )

    grader: AnyGrader | CourseError
    try:
        grader = make_grader(assignment, sandboxes)
    except Exception as error:
        grader = as_reply(error)
    gc.freeze()  # The libraries and stored cases need never be searched for garbage.
    gc.set_threshold(20_000)
    while True:
        request = pickle.load(requests)
        reply: object = grader
        if not isinstance(grader, CourseError):
            try:
                reply = answer(grader, request)
            except Exception as error:
                reply = as_reply(error)
        pickle.dump(reply, replies)
        replies.flush()
        del request, reply  # Either may be large, and the next is read before they are replaced.


if __name__ == "__main__":
    main()
