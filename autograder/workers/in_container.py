"""Runs the same workers in containers, one in each."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from autograder.container.run import Containers, new_name
from autograder.errors import ContainerError, CourseError
from autograder.workers.pool import Pool, upload_size
from autograder.workers.requests import Grade, Request
from autograder.workers.snapshot import Snapshot
from autograder.workers.worker import ENVIRONMENT, MODULE, Worker


class ContainerWorker(Worker):
    def __init__(self, containers: Containers, snapshot: Snapshot) -> None:
        self._containers = containers
        super().__init__(replace(snapshot, course_root=""))

    def _command(self) -> list[str]:
        self._name = new_name()
        return self._containers.command(self._name, ENVIRONMENT, MODULE)

    def call(self, request: Request) -> Any:
        if isinstance(request, Grade):
            request = replace(request, upload=request.upload.portable())
        return super().call(request)

    def _ended(self, status: int) -> CourseError:
        return ContainerError(
            f"A container ended with status {status}. `autograder doctor` checks "
            f"{self._containers.engine.name.title()} and the image."
        )

    def close(self) -> None:
        super().close()
        if self._process.returncode:  # The engine's command may have ended before its container.
            self._containers.remove(self._name)


class ContainerPool(Pool):
    def __init__(self, snapshot: Snapshot, jobs: int, containers: Containers) -> None:
        jobs = min(jobs, containers.most_at_once)
        super().__init__(snapshot, jobs, partial(ContainerWorker, containers))

    def _bytes_held(self, request: Request) -> int:
        return upload_size(request)
