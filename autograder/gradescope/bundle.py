"""Packs the kit and one built assignment into the zip that Gradescope takes."""

import sys
from pathlib import Path

from autograder import settings
from autograder.files import read_tree, write_zip
from autograder.gradescope.paths import COURSE, KIT, REFERENCE
from autograder.gradescope.requirements import requirements
from autograder.layout import PACKAGE, Assignment


def write_bundle(assignment: Assignment, extra_libraries: list[str]) -> Path:
    root, notebook = assignment.course.root, assignment.notebook_name
    course = assignment.grading_files()
    course[settings.FILE_NAME] = (root / settings.FILE_NAME).read_bytes()
    files = {f"{COURSE}/{name}": content for name, content in course.items()}
    files[f"{REFERENCE}/{notebook}"] = (assignment.source / notebook).read_bytes()
    for name, content in read_tree(PACKAGE).items():
        if not name.startswith("bundled/"):  # A wheel's copy of a whole course, with solutions.
            files[f"{KIT}/{name}"] = content
    files["requirements.txt"] = requirements(course, extra_libraries).encode()
    files["python-version.txt"] = "{}.{}\n".format(*sys.version_info).encode()
    # A checkout on Windows may have changed the line ends, which bash would take for text.
    scripts = {
        name: content.replace(b"\r\n", b"\n")
        for name, content in read_tree(PACKAGE / "gradescope" / "scripts").items()
    }
    return write_zip(
        assignment.outbox("-gradescope.zip"), sorted((files | scripts).items()), scripts
    )
