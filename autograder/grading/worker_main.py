"""A grading process. It unpacks one assignment, then runs what the driver sends until EOF.

Suites and solutions are loaded only here, so an edit is never hidden by a stale import.
"""

import gc
import os
import pickle
import pkgutil
import tempfile
import warnings
from pathlib import Path
from typing import IO

from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.grading.package import Package
from autograder.grading.sandboxes import Sandboxes
from autograder.layout import Assignment, Course
from autograder.settings import Settings


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A suite's prints must reach neither the replies nor `--json` output.
    warnings.simplefilter("ignore")
    try:
        package: Package = pickle.load(requests)
        with tempfile.TemporaryDirectory(prefix="autograder-suite-") as folder:
            assignment = _unpack(package, Path(folder).resolve())
            # The sandbox's libraries load while this process loads the suite.
            sandboxes = Sandboxes(assignment, [Path(package.course_root), assignment.course.root])
            try:
                _serve(assignment, sandboxes, requests, replies)
            finally:
                os.chdir(tempfile.gettempdir())
                sandboxes.close()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    os._exit(0)


def _unpack(package: Package, root: Path) -> Assignment:
    write_tree(root, package.files)
    os.chdir(root)
    course = Course(root)
    vars(course)["settings"] = Settings(assignments={package.name: package.settings})
    return Assignment(course, package.name)


def _serve(
    assignment: Assignment, sandboxes: Sandboxes, requests: IO[bytes], replies: IO[bytes]
) -> None:
    from autograder.grading.engine import Engine, describe_failure

    engine: Engine | CourseError
    try:
        engine = Engine(assignment, sandboxes)
    except Exception as error:
        engine = CourseError(describe_failure(error, assignment))
    gc.freeze()  # The libraries and stored cases need never be searched for garbage.
    gc.set_threshold(20_000)
    while True:
        job, arguments = pickle.load(requests)
        reply: object = engine
        if isinstance(engine, Engine):
            try:
                reply = pkgutil.resolve_name(job)(engine, *arguments)
            except Exception as error:
                reply = CourseError(describe_failure(error, assignment))
        pickle.dump(reply, replies)
        replies.flush()
        del arguments, reply  # Either may be large, and the next is read before they are replaced.


if __name__ == "__main__":
    main()
