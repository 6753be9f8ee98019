"""Starts and ends the processes that student code runs in, one at a time."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import platformdirs

from autograder.files import Files
from autograder.layout import PACKAGE
from autograder.sandbox import protocol
from autograder.sandbox.confine import ABI_CAP_VARIABLE, fallback_uid, landlock_abi
from autograder.sandbox.scratch import empty_folder, remove_folder
from autograder.sandbox.unprivileged import open_unreachable

# What the interpreter and its numerical libraries need in order to start and to compute rightly.
_PROCESSOR = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", *_PROCESSOR)
_ENVIRONMENT = {
    "AUTOGRADER_SANDBOX": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
_BOOT = """
import sys
sys.path[:] = sys.argv[1:]
from autograder.sandbox.inside.zygote import main
main()
"""


class SandboxFailure(Exception):
    """The sandbox itself failed. That is never the student's fault."""


@dataclass
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]


def can_fork() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork")


def can_confine() -> bool:
    return can_fork() and bool(landlock_abi() or fallback_uid())


def portable_environment() -> dict[str, str]:
    """The variables that bear on the sandbox, and mean the same in a container on this machine."""
    return _variables(*_PROCESSOR, ABI_CAP_VARIABLE)


def _variables(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


class Launcher:
    """`imports` are loaded, from the libraries or from `files`, before any student code arrives."""

    def __init__(self, imports: list[str], files: Files, secrets: list[Path]) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="autograder-scratch-")).resolve()
        self._plan = {
            "imports": imports,
            "files": files,
            "secrets": [PACKAGE, *secrets],
            "abi": landlock_abi(),
            "uid": fallback_uid(),
            "socket": None,
        }
        self._control: socket.socket | None = None
        if can_fork():
            self._control, theirs = socket.socketpair()
            with theirs:
                self._plan["socket"] = theirs.fileno()
                self._execute(pass_fds=[theirs.fileno()])

    def _execute(self, pass_fds: list[int]) -> Process:
        folders = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.scratch))
        inherited = _variables(*_INHERITED)
        fonts = platformdirs.user_cache_path("perceptron-autograder") / "matplotlib"
        libraries = [path for path in sys.path if path and _holds_libraries(Path(path))]
        detours = open_unreachable(libraries) if self._plan["uid"] else {}
        libraries = [f"/proc/self/fd/{detours[p]}" if p in detours else p for p in libraries]
        self._zygote = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *libraries, str(PACKAGE.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.scratch,
            env={**_ENVIRONMENT, **folders, **inherited, "MPLCONFIGDIR": str(fonts)},
            pass_fds=[*pass_fds, *detours.values()],
            start_new_session=True,  # It outlives a killed grader just long enough to clean up.
        )
        for descriptor in detours.values():
            os.close(descriptor)
        assert self._zygote.stdin and self._zygote.stdout
        protocol.send(self._zygote.stdin, pickle.dumps(self._plan))
        return Process(self._zygote.pid, self._zygote.stdin, self._zygote.stdout)

    def start(self, memory_mb: int) -> Process:
        try:
            control = self._control
            process = self._fork(control, memory_mb) if control else self._execute(pass_fds=[])
            obstacle = protocol.receive(process.replies)
        except (OSError, EOFError, ValueError) as error:
            raise SandboxFailure(f"The sandbox did not start ({error!r}).") from error
        if obstacle:
            self.end(process)
            raise SandboxFailure(f"{obstacle.decode()} `autograder doctor` says what to do.")
        return process

    def _fork(self, control: socket.socket, memory_mb: int) -> Process:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        try:
            socket.send_fds(control, [b"%12d" % memory_mb], [their_input, their_output])
        finally:
            os.close(their_input)
            os.close(their_output)
        return Process(int(control.recv(12)), os.fdopen(requests, "wb"), os.fdopen(replies, "rb"))

    def end(self, process: Process) -> tuple[int, float]:
        """Kill the child and clear its scratch folder.

        Returns its exit code or -signal, and its CPU seconds if they are known.
        """
        try:
            if self._control:
                self._control.sendall(b"-")
                status, milliseconds = map(int, self._control.recv(24).split())
            else:
                self._zygote.kill()
                status, milliseconds = self._zygote.wait(), 0
        except (OSError, ValueError) as error:
            raise SandboxFailure(f"The sandbox's parent process ended ({error!r}).") from error
        finally:
            for stream in (process.requests, process.replies):
                with contextlib.suppress(OSError):
                    stream.close()
        empty_folder(self.scratch)
        return status, milliseconds / 1000

    def close(self) -> None:
        if self._control:
            self._control.close()
            self._zygote.kill()
            self._zygote.communicate()
        remove_folder(self.scratch)


def _holds_libraries(folder: Path) -> bool:
    prefixes = (sys.prefix, sys.base_prefix)
    return folder.name.endswith("-packages") or any(map(folder.is_relative_to, prefixes))
