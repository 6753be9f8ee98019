"""Ordinary nbgrader courses, made without the kit, and their scores as nbgrader reads them."""

import copy
import json
import logging
import os
import shutil
from pathlib import Path
from unittest import mock

import nbgrader
from nbgrader import converters
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from support.commands import SCRIPTS, Commands

NBGRADER = Path(nbgrader.__file__).parent
TEST_FILES = NBGRADER / "tests" / "apps" / "files"
GUIDE = NBGRADER / "docs" / "source" / "user_guide"
CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "course"\n'
_PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cell(source, kind="code", grade_id=None, **marks):
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if grade_id:
        flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = flags | {"grade_id": grade_id} | marks
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def given(grade_id, source):
    return cell(source, grade_id=grade_id, locked=True)


def answer(grade_id, source):
    return cell(source, grade_id=grade_id, solution=True)


def check(grade_id, points, source, hidden=None):
    source += f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return cell(source, grade_id=grade_id, grade=True, locked=True, points=points)


def by_hand(grade_id, points, source, kind="markdown"):
    return cell(source, kind, grade_id, grade=True, solution=True, points=points)


def notebook(*cells, kernel=_PYTHON):
    document = {"metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return document | {"cells": list(cells)}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def answered(handout, **sources):
    """A copy of the notebook, with these sources in the cells of these grade ids."""
    filled = copy.deepcopy(handout)
    for each in filled["cells"]:
        key = each["metadata"].get("nbgrader", {}).get("grade_id")
        each["source"] = sources.pop(key, each["source"])
    assert not sources
    return filled


def stock_course(root, config=""):
    write(root / "nbgrader_config.py", (CONFIG + config).encode())
    return Commands(root)


def stock(root, converter, assignment, student="*"):
    """Runs one of nbgrader's converters in this process. Returns whether it succeeded."""
    config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    config.CourseDirectory.update(root=str(root), assignment_id=assignment, student_id=student)
    made = getattr(converters, converter)(coursedir=CourseDirectory(config=config), config=config)
    made.log = logging.Logger(__name__, logging.CRITICAL)
    try:
        with mock.patch.dict(os.environ, PATH=f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"):
            made.start()
    except converters.NbGraderException:
        return False
    return True


def add_installed_notebook(root, name, path):
    """Makes an assignment of one of nbgrader's test notebooks, if nbgrader can generate it."""
    write(root / "source" / name / "p.ipynb", path.read_bytes())
    shutil.copy(TEST_FILES / "data.txt", root / "source" / name)
    shutil.copy(TEST_FILES / "autotests.yml", root)
    return stock(root, "GenerateAssignment", name)


def adopted_copy(run, root):
    adopted = Commands(shutil.copytree(run.course, root))
    adopted("init", ".")
    return adopted


def cell_scores(root):
    """By assignment, student, notebook and cell: the automatic score, or None."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (assignment.name, work.student_id, page.name, grade.name): grade.auto_score
            for assignment in gradebook.assignments
            for work in assignment.submissions
            for page in work.notebooks
            for grade in page.grades
        }


def differences(stock, ours):
    return {
        key: (stock.get(key, "absent"), ours.get(key, "absent"))
        for key in sorted({*stock, *ours})
        if stock.get(key, "absent") != ours.get(key, "absent")
    }
