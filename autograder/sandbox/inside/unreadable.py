"""Finds libraries that are installed, but that the sandbox cannot read. No student is to blame.

Landlock's rules do not hold on some file systems, such as /mnt/c in WSL 2, nor beyond a link.
"""

import os
import sys
from pathlib import Path

_KIT = "autograder"
_SAMPLES = ("pickle", "numpy")


def require_readable_libraries() -> None:
    """Tries a file of the standard library and one of the installed packages."""
    for file in (str(sys.modules[name].__file__) for name in _SAMPLES):
        if _is_denied(file):
            raise PermissionError(f"Student code could not read the libraries, such as {file}.")


def unreadable_package(error: BaseException) -> str:
    """The installed package whose file was denied to the code that raised the error, or ""."""
    if isinstance(error, ImportError):
        # A part seems to be missing if its package's folder cannot be listed.
        parent = sys.modules.get((error.name or "").rpartition(".")[0])
        suspects = [error.path, *getattr(parent, "__path__", ())]
    else:
        suspects = [error.filename] if isinstance(error, PermissionError) else []
    for path in (Path(each) for each in suspects if isinstance(each, str) and _is_denied(each)):
        for folder in (Path(entry) for entry in sys.path if entry.endswith("-packages")):
            if folder in path.parents and (top := path.relative_to(folder).parts[0]) != "..":
                return "" if top == _KIT else top.partition(".")[0]
    return ""


def _is_denied(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
