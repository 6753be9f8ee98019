"""Packs the kit and one built assignment into the zip that Gradescope takes."""

import sys
from pathlib import Path

from autograder import settings
from autograder.errors import CourseError
from autograder.files import Files, read_tree, write_zip
from autograder.gradescope.paths import COURSE, KIT, REFERENCE
from autograder.intake.handout import Handout
from autograder.intake.ordinary.template import Kind, read_templates
from autograder.layout import PACKAGE, Assignment, kit_files
from autograder.requirements import libraries, requirements


def points(assignment: Assignment) -> tuple[float, float]:
    """Those that the autograder gives, and those that a person does."""
    if assignment.is_ordinary:
        slots = [slot for template in read_templates(assignment) for slot in template.slots]
        automatic = sum(slot.points for slot in slots if slot.kind is Kind.TEST)
        return automatic, sum(slot.points for slot in slots) - automatic
    handout = Handout(assignment)
    written = sum(handout.points[name] for name in handout.written)
    return sum(handout.points.values()) - written, written


def _ordinary_files(assignment: Assignment) -> Files:
    """Its limits may come from nbgrader's configuration, which stays behind."""
    name = assignment.name
    if assignment.settings.run_unconfined:
        raise CourseError(f"{name} has `run_unconfined`, and on Gradescope all code is confined.")
    if not points(assignment)[0]:
        raise CourseError(f"{name} has no test cell with points, so it needs no autograder.")
    files = {settings.FILE_NAME: settings.as_toml(name, assignment.settings).encode()}
    for notebook in assignment.notebook_names:
        files[f"source/{name}/{notebook}"] = (assignment.source / notebook).read_bytes()
    return files


def write_bundle(assignment: Assignment, extra_libraries: list[str]) -> Path:
    course = assignment.grading_files()
    if assignment.is_ordinary:
        course |= _ordinary_files(assignment)
    else:
        course[settings.FILE_NAME] = (assignment.course.root / settings.FILE_NAME).read_bytes()
    files = {f"{COURSE}/{name}": content for name, content in course.items()}
    for notebook in assignment.notebook_names:
        reference = {notebook: (assignment.source / notebook).read_bytes()}
        reference = reference if assignment.is_ordinary else assignment.adapted(reference)
        files[f"{REFERENCE}/{notebook}"] = reference[notebook]
    files |= {f"{KIT}/{name}": content for name, content in kit_files().items()}
    allowed = assignment.course.settings.container.libraries  # The self-checks accept these.
    wanted = libraries(course, [*allowed, *extra_libraries])
    files["requirements.txt"] = requirements(wanted).encode()
    files["python-version.txt"] = "{}.{}\n".format(*sys.version_info).encode()
    # A checkout on Windows may have changed the line ends, which bash would take for text.
    scripts = {
        name: content.replace(b"\r\n", b"\n")
        for name, content in read_tree(PACKAGE / "gradescope" / "scripts").items()
    }
    return write_zip(
        assignment.outbox("-gradescope.zip"), sorted((files | scripts).items()), scripts
    )
