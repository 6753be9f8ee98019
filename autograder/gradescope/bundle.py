"""Packs the kit and one built assignment into the zip that Gradescope takes."""

import io
import stat
import sys
import zipfile
from pathlib import Path

from autograder import settings
from autograder.files import Files, read_tree, write_atomically
from autograder.gradescope.requirements import requirements
from autograder.gradescope.tree import COURSE, KIT, REFERENCE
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
    path = root / "outbox" / f"{assignment.name}-gradescope.zip"
    write_atomically(path, _zipped(files, scripts))
    return path


def _zipped(files: Files, scripts: Files) -> bytes:
    """No dates go in, so the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted((files | scripts).items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix: unzip ignores the modes of other systems.
            member.external_attr = (stat.S_IFREG | (0o755 if name in scripts else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
