"""Tells the self-checks how the grader runs a notebook, so that they can warn of a difference."""

import json
from importlib import metadata

from autograder.cells import SETUP_ID
from autograder.files import Files
from autograder.intake.handout import CELL_READER, HANDOUT_FACTS
from autograder.layout import PACKAGE, Assignment
from autograder.requirements import imported_modules

_FORMAT = 1
# What comes with the kit on every route, of the packages that an answer might use.
_PACKAGES = {"IPython", "dateutil", "joblib", "matplotlib", "numpy", "pandas", "scipy", "sklearn"}


def grader_facts(assignment: Assignment, released: Files) -> Files:
    """The files to add to the `released` ones."""
    setup, skipped = "", []
    for cell in json.loads(released[assignment.notebook_name])["cells"]:
        marks, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
        if marks.get("grade_id") == SETUP_ID:
            setup = source
        elif cell["cell_type"] == "code" and not marks.get("solution"):
            skipped.append(source)
    answers = {path.name: path.read_bytes() for path in assignment.answer_files()}
    packages = _PACKAGES | imported_modules(released) | imported_modules(answers)
    packages |= _modules_of(assignment.course.settings.container.libraries)
    facts = {"format": _FORMAT, "setup": setup, "skipped": skipped, "packages": sorted(packages)}
    return {
        HANDOUT_FACTS: json.dumps(facts, indent=2).encode() + b"\n",
        CELL_READER: (PACKAGE / "student" / CELL_READER).read_bytes(),
    }


def _modules_of(libraries: list[str]) -> set[str]:
    wanted = {found.name for name in libraries for found in metadata.distributions(name=name)}
    providers = metadata.packages_distributions() if wanted else {}
    return {module for module, names in providers.items() if wanted.intersection(names)}
