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

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    """One grading process, started again if it dies. It ends by itself when its driver does."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.workers.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"},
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
