"""Stands in for Landlock in a container: the child becomes a user who owns nothing.

File modes then guard the secrets. This is weaker, because all that is public on the machine stays
readable, so only Gradescope's `run_autograder` and the kit's own image ask for it.
"""

import encodings
import os
import stat
import sys
from pathlib import Path

import psutil

UID_VARIABLE = "AUTOGRADER_FALLBACK_UID"
_HOLD_NO_FILES = ("proc", "sysfs", "cgroup", "cgroup2", "devpts")


def requested_uid() -> int:
    """0 unless the fallback is asked for, and this process may change its user."""
    return int(os.environ.get(UID_VARIABLE, 0)) if os.geteuid() == 0 else 0


def close_shared_folders() -> None:
    """Takes from other users every place, such as /tmp, where one could leave a file for the next.

    It is for a container whose root is read-only, so that only a few small mounts are searched.
    """
    for mount in psutil.disk_partitions(all=True):
        if "rw" in mount.opts.split(",") and mount.fstype not in _HOLD_NO_FILES:
            _close(Path(mount.mountpoint), Path(mount.mountpoint).stat().st_dev)


def _close(path: Path, device: int) -> None:
    status = path.lstat()
    is_folder = stat.S_ISDIR(status.st_mode)
    if status.st_dev != device or not (is_folder or stat.S_ISREG(status.st_mode)):
        return
    if status.st_mode & stat.S_IWOTH:
        path.chmod(stat.S_IMODE(status.st_mode) & ~(stat.S_IROTH | stat.S_IWOTH))
    for child in path.iterdir() if is_folder else ():
        _close(child, device)


def open_unreachable(libraries: list[str]) -> dict[str, int]:
    """A descriptor for each library folder that lies below a closed one, such as /root.

    The path /proc/self/fd/N leads there without passing the closed folder.
    """
    return {
        folder: os.open(folder, os.O_PATH)
        for folder in filter(os.path.isdir, libraries)
        if not all(parent.stat().st_mode & stat.S_IXOTH for parent in _ancestors(Path(folder)))
    }


def _ancestors(path: Path) -> set[Path]:
    return {*path.parents, *path.resolve().parents}


class Unprivileged:
    def __init__(self, uid: int, scratch: Path, secrets: list[Path]) -> None:
        for secret in secrets:
            if secret.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                raise PermissionError(f"Student code could read {secret}: others have access.")
        # The group may fill the folder. Its owner could also move it away.
        os.chown(scratch, -1, uid)
        scratch.chmod(0o770)
        self._uid = uid
        kit = Path(__file__).parents[2]
        libraries = (path for path in map(Path, sys.path) if path.is_dir() and path != kit)
        self._needed = [scratch, *libraries]
        # The one package that Python imports before `sys.path` can be led around closed folders.
        encodings.__path__[:] = [f"{folder}/encodings" for folder in sys.path]

    def enter(self) -> None:
        os.setgroups([])
        os.setresgid(self._uid, self._uid, self._uid)
        os.setresuid(self._uid, self._uid, self._uid)
        for folder in self._needed:
            # Otherwise a right answer would fail on an import, and be charged for it.
            if not os.access(folder, os.R_OK | os.X_OK):
                raise PermissionError(f"Student code could not read {folder}.")
