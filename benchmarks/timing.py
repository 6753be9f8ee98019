"""Times a whole command, and watches the memory of all of its processes."""

import compileall
import contextlib
import os
import subprocess
import sysconfig
import tempfile
import time
from typing import NamedTuple

import psutil

from autograder.layout import PACKAGE

from support.commands import SCRIPTS


class Timing(NamedTuple):
    seconds: float
    peak_mb: float
    """Resident memory of all the processes, with each page that they share counted once (PSS)."""


def compile_libraries():
    for library in (PACKAGE, sysconfig.get_path("purelib")):
        compileall.compile_dir(library, quiet=2, workers=0)


def timed(folder, program, *arguments):
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        command = [SCRIPTS / program, *map(str, arguments)]
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, _resident(process))
            for _ in range(50):  # Looking often would itself take a core's time.
                if process.poll() is None:
                    time.sleep(0.01)
        seconds = time.perf_counter() - started
        log.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{command} failed:\n{log.read().decode()[-3000:]}")
    return Timing(seconds, peak / 2**20)


def _resident(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total
