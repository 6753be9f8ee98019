"""Linux confinement: Landlock for files, seccomp for everything else, and resource limits.

Landlock is used for what ABI 1 can do. Seccomp allows a short list of system calls, so truncation,
file modes, sockets, signals and new processes are closed whatever the kernel's Landlock level.
Where it is asked for, an unprivileged user takes the place of Landlock: see `unprivileged`.
"""

import ctypes
import errno
import os
import signal
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.sandbox.unprivileged import Unprivileged, requested_uid

ABI_CAP_VARIABLE = "AUTOGRADER_MAX_LANDLOCK_ABI"
MAX_FILE_BYTES = 64 * 2**20
_MAX_OPEN_FILES = 128

_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_DATA = ("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/dev/urandom")
_ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate umask sendfile
    brk mmap munmap mremap mprotect madvise msync
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom getrlimit
    exit exit_group
""".split()  # noqa: SIM905
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_CLONE_THREAD = 0x10000


@cache
def _has_seccomp() -> bool:
    if sys.platform != "linux":
        return False
    try:
        import pyseccomp  # Raises if libseccomp is missing.

        return bool(pyseccomp.get_api() >= 2)
    except Exception:
        return False


@cache
def landlock_abi() -> int:
    """The Landlock level to confine with. 0 means that Landlock or seccomp is missing."""
    if not _has_seccomp():
        return 0
    try:
        import py_landlock

        abi = int(py_landlock.get_abi_version())
    except Exception:
        return 0
    return min(abi, int(os.environ.get(ABI_CAP_VARIABLE, abi)))


def fallback_uid() -> int:
    """The user to confine with for want of Landlock, or 0."""
    return requested_uid() if _has_seccomp() and not landlock_abi() else 0


class Confinement:
    """Prepared once, before any fork; `enter` then costs each child well under a millisecond."""

    def __init__(self, abi: int, uid: int, scratch: Path, secrets: list[Path]) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._files = (
            _Landlock(abi, scratch, secrets) if abi else Unprivileged(uid, scratch, secrets)
        )
        self._filter = _seccomp_program()

    def enter(self, memory_mb: int) -> None:
        self._prctl(_PR_SET_NO_NEW_PRIVS, 1)
        limit_resources(memory_mb)
        self._files.enter()
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # A change of user would clear it.
        program = _Program(len(self._filter) // 8, self._filter)
        self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))

    def _prctl(self, *arguments: int) -> None:
        padded = (*arguments, 0, 0, 0)[:5]
        if self._libc.prctl(*map(ctypes.c_ulong, padded)) != 0:
            raise OSError(ctypes.get_errno(), f"prctl option {arguments[0]} failed")


class _Landlock:
    def __init__(self, abi: int, scratch: Path, secrets: list[Path]) -> None:
        self._ruleset = _landlock_ruleset(abi, scratch, secrets)

    def enter(self) -> None:
        import py_landlock

        py_landlock.restrict_self(py_landlock.RulesetFd(self._ruleset), None)
        os.close(self._ruleset)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def limit_resources(memory_mb: int) -> None:
    """The memory limit counts from what the preloaded libraries have mapped already."""
    import resource

    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, mapped + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _landlock_ruleset(abi: int, scratch: Path, secrets: list[Path]) -> int:
    from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, add_rule, create_ruleset

    newest = {1: AccessFs.MAKE_SYM, 2: AccessFs.REFER}.get(abi, AccessFs.TRUNCATE)
    handled = 2 * newest - 1
    for_files = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    ruleset = create_ruleset(RulesetAttr(handled_access_fs=handled))

    def allow(path: Path, access: int) -> None:
        access &= handled if path.is_dir() else handled & for_files
        if access and path.exists():
            descriptor = os.open(path, os.O_PATH)
            add_rule(ruleset, PathBeneathAttr(allowed_access=access, parent_fd=descriptor))
            os.close(descriptor)

    for root in _library_roots():
        # Importing needs a folder's listing. Names below it then show too, but no content.
        if root.name.endswith("-packages"):
            allow(root, AccessFs.READ_DIR)
        for path in _without_secrets(root, secrets):
            allow(path, AccessFs.READ_FILE | AccessFs.READ_DIR)
    allow(Path(sysconfig.get_path("stdlib")), AccessFs.READ_DIR)
    allow(Path(os.devnull), for_files)
    allow(scratch, handled & ~AccessFs.EXECUTE)
    return int(ruleset)


def _library_roots() -> set[Path]:
    packages = [*site.getsitepackages(), *(path for path in sys.path if path.endswith("-packages"))]
    python = [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED"), *packages]
    roots = {Path(path) for path in (*python, *_SYSTEM_DATA) if path}
    for folder in map(Path, {*_SYSTEM_LIBRARIES, f"{sys.base_prefix}/lib"}):
        # Shared libraries only. Other Pythons live here too, and may hold a copy of this kit.
        roots |= {*folder.glob("*.so*"), *folder.glob("*-linux-*")}
    return {root.resolve() for root in roots if root.exists()}


def _without_secrets(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Paths that together cover `path`, less the secrets and any nested package folder."""
    nested = [path / "site-packages", path / "dist-packages"]
    barred = [*secrets, *filter(Path.is_dir, [*nested, path / "autograder"])]
    if path in secrets:
        return
    if not any(path in secret.parents for secret in barred):
        yield path
        return
    for child in path.iterdir():
        target = child.resolve()
        if child not in barred and (target == child or not _touches(target, secrets)):
            yield from _without_secrets(child, secrets)


def _touches(path: Path, secrets: list[Path]) -> bool:
    return any(path.is_relative_to(secret) or secret.is_relative_to(path) for secret in secrets)


def _seccomp_program() -> bytes:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, LE, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for call in _ALLOWED_CALLS:
        rules.add_rule(ALLOW, call)
    for call, flags in (("open", 1), ("openat", 2)):
        # Before ABI 3, O_TRUNC empties a file that is opened only for reading.
        for mask, value in ((os.O_TRUNC, 0), (3, os.O_WRONLY), (3, os.O_RDWR)):
            rules.add_rule(ALLOW, call, Arg(flags, MASKED_EQ, mask, value))
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be filtered; libc falls back.
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # Other commands take locks, or have signals sent to another process.
    rules.add_rule(ALLOW, "fcntl", Arg(1, LE, fcntl.F_SETFL))
    rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, fcntl.F_DUPFD_CLOEXEC))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
