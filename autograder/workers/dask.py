"""Runs the same workers inside a Dask cluster. The assignment travels with the tasks."""

import contextlib
import threading
import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any
from uuid import uuid4

from msgspec.structs import replace

from autograder.errors import ClusterError, CourseError
from autograder.sandbox.launcher import can_confine
from autograder.workers.pool import Pool, upload_size
from autograder.workers.requests import Grade, Request
from autograder.workers.snapshot import Snapshot, versions
from autograder.workers.worker import Worker

_CONNECT_SECONDS = 10
_EMPTY_CLUSTER_SECONDS = 60
_IDLE_SECONDS = 120


class DaskPool(Pool):
    def __init__(self, snapshot: Snapshot, address: str, unconfined: bool) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ClusterError("--scheduler needs Dask: install this kit's `dask` extra.") from None
        self._run, self._terms = uuid4().hex, (versions(), unconfined)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._admit_workers()
        except BaseException:
            self._client.close()
            raise
        self.snapshot = snapshot
        self.width = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)
        # A task's result, unlike scattered data, is made again if its worker dies.
        self._shared = self._client.submit(_as_is, snapshot, pure=False)

    def _admit_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            objections = self._client.run(_objection, *self._terms)
        except Exception as error:
            raise ClusterError(
                f"The cluster needs workers with this kit installed: {error}"
            ) from None
        if refused := [f"{worker}: {why}" for worker, why in objections.items() if why]:
            raise ClusterError(
                "\n  ".join(["Nothing was graded. These workers are refused:", *refused])
            )

    def _submit(self, request: Request) -> Future[Any]:
        if isinstance(request, Grade):
            request = replace(request, upload=request.upload.portable())
        task = _Task(self._run, self._terms, request)
        future: Future[Any] = self._executor.submit(_call, task, self._shared)
        return future

    def _bytes_held(self, request: Request) -> int:
        return upload_size(request)

    def _finished(self, running: Collection[Future[Any]]) -> dict[Future[Any], Any]:
        while not (done := wait(running, _EMPTY_CLUSTER_SECONDS, FIRST_COMPLETED).done):
            if self._client.status != "running" or not self._client.nthreads():
                raise ClusterError("The cluster has no workers left. Run `grade` again to finish.")
        return {future: _value(future) for future in done}

    def close(self) -> None:
        with contextlib.suppress(Exception):  # A cluster that is gone needs no tidying.
            self._client.run(_dismiss, self._run, on_error="ignore")
        self._client.close()


def _value(future: Future[Any]) -> Any:
    try:
        return future.result()
    except Exception as error:
        return CourseError(f"The cluster failed: {error!r}")


class _Task:
    """An object of its own, so that Dask does not search the request for tasks."""

    def __init__(self, run: str, terms: tuple[dict[str, str], bool], request: Request):
        self.run, self.terms, self.request = run, terms, request


# The rest runs on the cluster's workers.

_idle: list[tuple[str, float, Worker]] = []
_idle_lock = threading.Lock()


def _as_is(snapshot: Snapshot) -> Snapshot:
    return snapshot


def _objection(wanted: dict[str, str], unconfined: bool) -> str | None:
    for name, version in versions().items():
        if wanted.get(name) != version:
            return f"it has {name} {version}, but the driver has {wanted.get(name)}"
    return None if unconfined or can_confine() else "it cannot confine student code"


def _call(task: _Task, snapshot: Snapshot) -> Any:
    if objection := _objection(*task.terms):
        return CourseError(f"A worker that joined late is refused: {objection}.")
    _dismiss(None)
    with _idle_lock:
        mine = next((entry for entry in _idle if entry[0] == task.run), None)
        if mine:
            _idle.remove(mine)
    worker = mine[2] if mine else Worker(snapshot)
    try:
        return worker.call(task.request)
    finally:
        with _idle_lock:
            _idle.append((task.run, time.monotonic(), worker))


def _dismiss(run: str | None) -> None:
    """End the grading processes of `run`, and any that a killed driver left behind."""
    with _idle_lock:
        stale = time.monotonic() - _IDLE_SECONDS
        leaving = [entry for entry in _idle if entry[0] == run or entry[1] < stale]
        _idle[:] = [entry for entry in _idle if entry not in leaving]
    for _, _, worker in leaving:
        worker.close()
