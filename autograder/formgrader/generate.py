"""Has `nbgrader generate_assignment`, and the Generate button, do all that `build` does."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from autograder.authoring.build import build
from autograder.errors import CourseError
from autograder.layout import Assignment, Course


class BuildingExporter(NotebookExporter):
    """Takes over its converter's loop, as those in `nbgrader_hooks.py` do."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._converter = traits["parent"]
        self._usual_loop = self._converter.convert_notebooks
        if not self._converter.no_database:  # That is how `build` itself runs the converter.
            self._converter.convert_notebooks = self._build

    def _build(self) -> None:
        converter = self._converter
        course = Course(Path(converter.coursedir.root).resolve())
        for folder in list(converter.assignments):
            if not (assignment := Assignment(course, Path(folder).name)).suite.is_dir():
                continue
            del converter.assignments[folder]
            try:
                built = build(course.assignment(assignment.name))
            except CourseError as error:
                converter.log.error(str(error))
                raise NbGraderException(str(error)) from None
            converter.log.info("Built %s: %d file(s) changed.", assignment.name, len(built.stale))
            for warning in built.warnings:
                converter.log.warning(warning)
            if built.new_cases_for:
                converter.log.warning(
                    "New cases were drawn, so scores may move at the next grading."
                )
        self._usual_loop()
