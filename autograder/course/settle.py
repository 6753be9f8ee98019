"""The instructor's answers to the doubts that no rerun can remove."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.cells import answer_id
from autograder.course.arrival import exchange_time, read_receipt, write_receipt
from autograder.course.final_grade import Doubt, FinalGrade, Question
from autograder.course.finality import WITHDRAWN
from autograder.course.grade_change import GradeChange, changing_grades, find_cell, read_mark
from autograder.course.submissions import forget_uncollected
from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.outdated_marks import OUTDATED, Outdated
from autograder.gradebook.students import find_student
from autograder.layout import Assignment
from autograder.results import Status

_AUTOMATIC = "=auto"


@dataclass
class Answer:
    """By default, whatever is in doubt stands as it is."""

    marks: list[str] = field(default_factory=list)
    """Such as "written-xor=1" or "sgd=auto". If there are any, nothing else is settled."""
    scale: bool = False
    by_arrival: bool = False


def settle(assignment: Assignment, student: str | None, answer: Answer) -> GradeChange:
    """For one student, or for all."""
    with changing_grades(assignment) as (book, change):
        if student:
            change.student = change.submitter_for(find_student(assignment, book, student))
        chosen = [g for g in change.before.values() if change.student in ("", g.student)]
        apply_answer(assignment, book, chosen, answer)
    return change


def apply_answer(
    assignment: Assignment, book: Book, chosen: list[FinalGrade], answer: Answer
) -> None:
    """To the doubts of the `chosen` grades. Call it within `changing_grades`."""
    questions = [(g, doubt) for g in chosen for doubt in g.doubts if doubt.question]
    if not (questions or answer.marks):
        raise CourseError(" ".join(["There is nothing to settle.", *_other_doubts(chosen)]))
    outdated, rows, changes = OUTDATED.read(book), book.grades(), []
    for grade in chosen:
        marks = _new_marks(grade, answer, outdated.get(grade.student, {}))
        changes += [_change(rows[grade.student][n], grade.cells[n], marks[n]) for n in marks]
    questions = [] if answer.marks else questions
    withdrawn = {
        grade.student: grade.result.upload
        for grade, doubt in questions
        if doubt.question is Question.REMOVED_WORK and grade.result
    }
    with book.engine.begin() as connection:
        book.update(connection, "grade", changes)
        WITHDRAWN.write(book, connection, withdrawn)
    for _, doubt in questions:
        if doubt.question is Question.UNCOLLECTED_WORK:
            forget_uncollected(assignment, doubt.subject)
        elif doubt.question is Question.EARLY_TIMESTAMP:
            _fix_time(Path(doubt.subject), answer.by_arrival)


def _other_doubts(chosen: list[FinalGrade]) -> list[str]:
    return list(map(str, chosen[0].doubts)) if len(chosen) == 1 else []


def _new_marks(
    grade: FinalGrade, answer: Answer, outdated: dict[str, Outdated]
) -> dict[str, float | None]:
    """By cell. None leaves the cell to its automatic score."""
    if not answer.marks:
        about_cells = (doubt for doubt in grade.doubts if doubt.subject in grade.cells)
        return {d.subject: _as_it_stands(grade, d, outdated, answer.scale) for d in about_cells}
    for doubt in grade.doubts:
        if doubt.status in (Status.NOT_GRADED, Status.GRADER_ERROR) or not grade.cells:
            raise CourseError(f"{grade.student} cannot be marked yet. {doubt}")
    return dict(
        (find_cell(text.removesuffix(_AUTOMATIC), grade), None)
        if text.endswith(_AUTOMATIC)
        else read_mark(text, grade)
        for text in answer.marks
    )


def _as_it_stands(
    grade: FinalGrade, doubt: Doubt, outdated: dict[str, Outdated], scale: bool
) -> float | None:
    name, cell = doubt.subject, grade.cells[doubt.subject]
    if doubt.question is Question.HELD_EXERCISE and grade.result:
        return grade.result.exercises[answer_id(name)].score
    mark, then = cell.manual, outdated.get(name) if cell.flagged else None
    if mark is not None and scale and then and then.max_score:
        mark = round(mark * cell.max_score / then.max_score, 6)
    if mark is not None and not 0 <= mark <= cell.max_score:
        raise CourseError(
            f"Nothing was changed: {grade.student} has {mark:g} for {name}, which is worth "
            f"{cell.max_score:g}. {'Add --scale, or give' if then and not scale else 'Give'} "
            f"the new mark, as in {name}={cell.max_score:g}."
        )
    return mark


def _change(row: Any, cell: CellMark, mark: float | None) -> dict[str, Any]:
    unmarked = mark is None and cell.automatic is None
    return {"key": row.id, "manual_score": mark, "needs_manual_grade": unmarked}


def _fix_time(folder: Path, by_arrival: bool) -> None:
    receipt = read_receipt(folder)
    receipt.time = receipt.arrived if by_arrival else exchange_time(folder)
    write_receipt(folder, receipt)
