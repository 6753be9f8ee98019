"""Reads the answers out of submissions and source notebooks, in either kind of assignment."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.cells import Role
from autograder.errors import CourseError
from autograder.files import visible_files
from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.notebook import Cell, read_notebook
from autograder.intake.ordinary.restore import Restored, restore
from autograder.intake.ordinary.submission import read_submission
from autograder.intake.ordinary.template import read_templates
from autograder.intake.size_limits import Room, Unreadable
from autograder.intake.upload import Upload
from autograder.layout import Assignment
from autograder.similarity.work import HELPERS, Work, WorkReader

_MARKER = re.compile(r"^ *(###|===) (BEGIN|END) (SOLUTION|MARK SCHEME)( ===)?\n?", re.M)


class SuiteSubmissions:
    def __init__(self, assignment: Assignment) -> None:
        handout = self._handout = Handout(assignment)
        self.reader = _reader(assignment, handout.cells, handout.names)
        notebook = _notebook(assignment, assignment.source / assignment.notebook_name)
        cells = {cell.grade_id: _MARKER.sub("", cell.source) for cell in notebook}
        code = [(name, cells.get(name, "")) for name in handout.stubs]
        self.reference = self.reader.read(code, {n: cells.get(n, "") for n in handout.written})

    def read(self, upload: Upload) -> Work | None:
        if (answers := read_answers(upload, self._handout)) is None:
            return None
        code = [
            (code.exercises[0] if len(code.exercises) == 1 else HELPERS, code.cell.source)
            for code in answers.code
            if code.role not in (Role.STUB, Role.SETUP)
        ]
        code += [(HELPERS, module.decode(errors="replace")) for module in answers.helpers.values()]
        return self.reader.read(code, {n: text for n, text in answers.written.items() if text})


class OrdinarySubmissions:
    def __init__(self, assignment: Assignment) -> None:
        templates = self._templates = read_templates(assignment)
        self.reader = _reader(assignment, [s.released for t in templates for s in t.slots], {})
        sources = (restore(_notebook(assignment, assignment.source / t.name), t) for t in templates)
        self.reference = self._work(sources)

    def read(self, upload: Upload) -> Work | None:
        submission = read_submission(upload, self._templates, set())
        return self._work(submission.notebooks.values()) if submission else None

    def _work(self, notebooks: Iterable[Restored]) -> Work:
        code, written = [], {}
        for entry in (each for notebook in notebooks for each in notebook.entries if each.is_work):
            name = entry.slot.name if entry.slot and entry.kind.is_answer else HELPERS
            if entry.cell.kind == "code":
                code.append((name, _MARKER.sub("", entry.cell.source)))
            elif name != HELPERS:
                written[name] = _MARKER.sub("", entry.cell.source)
        return self.reader.read(code, written)


def _reader(
    assignment: Assignment, handout: list[Cell], names: Mapping[str, list[str]]
) -> WorkReader:
    """It ignores the handout, and the sources that the instructor has put into `given/`."""
    cells = [(cell.kind, cell.source) for cell in handout]
    for path in visible_files(assignment.course.root / "given" / assignment.name):
        if path.suffix == ".ipynb":
            cells += [(cell.kind, cell.source) for cell in _notebook(assignment, path)]
        else:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            cells.append(("code" if path.suffix == ".py" else "markdown", text))
    code = [source for kind, source in cells if kind == "code"]
    handout_code = "\n".join(cell.source for cell in handout if cell.kind == "code")
    fixed = set(re.findall(r"(?:\.|\bdef +)(\w+)", handout_code))
    return WorkReader(names, fixed, code, [source for _, source in cells])


def _notebook(assignment: Assignment, path: Path) -> list[Cell]:
    try:
        with path.open("rb") as file:
            return read_notebook(assignment.course.shown(path), file, Room())
    except Unreadable as cause:
        raise CourseError(str(cause)) from None
