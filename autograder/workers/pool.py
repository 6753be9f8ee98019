"""All that the driver can have graded, as methods. It imports nothing heavy."""

import os
import queue
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any, Self, TypeVar

import psutil

from autograder.errors import CourseError
from autograder.files import Files
from autograder.intake.contents import IN_MEMORY_BYTES, Contents
from autograder.intake.upload import Upload
from autograder.replies import (
    Detail,
    Graded,
    MutantFinding,
    Outline,
    VariationFinding,
    grader_error,
)
from autograder.results import Result
from autograder.workers.requests import GetOutline, Grade, MakeClass, PlanAudit, Request, Verify
from autograder.workers.snapshot import Snapshot
from autograder.workers.worker import Worker

Key = TypeVar("Key")

Progress = Callable[[int, int], None]
"""Told how many are done, and how many there are."""

_MAX_DEFAULT_JOBS = 8
_BYTES_IN_FLIGHT = 128 * 2**20


def default_jobs() -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    return min(cores or 1, _MAX_DEFAULT_JOBS)


def upload_size(request: Request) -> int:
    files = Contents(request.upload.files if isinstance(request, Grade) else {})
    return sum(map(files.size, files))


class Pool:
    """Runs jobs on this machine. A Dask cluster overrides how they are sent and awaited."""

    def __init__(
        self, snapshot: Snapshot, jobs: int, start: Callable[[Snapshot], Worker] = Worker
    ) -> None:
        self.snapshot, self.width = snapshot, jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._all = list(self._threads.map(start, [snapshot] * jobs))
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    @cached_property
    def outline(self) -> Outline:
        """Like all single requests, it raises `CourseError` if the suite is at fault."""
        outline: Outline = self._call(GetOutline())
        return outline

    def grade(
        self, upload: Upload, *, detail: Detail = Detail.SCORE, notebook: bool = False
    ) -> Graded:
        """`notebook` adds the one for the formgrader."""
        graded: Graded = self._call(Grade(upload, detail, notebook))
        return graded

    def grade_each(
        self,
        uploads: Iterable[tuple[Key, Upload]],
        *,
        detail: Detail = Detail.SCORE,
        notebook: bool = False,
        recorded: Callable[[Key], Result | None] = lambda key: None,
    ) -> Iterator[tuple[Key, Graded]]:
        """As they finish. A failure becomes that submission's `grader-error`.

        `recorded` gives a current result of the same work, whose repairs are then reused.
        """
        requests = (
            (key, Grade(upload, detail, notebook, recorded(key))) for key, upload in uploads
        )
        for key, reply in self._map(requests):
            yield key, Graded(grader_error(reply)) if isinstance(reply, CourseError) else reply

    def verify(
        self, source_notebook: bytes, rules: dict[str, Any]
    ) -> tuple[dict[str, list[str]], Files]:
        """Proves an assignment fit for release. Returns each exercise's self-checks to waive, and
        the files of the public ones."""
        waived, files = self._call(Verify(source_notebook, rules))
        return waived, files

    def audit(
        self, *, with_mutants: bool, progress: Progress
    ) -> list[VariationFinding | MutantFinding]:
        plan, done = self._call(PlanAudit(with_mutants)), {}
        for number, finding in self._map(enumerate(plan)):
            if isinstance(finding, CourseError):
                raise finding
            done[number] = finding
            progress(len(done), len(plan))
        return [done[number] for number in sorted(done)]

    def synthetic_class(self, count: int, *, wrong_one_in: int = 2) -> list[bytes]:
        notebooks: list[bytes] = self._call(MakeClass(count, wrong_one_in))
        return notebooks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for worker in self._all:
            worker.hang_up()
        for worker in self._all:
            worker.close()

    def _submit(self, request: Request) -> Future[Any]:
        return self._threads.submit(self._call_idle, request)

    def _bytes_held(self, request: Request) -> int:
        """What a submitted task keeps in the driver's memory. Large files stay on disk."""
        return min(upload_size(request), IN_MEMORY_BYTES)

    def _call_idle(self, request: Request) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(request)
        finally:
            self._idle.put(worker)

    def _finished(self, running: Collection[Future[Any]]) -> dict[Future[Any], Any]:
        """Wait for at least one of them. Returns the values of those that are done."""
        return {done: done.result() for done in wait(running, return_when=FIRST_COMPLETED).done}

    def _call(self, request: Request) -> Any:
        (value,) = self._finished([self._submit(request)]).values()
        if isinstance(value, CourseError):
            raise value
        return value

    def _map(self, tasks: Iterable[tuple[Key, Request]]) -> Iterator[tuple[Key, Any]]:
        """Each task's key with its value or `CourseError`, as they finish.

        Tasks are taken only as needed, so memory does not grow with the class.
        """
        running: dict[Future[Any], tuple[Key, int]] = {}

        def has_room(size: int) -> bool:
            held = sum(size for _, size in running.values())
            return len(running) < 3 * self.width and held + size <= _BYTES_IN_FLIGHT

        def finished() -> Iterator[tuple[Key, Any]]:
            for future, value in self._finished(running).items():
                yield running.pop(future)[0], value

        for key, request in tasks:
            size = self._bytes_held(request)
            while running and not has_room(size):
                yield from finished()
            running[self._submit(request)] = key, size
        while running:
            yield from finished()
