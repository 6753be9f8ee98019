"""Starts the workers that a command grades with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autograder.container.engine import NoEngine, find_engine
from autograder.container.run import Containers
from autograder.errors import ContainerError, CourseError
from autograder.layout import CASES_FILE, Assignment
from autograder.sandbox.launcher import can_confine
from autograder.workers.in_container import ContainerPool
from autograder.workers.pool import Pool, default_jobs
from autograder.workers.snapshot import Snapshot
lazy from autograder.workers.dask import DaskPool

_SUBMISSIONS_PER_WORKER = 12
_CANNOT_CONFINE = """\
This system cannot confine student code, and has no container to do it in, so nothing was run.
{engines}
The ways forward:
  - install and start Docker or Podman, which the kit then uses by itself;
  - grade on Linux 5.13 or newer, with Landlock switched on and libseccomp: a virtual machine,
    WSL 2, or a cluster (`grade --scheduler`);
  - or pass --unconfined to `autograder grade`, `try` or `feedback`. Student code then runs with
    all of your rights: it can read the solutions, and change your files and the gradebook."""


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    unconfined: bool = False
    scheduler: str | None = None

    @property
    def needs_container(self) -> bool:
        return not (self.scheduler or self.unconfined or can_confine())

    def require_confinement(self) -> None:
        try:
            if self.needs_container:
                find_engine()
        except NoEngine as engines:
            raise ContainerError(_CANNOT_CONFINE.format(engines=engines)) from None


@contextmanager
def start_workers(
    assignment: Assignment, options: Options, workload: int, weight: int = 1
) -> Iterator[Pool]:
    """For `workload` tasks, each as long as `weight` gradings.

    Raises `CourseError` if the suite is at fault, or lacks stored cases.
    """
    snapshot = Snapshot.of(assignment)
    jobs = options.jobs or min(default_jobs(), 1 + weight * workload // _SUBMISSIONS_PER_WORKER)
    jobs = 1 if options.scheduler else min(jobs, max(workload, 1))
    with _pool(assignment, snapshot, options, jobs) as pool:
        if pool.outline.new_cases and (tests := pool.outline.new_cases.drawn_for):
            raise CourseError(
                f"tests/hidden/{assignment.name}/{CASES_FILE} has no cases for {len(tests)} "
                f"test(s) as they are now, such as {tests[0]}. Run `autograder build` to draw them."
            )
        if not options.scheduler:
            yield pool
            return

    with DaskPool(snapshot, options.scheduler, options.unconfined) as cluster:
        cluster.outline = pool.outline
        yield cluster


def _pool(assignment: Assignment, snapshot: Snapshot, options: Options, jobs: int) -> Pool:
    if not options.needs_container or snapshot.settings.run_unconfined:
        return Pool(snapshot, jobs)
    containers = Containers.prepare(assignment.course, snapshot.settings.limits.memory_mb)
    return ContainerPool(snapshot, jobs, containers)
