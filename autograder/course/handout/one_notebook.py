"""A notebook that carries the other files of its release, for Colab or an empty folder."""

import base64
import json
import tempfile
from pathlib import Path

from autograder.course.handout.tidy_folder import split_release, with_loader
from autograder.files import Files, write_atomically, write_zip
from autograder.layout import Assignment

MAX_PACKED_MB = 10
"""Editors get slow with a larger cell, and every submission would hold it."""

# It runs on the student's Python. A file that is there already may hold their work.
_UNPACK = """\
def _unpack(packed):
    import atexit, base64, importlib, io, pathlib, shutil, sys, tempfile, zipfile

    checks = tempfile.mkdtemp(prefix="self-checks-")
    atexit.register(shutil.rmtree, checks, ignore_errors=True)
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        for member in archive.namelist():
            place, _, name = member.partition("/")
            path, content = pathlib.Path(checks if place == "checks" else "", name), archive.read(member)
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            elif path.read_bytes() != content:
                print(f"Kept your {name}, which differs from the handout's. To get that, delete it and run this again.")
    sys.path.insert(0, checks)
    importlib.invalidate_caches()


"""  # noqa: E501


def write_notebooks(assignment: Assignment) -> tuple[list[Path], list[str]]:
    """Writes one into outbox/ for each of the assignment's notebooks. Also returns warnings."""
    shown, checks = split_release(assignment)
    notebooks = {name: shown.pop(name) for name in assignment.notebook_names}
    packed = _packed(shown, checks)
    written, warnings = [], []
    for name, notebook in notebooks.items():
        path = assignment.outbox(f"-{name}" if len(notebooks) > 1 else ".ipynb")
        if packed and (obstacle := _obstacle(notebook, packed)):
            path.unlink(missing_ok=True)
            warnings.append(f"{name} cannot work alone: {obstacle}. Hand out the zip.")
            continue
        code = f'{_UNPACK}_unpack("{base64.b64encode(packed).decode()}")'
        write_atomically(path, with_loader(notebook, code) if packed else notebook)
        written.append(path)
    return written, warnings


def _packed(shown: Files, checks: Files) -> bytes:
    files = {f"here/{name}": content for name, content in shown.items()}
    files |= {f"checks/{name}": content for name, content in checks.items()}
    with tempfile.TemporaryDirectory() as folder:
        return write_zip(Path(folder, "files.zip"), files.items()).read_bytes() if files else b""


def _obstacle(notebook: bytes, packed: bytes) -> str | None:
    language = json.loads(notebook)["metadata"].get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        return "only a Python notebook can carry files"
    if len(packed) > MAX_PACKED_MB * 2**20:
        return f"its files are over the limit of {MAX_PACKED_MB} MB, compressed"
    return None
