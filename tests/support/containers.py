"""A base image that needs no registry, and a driver that is like one on a laptop."""

import os
import re
import ssl
import subprocess
import sys
import sysconfig
import tarfile
from ctypes.util import find_library
from pathlib import Path
from shutil import which

from autograder.container.engine import ENGINE_VARIABLE
from autograder.sandbox.confine import ABI_CAP_VARIABLE

NO_LANDLOCK = {ENGINE_VARIABLE: "podman", ABI_CAP_VARIABLE: "0"}
_PROGRAMS = ("/bin/sh", "/bin/chmod", "/bin/rm", "/sbin/ldconfig")
_LEFT_OUT = {"site-packages", "test", "idlelib", "lib2to3", "tkinter"}
_WITHOUT_POSIX = """
import os, signal, socket, sys
# These choose their parts by the name of the system, so they are loaded while they can be.
import asyncio, ctypes, filelock, platformdirs, psutil, shutil, subprocess, tempfile
for name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "py_landlock", "pyseccomp"):
    sys.modules[name] = None
for module, names in (
    (os, "fork forkpty getuid geteuid setsid killpg chown wait4 mkfifo O_PATH O_NOFOLLOW"),
    (signal, "SIGKILL SIGUSR1 SIGUSR2 SIGHUP SIGALRM alarm setitimer"),
    (socket, "AF_UNIX send_fds recv_fds"),
):
    for name in names.split():
        delattr(module, name)
"""


def podman(*arguments):
    done = subprocess.run(["podman", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def without_posix(folder):
    """The environment of a driver that has no `fork`, nor the other parts that Windows lacks."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(_WITHOUT_POSIX)
    return {ENGINE_VARIABLE: "podman", "PYTHONPATH": str(folder)}


def import_base(name):
    """Makes an image of this machine's own Python and the few files that it needs.

    It takes seconds, where debootstrap takes a minute. Like a stock image, it has folders that
    everyone may write to.
    """
    python = Path(sys._base_executable).resolve()
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    binaries = [python, *_PROGRAMS]
    cache = subprocess.run([which("ldconfig"), "-p"], capture_output=True, text=True, check=True)
    # What wheels take for granted, and libseccomp.
    wanted = map(find_library, ("seccomp", "stdc++", "z", "pthread", "dl", "rt", "util"))
    binaries += (re.search(rf"=> (\S+/{re.escape(each)})\n", cache.stdout)[1] for each in wanted)
    ldd = ["ldd", *binaries, *stdlib.glob("lib-dynload/*.so")]
    linked = subprocess.run(ldd, capture_output=True, text=True, check=False).stdout
    files = {*map(str, binaries), *re.findall(r"(/\S+) \(0x", linked), "/etc/ld.so.cache"}
    files |= set(map(str, Path("/usr/share/python-wheels").glob("*.whl")))  # Debian's venv.
    certificates = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    variables = {"PATH": f"{python.parent}:/bin:/sbin", "PIP_CERT": certificates}
    variables |= {name: os.environ[name] for name in ("PIP_INDEX_URL",) if name in os.environ}
    changes = (f"--change=ENV={name}={value}" for name, value in variables.items())
    command = ["podman", "import", "--quiet", *changes, "-", name]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as importer,
        tarfile.open(fileobj=importer.stdin, mode="w|", dereference=True) as archive,
    ):
        for file in sorted(set(map(os.path.normpath, {*files, certificates}))):
            archive.add(file)
        archive.add(stdlib, filter=_unless_unneeded)
        for shared in ("tmp", "var/tmp", "run/lock"):
            folder = tarfile.TarInfo(shared)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
            archive.addfile(folder)
    assert importer.returncode == 0


def _unless_unneeded(member):
    name = Path(member.name).name
    return None if name in _LEFT_OUT or ".opt-" in name or name.startswith("config-") else member
