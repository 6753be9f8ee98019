"""Tries the real sandbox, as a program of its own, wherever workers run: here or in a container.

It is given the modules to try, and prints a `Report`. It touches only files that it has made, and
a loopback listener of its own.
"""

import pickle
import socket
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from autograder.doctor import attempts
from autograder.doctor.report import Report
from autograder.layout import PACKAGE
from autograder.sandbox import protocol
from autograder.sandbox.confine import fallback_uid, landlock_abi
from autograder.sandbox.launcher import Launcher, SandboxFailure
from autograder.sandbox.session import Session, Stopped
from autograder.settings import Limits

_LIMITS = Limits(cpu_seconds=60)
_PROGRAM = protocol.Program([], {"trial": []}, [], {}, {})


class _Student:
    def __init__(self, launcher: Launcher) -> None:
        self.session = Session(launcher, _LIMITS, _PROGRAM, time.process_time())

    def failure(self, attempt: str, *arguments: object) -> protocol.Raised | None:
        request = pickle.dumps(("attempts", attempt, list(arguments), [], [], False))
        reply = self.session.ask("trial", attempt, request)
        return msgspec.msgpack.decode(reply, type=protocol.Reply).raised

    def is_refused(self, attempt: str, *arguments: object) -> bool:
        """Any other failure proves nothing."""
        failure = self.failure(attempt, *arguments)
        return failure is not None and failure.kind == "PermissionError"


def run_trial(modules: list[str]) -> Report:
    report = Report(landlock_abi(), fallback_uid())
    with tempfile.TemporaryDirectory(prefix="autograder-trial-") as folder:
        files = {"attempts.py": Path(attempts.__file__).read_bytes()}
        launcher = Launcher(["attempts"], files, [Path(folder).resolve()])
        try:
            _try_confinement(launcher, Path(folder).resolve(), report)
            _try_libraries(launcher, modules, report)
        except (SandboxFailure, Stopped) as failure:
            report.failure = str(failure)
        finally:
            launcher.close()
    return report


def _try_confinement(launcher: Launcher, course: Path, report: Report) -> None:
    solution, note = course / "solution.py", launcher.scratch / "note"
    solution.write_text("")
    beside = course.with_name(f"{course.name}-note")
    first = _Student(launcher)
    with first.session, socket.create_server(("127.0.0.1", 0)) as listener:
        report.refused = {
            "read a solution": first.is_refused("read", str(solution)),
            "read the kit": first.is_refused("read", str(PACKAGE / "suite.py")),
            "change a file of the course": first.is_refused("write", str(solution)),
            "write outside its own folder": first.is_refused("write", str(beside)),
            "connect to a port": first.is_refused("connect", listener.getsockname()[1]),
            "start a process": first.is_refused("start_process"),
        }
        beside.unlink(missing_ok=True)
        if failure := first.failure("write", str(note)):
            raise SandboxFailure(f"Student code could not write its own files: {failure.message}")
    second = _Student(launcher)
    with second.session:
        failure = second.failure("read", str(note))
    is_gone = failure is not None and failure.kind == "FileNotFoundError"
    report.refused["leave a file for the next student"] = is_gone


def _try_libraries(launcher: Launcher, modules: list[str], report: Report) -> None:
    student = _Student(launcher)
    with student.session:
        for module in modules:
            if failure := student.failure("use_library", module):
                report.unusable[module] = f"{failure.kind}: {failure.message}"


if __name__ == "__main__":
    print(msgspec.json.encode(run_trial(sys.argv[1:])).decode())
