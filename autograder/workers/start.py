"""Starts the workers that a command grades with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.layout import CASES_FILE, Assignment
from autograder.sandbox.launcher import can_confine
from autograder.workers.pool import Pool, default_jobs
from autograder.workers.snapshot import Snapshot

_SUBMISSIONS_PER_WORKER = 12
_CANNOT_CONFINE = """\
This system cannot confine student code, so nothing was run. Confinement needs Linux 5.13 or newer
with Landlock switched on, and libseccomp. The ways forward:
  - grade on such a system: a virtual machine, WSL 2, or a cluster (`grade --scheduler`);
  - or pass --unconfined to `autograder grade`, `try` or `feedback`. Student code then runs with
    all of your rights: it can read the solutions, and change your files and the gradebook."""


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    unconfined: bool = False
    scheduler: str | None = None

    def require_confinement(self) -> None:
        if not (self.scheduler or self.unconfined or can_confine()):
            raise CourseError(_CANNOT_CONFINE)


@contextmanager
def start_workers(assignment: Assignment, options: Options, workload: int) -> Iterator[Pool]:
    """Raises `CourseError` if the suite is at fault, or lacks stored cases."""
    snapshot = Snapshot.of(assignment)
    jobs = options.jobs or min(default_jobs(), 1 + workload // _SUBMISSIONS_PER_WORKER)
    with Pool(snapshot, 1 if options.scheduler else min(jobs, max(workload, 1))) as pool:
        if pool.outline.new_cases and (tests := pool.outline.new_cases.drawn_for):
            raise CourseError(
                f"tests/hidden/{assignment.name}/{CASES_FILE} has no cases for {len(tests)} "
                f"test(s) as they are now, such as {tests[0]}. Run `autograder build` to draw them."
            )
        if not options.scheduler:
            yield pool
            return
    from autograder.workers.dask import DaskPool

    with DaskPool(snapshot, options.scheduler, options.unconfined) as cluster:
        cluster.outline = pool.outline
        yield cluster
