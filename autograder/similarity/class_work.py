"""Reads a class's work, the handout and the reference, and compares them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.cells import Role
from autograder.course.final_grade import FinalGrade
from autograder.errors import CourseError
from autograder.files import visible_files
from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.notebook import Cell, read_notebook
from autograder.intake.size_limits import Room, Unreadable
from autograder.intake.upload import Upload, read_upload
from autograder.layout import Assignment
from autograder.results import NOT_ATTEMPTED, Status
from autograder.similarity.matches import Match, find_matches
from autograder.similarity.work import HELPERS, Marked, Topic, Work, WorkReader

_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.M)


@dataclass
class Comparison:
    works: dict[str, Work]
    reference: Work
    matches: list[Match]

    def side_by_side(self, match: Match) -> Iterator[tuple[Topic, Marked, Marked]]:
        """The lines of its closest pair, or of its one student and the reference."""
        names = match.pair or match.students
        one, other = (*(self.works[student] for student in names), self.reference)[:2]
        shared = (topic for topic in one.parts if topic.is_code and topic in other.parts)
        for topic in match.topics or shared:
            left, right = one.parts[topic], other.parts[topic]
            yield topic, left.marked(right), right.marked(left)


def compare_class(assignment: Assignment, everyone: list[FinalGrade]) -> Comparison:
    """`everyone` has each team once, so teammates are never compared."""
    handout = Handout(assignment)
    reader, works = reader_for(assignment, handout), {}
    with_work, known = set(assignment.students_with_work()), dict[str, Work | None]()
    for grade in (grade for grade in everyone if grade.student in with_work):
        upload = read_upload(assignment.submitted(grade.student))
        if (key := upload.fingerprint()) not in known:
            known[key] = _read(upload, handout, reader)
        if work := known[key]:
            works[grade.student] = Work(work.parts, _mistakes(grade))
    reference = read_reference(assignment, handout, reader)
    return Comparison(works, reference, find_matches(works, reference))


def reader_for(assignment: Assignment, handout: Handout) -> WorkReader:
    """It ignores the handout, and the sources that the instructor has put into `given/`."""
    cells = [(cell.kind, cell.source) for cell in handout.cells]
    for path in visible_files(assignment.course.root / "given" / assignment.name):
        if path.suffix == ".ipynb":
            cells += [(cell.kind, cell.source) for cell in _notebook(assignment, path)]
        else:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            cells.append(("code" if path.suffix == ".py" else "markdown", text))
    code = [source for kind, source in cells if kind == "code"]
    handout_code = "\n".join(cell.source for cell in handout.cells if cell.kind == "code")
    fixed = set(re.findall(r"(?:\.|\bdef +)(\w+)", handout_code))
    return WorkReader(handout.names, fixed, code, [source for _, source in cells])


def _notebook(assignment: Assignment, path: Path) -> list[Cell]:
    try:
        with path.open("rb") as file:
            return read_notebook(assignment.course.shown(path), file, Room())
    except Unreadable as cause:
        raise CourseError(str(cause)) from None


def read_reference(assignment: Assignment, handout: Handout, reader: WorkReader) -> Work:
    """The source notebook has the solutions as they were last built, and the model answers."""
    notebook = _notebook(assignment, assignment.source / assignment.notebook_name)
    cells = {cell.grade_id: _MARKER.sub("", cell.source) for cell in notebook}
    code = [(name, cells.get(name, "")) for name in handout.stubs]
    return reader.read(code, {name: cells.get(name, "") for name in handout.written})


def _read(upload: Upload, handout: Handout, reader: WorkReader) -> Work | None:
    try:
        answers = read_answers(upload, handout)
    except Unreadable:
        return None
    if answers is None:
        return None
    code = [
        (code.exercises[0] if len(code.exercises) == 1 else HELPERS, code.cell.source)
        for code in answers.code
        if code.role not in (Role.STUB, Role.SETUP)
    ]
    code += [(HELPERS, module.decode(errors="replace")) for module in answers.helpers.values()]
    return reader.read(code, {name: text for name, text in answers.written.items() if text})


def _mistakes(grade: FinalGrade) -> dict[str, str]:
    """A mistake that is repeated in several exercises counts once."""
    found: dict[str, str] = {}
    is_current = grade.result and not grade.awaits(Status.NOT_GRADED)
    for name, exercise in grade.result.exercises.items() if grade.result and is_current else ():
        for fault in exercise.faults if NOT_ATTEMPTED not in exercise.mistakes else ():
            found |= {mistake.id: mistake.id for mistake in fault.mistakes}
            if not fault.mistakes:
                found |= {s.group: f"`{s.change}` in {name}" for s in fault.slips if s.group}
    return found
