"""Runs nbgrader's `generate_assignment` without touching the course or its gradebook."""

import copy
import logging
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor, SaveCells

from autograder.authoring.grader_facts import grader_facts
from autograder.errors import CourseError
from autograder.files import Files, read_tree, write_tree
from autograder.layout import Assignment


def generate(assignment: Assignment, source: Files | None = None) -> tuple[Files, Files]:
    """The released files, and each notebook as it would be saved in the gradebook.

    `source` takes the place of the assignment's own files.
    """
    masters: Files = {}

    class KeepCells(NbGraderPreprocessor):
        def preprocess(self, notebook: Any, resources: Any) -> Any:
            masters[f"{resources['nbgrader']['notebook']}.ipynb"] = nbformat.writes(
                notebook
            ).encode()
            return notebook, resources

    with tempfile.TemporaryDirectory() as folder:
        config, places = copy.deepcopy(assignment.course.nbgrader_config), {}
        if source is not None:
            write_tree(Path(folder, "source", assignment.name), source)
            places["source_directory"] = str(Path(folder, "source"))
            config.GenerateAssignment.pre_convert_hook = _nothing
        places |= {
            "root": str(assignment.course.root),
            "release_directory": str(Path(folder, "release")),
        }
        config.CourseDirectory.update(places, assignment_id=assignment.name)
        config.GenerateAssignment.no_database = True
        generator = GenerateAssignment(coursedir=CourseDirectory(config=config), config=config)
        generator.preprocessors = [
            KeepCells if step in (SaveCells, _SAVE_CELLS) else step
            for step in generator.preprocessors
        ]
        generator.log = logging.getLogger(__name__)
        try:
            generator.start()
        except NbGraderException as error:
            raise CourseError(f"nbgrader cannot release {assignment.name}. {error}") from None
        released = read_tree(Path(folder, "release", assignment.name))
    if not assignment.is_ordinary:
        released |= grader_facts(assignment, released)
    return released, masters


_SAVE_CELLS = "nbgrader.preprocessors.SaveCells"


def _nothing(**_: object) -> None:
    pass
