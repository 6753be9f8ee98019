"""Clears away whatever student code left in its scratch folder."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path


def holds_more_than(folder: Path, entries: int) -> bool:
    """It stops counting there, and leaves out what it cannot list."""
    pending = [str(folder)]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                if (entries := entries - 1) < 0:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return False


def empty_folder(folder: Path) -> None:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            remove_folder(Path(entry.path))
        else:
            Path(entry.path).unlink()


def remove_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except OSError, RecursionError:
        if os.name != "posix":
            raise
        # Folders made without permissions, or nested deeper than Python can follow.
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["rm", "-rf", folder], check=True)
