"""The driver's handle on grading processes. It imports nothing heavy."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

import psutil

from autograder.errors import CourseError
from autograder.grading.package import Package
from autograder.intake.contents import IN_MEMORY_BYTES, Contents
from autograder.intake.upload import Upload

Key = TypeVar("Key")

# A job is a function of the engine and its arguments. Naming it spares the driver the import.
OUTLINE = "autograder.grading.engine:Engine.outline"
GRADE = "autograder.grading.engine:Engine.grade"

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_MAX_DEFAULT_JOBS = 8
_BYTES_IN_FLIGHT = 128 * 2**20


def default_jobs() -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    return min(cores or 1, _MAX_DEFAULT_JOBS)


def upload_sizes(arguments: tuple[object, ...]) -> list[int]:
    uploads = (Contents(each.files) for each in arguments if isinstance(each, Upload))
    return [sum(map(files.size, files)) for files in uploads]


class Worker:
    """One grading process, started again if it dies. It ends by itself when its driver does."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.grading.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"},
            start_new_session=True,
        )
        with contextlib.suppress(OSError):  # The first call reports it.
            self._send(self._package)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def call(self, job: str, *arguments: object) -> Any:
        """The job's value, or a `CourseError`, which is returned rather than raised."""
        if self._process.returncode is not None:
            self._start()
        assert self._process.stdout
        try:
            self._send((job, arguments))
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            return CourseError(f"A grading process ended with status {self._process.returncode}.")

    def hang_up(self) -> None:
        for stream in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                assert stream
                stream.close()

    def close(self) -> None:
        self.hang_up()
        self._process.wait()


class Workers:
    """Runs jobs on this machine. A Dask cluster overrides how they are sent and awaited."""

    def __init__(self, package: Package, jobs: int) -> None:
        self.width = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._all = list(self._threads.map(Worker, [package] * jobs))
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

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

    def _submit(self, job: str, arguments: tuple[object, ...]) -> Future[Any]:
        return self._threads.submit(self._call_idle, job, arguments)

    def _bytes_held(self, arguments: tuple[object, ...]) -> int:
        """What a submitted task keeps in the driver's memory. Large files stay on disk."""
        return sum(min(size, IN_MEMORY_BYTES) for size in upload_sizes(arguments))

    def _call_idle(self, job: str, arguments: tuple[object, ...]) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(job, *arguments)
        finally:
            self._idle.put(worker)

    def _finished(self, running: Collection[Future[Any]]) -> dict[Future[Any], Any]:
        """Wait for at least one of them. Returns the values of those that are done."""
        return {done: done.result() for done in wait(running, return_when=FIRST_COMPLETED).done}

    def call(self, job: str, *arguments: object) -> Any:
        (value,) = self._finished([self._submit(job, arguments)]).values()
        if isinstance(value, CourseError):
            raise value
        return value

    def map(
        self, job: str, tasks: Iterable[tuple[Key, tuple[object, ...]]]
    ) -> Iterator[tuple[Key, Any]]:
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

        for key, arguments in tasks:
            size = self._bytes_held(arguments)
            while running and not has_room(size):
                yield from finished()
            running[self._submit(job, arguments)] = key, size
        while running:
            yield from finished()
