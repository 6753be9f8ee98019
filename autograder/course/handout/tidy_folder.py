"""A release with its checks moved out of the way, into one subfolder."""

import json

from autograder.files import Files, read_tree
from autograder.intake import loader
from autograder.intake.handout import CELL_READER, HANDOUT_FACTS
from autograder.layout import RUNNER_FILES, Assignment

SUBFOLDER = "self-checks"
_READ_BY_RUNNER = (*RUNNER_FILES, "rules.json", CELL_READER, HANDOUT_FACTS)
_FIND_CHECKS = f"""\
import os as _os, sys as _sys
_sys.path.insert(0, _os.path.abspath("{SUBFOLDER}"))
if not _os.path.isdir("{SUBFOLDER}"):
    raise SystemExit("Keep this notebook beside the folder {SUBFOLDER} that it came with.")"""


def tidy_folder(assignment: Assignment) -> Files:
    shown, checks = split_release(assignment)
    if checks:
        shown[assignment.notebook_name] = with_loader(shown[assignment.notebook_name], _FIND_CHECKS)
    return shown | {f"{SUBFOLDER}/{name}": content for name, content in checks.items()}


def split_release(assignment: Assignment) -> tuple[Files, Files]:
    """The files that belong beside the notebook, and those that may be anywhere on the import path.

    A module stays if it may look for data beside itself, or if the notebook names its file.
    """
    files = read_tree(assignment.release)
    # An earlier kit's runner, which came without this file, needs everything in one folder.
    if assignment.is_ordinary or HANDOUT_FACTS not in files:
        return files, {}
    notebook = assignment.handout_bytes()
    checks = {
        name: content
        for name, content in files.items()
        for stays in ["/" in name or b"__file__" in content or name.encode() in notebook]
        if name in _READ_BY_RUNNER or (name.endswith(".py") and not stays)
    }
    if {"checks.py", "public_checks.py"} & files.keys() - checks.keys():  # The runner joins them.
        return files, {}
    return {name: content for name, content in files.items() if name not in checks}, checks


def with_loader(notebook: bytes, code: str) -> bytes:
    """The notebook with a collapsed cell of this code, above its first code cell."""
    document = json.loads(notebook)
    cells = document["cells"]
    collapsed = {"cellView": "form", "jupyter": {"source_hidden": True}}
    cell = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": collapsed | {"deletable": False, "editable": False},
        "outputs": [],
        "source": f"{loader.FIRST_LINE}\n{code}\n{loader.LAST_LINE}".splitlines(keepends=True),
    }
    if document["nbformat_minor"] >= 5:  # Earlier formats allow no id.
        cell["id"] = "assignment-files"
    kinds = [each["cell_type"] for each in cells]
    cells.insert([*kinds, "code"].index("code"), cell)
    return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"
