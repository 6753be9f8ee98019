"""Clears away whatever student code left in its scratch folder."""

import os
import shutil
import subprocess
from pathlib import Path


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
    except (OSError, RecursionError):
        if os.name != "posix":
            raise
        # Folders made without permissions, or nested deeper than Python can follow.
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["rm", "-rf", folder], check=True)
