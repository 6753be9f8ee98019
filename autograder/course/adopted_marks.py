"""Tells whether marks from before the kit's first grading were given to the present work."""

import io

from autograder.intake.notebook import read_notebook
from autograder.intake.ordinary.template import Template
from autograder.intake.size_limits import Room, Unreadable
from autograder.intake.upload import Upload, read_upload
from autograder.layout import Assignment


def is_as_autograded(assignment: Assignment, student: str, upload: Upload) -> bool:
    """Whether the notebooks that nbgrader left in `autograded/` hold the upload's own cells."""
    if not (assignment.is_ordinary and assignment.autograded(student).is_dir()):
        return False
    marked = read_upload(assignment.autograded(student))
    templates = [Template(assignment, name) for name in assignment.notebook_names]
    try:
        return all(_own_cells(marked, each) == _own_cells(upload, each) for each in templates)
    except Unreadable:
        return False


def _own_cells(upload: Upload, template: Template) -> list[str] | None:
    if template.name not in upload.files:
        return None
    given = {slot.released.grade_id for slot in template.slots if slot.kind.is_instructors}
    cells = read_notebook(template.name, io.BytesIO(upload.files[template.name]), Room())
    return [cell.source for cell in cells if cell.grade_id not in given]
