"""Generates an ordinary assignment's release as nbgrader does, and tries its solutions."""

import json
import re

from autograder.authoring.generate import generate
from autograder.files import Files, read_tree, write_atomically
from autograder.gradebook.lock import course_lock
from autograder.gradebook.register_cells import register_notebooks
from autograder.intake.upload import Upload
from autograder.layout import Assignment
from autograder.master_cells import Notebooks
from autograder.workers.pool import Pool
from autograder.workers.snapshot import Snapshot

# Each run gives hashed autotests new salts, and the cells that nbgrader adds new ids.
_BY_CHANCE = re.compile(r'"(?:id|checksum)": "[^"]*"')
_HASHED = re.compile(r"""(?m)^.*sha1\(.*$""")


def build_ordinary(assignment: Assignment, check_only: bool) -> list[str]:
    """Returns what was out of date."""
    with course_lock(assignment.course):
        (made, masters), present = generate(assignment), read_tree(assignment.release)
        changed = [
            name
            for name in sorted({*made, *present})
            if _essence(name, made.get(name)) != _essence(name, present.get(name))
        ]
        stale = [assignment.course.shown(assignment.release / name) for name in changed]
        if _saved(masters) != _recorded(assignment.masters.notebooks):
            stale.append(f"the cells of {assignment.name} in the gradebook")
        if stale and not check_only:
            register_notebooks(assignment, masters)
            for name, content in made.items():
                write_atomically(assignment.release / name, content)
            for name in present.keys() - made.keys():
                (assignment.release / name).unlink()
            assignment.forget_notebooks()
    return stale


def _unsalted(text: str) -> str:
    return _HASHED.sub(lambda line: re.sub(r"\b[0-9a-f]{1,40}(?=\\?\")", "", line[0]), text)


def _essence(name: str, content: bytes | None) -> object:
    if content is None or not name.endswith(".ipynb"):
        return content
    return _unsalted(_BY_CHANCE.sub("", content.decode(errors="replace"))).splitlines()


def _saved(masters: Files) -> object:
    return {
        name.removesuffix(".ipynb"): {
            marks["grade_id"]: (_unsalted("".join(cell["source"])), worth)
            for cell in json.loads(content)["cells"]
            for marks in [cell["metadata"].get("nbgrader", {})]
            if any(map(marks.get, ("grade", "solution", "locked", "task")))
            for worth in [marks["points"] if marks.get("grade") or marks.get("task") else 0]
        }
        for name, content in masters.items()
    }


def _recorded(notebooks: Notebooks) -> object:
    return {
        stem: {key: (_unsalted(cell.source), cell.points or 0) for key, cell in cells.items()}
        for stem, cells in notebooks.items()
    }


def reference_problems(assignment: Assignment) -> list[str]:
    """Sentences on the test cells in which the source notebooks do not get full marks."""
    files = {name: (assignment.source / name).read_bytes() for name in assignment.notebook_names}
    with Pool(Snapshot.of(assignment), 1) as pool:
        result = pool.grade(Upload(files)).result
    problems = [] if result.was_read else result.notes
    for name, test in result.exercises.items():
        if test.hold:
            problems.append(
                f"{name} is held for your own solution. {test.hold.reason} {test.hold.remedy}"
            )
        elif test.score < test.max_score:
            why = " ".join(fault.message for fault in test.faults)
            problems.append(
                f"Your own solution gets {test.score:g} of {test.max_score:g} in {name}. {why}"
            )
    return problems
