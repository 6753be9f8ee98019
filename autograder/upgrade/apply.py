"""Puts an upgrade into the course: all of it, or after a failure none."""

from datetime import datetime
from pathlib import Path

from autograder.authoring.base_record import record_base, record_path
from autograder.errors import CourseError
from autograder.files import Files, write_atomically, write_zip
from autograder.gradebook.book import open_book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.register_cells import register
from autograder.interrupts import deferred_interrupts
from autograder.layout import Assignment, Course
from autograder.upgrade.contents import is_binary, lines_of, marks_of, read_cells
from autograder.upgrade.plan import Plan, present_files


def require_marked_cells(plan: Plan, built: Files) -> None:
    """`build` refuses to drop a cell that has marks, but a trial build sees no gradebook."""
    for copy in plan.copies:
        assignment = copy.assignment
        notebook = built[f"source/{assignment.name}/{assignment.notebook_name}"]
        kinds = ("grade", "solution", "task")
        marks = map(marks_of, read_cells(notebook))
        graded = {each["grade_id"] for each in marks if any(map(each.get, kinds))}
        if lost := sorted(_marked(assignment) - graded):
            raise CourseError(
                f"The upgraded {assignment.name} has no cell {', '.join(lost)}, and the gradebook "
                "holds marks or comments there, so nothing was changed. Clear them, or upgrade "
                "when you start the next term."
            )


def _marked(assignment: Assignment) -> set[str]:
    with open_book(assignment) as book:
        rows = (item for student in book.grades().values() for item in student.items())
        marked = {name for name, row in rows if CellMark.of(row, 0).by_hand}
        return marked.union(*book.comments().values())


def apply_upgrade(plan: Plan, after: Files, is_built: bool) -> Path:
    """`after` takes the place of `plan.before`. Returns the backup of what it replaced."""
    if present_files(plan.course, plan.copies) != plan.before:
        raise CourseError("A file was saved meanwhile, so nothing was changed. Run it again.")
    changes = {
        plan.locate(path): after.get(path)
        for path in plan.before | after
        if _differs(plan.before.get(path), after.get(path))
    }
    records = [record_path(copy.assignment) for copy in plan.copies]
    earlier = {path: path.read_bytes() if path.exists() else None for path in (*changes, *records)}
    backup = write_zip(
        plan.course.root / "backups" / f"before-upgrade-{datetime.now():%Y-%m-%d-%H%M%S}.zip",
        ((plan.course.shown(path), data) for path, data in earlier.items() if data is not None),
    )
    with deferred_interrupts():
        try:
            _write(changes)
            for copy in plan.copies if is_built else ():
                _update_gradebook(Assignment(Course(plan.course.root), copy.assignment.name))
            # Last, so that after a kill the next run merges again and finishes the job.
            for copy in plan.copies:
                record_base(copy.assignment, copy.bundled)
        except BaseException:
            _write(earlier)
            backup.unlink()
            raise
    return backup


def _update_gradebook(assignment: Assignment) -> None:
    with open_book(assignment) as book:
        is_registered = bool(book.notebook())
    if is_registered:
        register(assignment, assignment.handout_bytes(), {})


def _differs(before: bytes | None, after: bytes | None) -> bool:
    """New line ends alone are no reason to touch a file, which would outdate grades."""
    if before is None or after is None or is_binary(before):
        return before != after
    return lines_of(before) != lines_of(after)


def _write(files: dict[Path, bytes | None]) -> None:
    for path, content in files.items():
        if content is None:
            path.unlink(missing_ok=True)
        elif not path.is_file() or path.read_bytes() != content:
            write_atomically(path.resolve(), content)
