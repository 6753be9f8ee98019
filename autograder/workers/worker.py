"""The driver's handle on one grading process."""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import Any

from autograder.errors import CourseError
from autograder.workers.requests import Request
from autograder.workers.snapshot import Snapshot

MODULE = "autograder.workers.process"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ENVIRONMENT = _ONE_THREAD | {"PYTHONHASHSEED": "0"}


class Worker:
    """One grading process, started again if it dies. It ends by itself when its driver does."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._start()

    def _command(self) -> list[str]:
        return [sys.executable, "-P", "-m", MODULE]

    def _ended(self, status: int) -> CourseError:
        return CourseError(f"A grading process ended with status {status}.")

    def _start(self) -> None:
        self._process = subprocess.Popen(
            self._command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,
        )
        with contextlib.suppress(OSError):  # The first call reports it.
            self._send(self._snapshot)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def call(self, request: Request) -> Any:
        """The reply, or a `CourseError`, which is returned rather than raised."""
        if self._process.returncode is not None:
            self._start()
        assert self._process.stdout
        try:
            self._send(request)
            return pickle.load(self._process.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            self.close()
            return self._ended(self._process.wait())

    def hang_up(self) -> None:
        for stream in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                assert stream
                stream.close()

    def close(self) -> None:
        self.hang_up()
        self._process.wait()
