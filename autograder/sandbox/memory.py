"""How much memory a child can have before the container's limit would end a grading process."""

import contextlib
from functools import cache
from pathlib import Path

# For the worker's growth, and for the pages that a child shares until it writes to them.
_RESERVE_MB = 128
_LEAST_MB = 32
_UNLIMITED = 2**60
# By cgroup version: the files of the limit and the usage, and the prefix in memory.stat.
_V2, _V1 = (
    ("memory.max", "memory.current", ""),
    (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_",
    ),
)


def affordable_mb(wanted_mb: int, root: Path = Path("/")) -> int:
    for folder, (limit_file, usage_file, prefix) in _limited_groups(root):
        with contextlib.suppress(OSError, ValueError):
            left = int((folder / limit_file).read_text()) - int((folder / usage_file).read_text())
            left += _reclaimable(folder, prefix)
            wanted_mb = min(wanted_mb, max(left // 2**20 - _RESERVE_MB, _LEAST_MB))
    return wanted_mb


def _reclaimable(folder: Path, prefix: str) -> int:
    with contextlib.suppress(OSError):
        counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        return sum(int(counts.get(prefix + name, 0)) for name in ("active_file", "inactive_file"))
    return 0


@cache
def _limited_groups(root: Path) -> list[tuple[Path, tuple[str, str, str]]]:
    """This process's control group and those above it. A container sees its own at the top."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return []
    groups = []
    for _, controllers, path in (line.split(":", 2) for line in memberships):
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, files = ("memory", _V1) if controllers else ("", _V2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / mount / group
            with contextlib.suppress(OSError, ValueError):  # Version 2 writes "max" for none.
                if int((folder / files[0]).read_text()) < _UNLIMITED:
                    groups.append((folder, files))
    return groups
