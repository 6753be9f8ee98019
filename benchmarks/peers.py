"""Stock nbgrader, and one pytest process for each student, set up on the kit's submissions.

Both are spared the handout's demonstration cells, which stock nbgrader would otherwise run.
"""

import compileall
import copy
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.files import write_tree

from benchmarks.timing import timed
from support import notebooks

# Other assignments have no light suite, so the peer runs their self-checks.
SELF_CHECKS = b"""import selfcheck
def run(exercise, namespace):
    assert not selfcheck.failing(exercise, namespace)
"""
PYTEST_FILE = b"""import pytest, light_suite, answers
@pytest.mark.parametrize("exercise", light_suite.CLASSES)
def test_exercise(exercise):
    light_suite.run(exercise, vars(answers))
"""


def _support(assignment):
    if assignment.name != "neurons":
        return assignment.support_files() | {"light_suite.py": SELF_CHECKS}
    reference = "\n".join(map(assignment.solution_text, notebooks.EXERCISES)).encode()
    suite = Path(__file__).with_name("light_suite.py").read_bytes()
    return assignment.support_files() | {"light_suite.py": suite, "reference.py": reference}


def _trimmed(notebook):
    notebook, cells = copy.deepcopy(notebook), []
    for cell in notebook["cells"]:
        kind = cell["metadata"].get("nbgrader", {})
        name = kind.get("grade_id", "")
        if name.endswith("-check"):
            cell["source"] = f"import light_suite\nlight_suite.run({name[:-6]!r}, globals())"
        elif kind.get("locked") and cell["cell_type"] == "code" and name != "setup":
            continue
        cells.append(cell)
    return notebook | {"cells": cells}


def stock_nbgrader(assignment, work, folder):
    """Seconds for `autograde` and for `generate_feedback`."""
    name, file = assignment.name, assignment.notebook_name
    source = _trimmed(json.loads((assignment.source / file).read_bytes()))
    write_tree(folder / "source" / name, _support(assignment) | {file: notebooks.as_bytes(source)})
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    timed(folder, "nbgrader", "generate_assignment", name)
    for student, notebook in work:
        content = notebooks.as_bytes(_trimmed(notebook))
        write_tree(folder / "submitted" / student / name, {file: content})
    return [
        timed(folder, "nbgrader", step, name).seconds for step in ("autograde", "generate_feedback")
    ]


def pytest_for_each(assignment, work, folder, at_once):
    for student, notebook in work:
        cells = [notebooks.cell(notebook, name)["source"] for name in notebooks.EXERCISES]
        answers = "\n".join(["import numpy as np", *cells]).encode()
        files = _support(assignment) | {"answers.py": answers, "test_light.py": PYTEST_FILE}
        write_tree(folder / student, files)
    compileall.compile_dir(folder, quiet=2)

    def run(student):
        command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "test_light.py"]
        done = subprocess.run(command, cwd=folder / student, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stdout

    started = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, [student for student, _ in work]))
    return time.perf_counter() - started
