"""The grades that wait for a decision, each with its evidence and the ways to settle it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import msgspec

from autograder.cells import answer_id, check_id, is_check
from autograder.course import settle
from autograder.course.autograded import Cell, autograded_cells, nbgrader_fields
from autograder.course.final_grade import Doubt, FinalGrade, Question
from autograder.course.grade_change import changing_grades
from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.book import Book
from autograder.gradebook.marked_cells import add_comment
from autograder.gradebook.outdated_marks import OUTDATED, Outdated
from autograder.layout import Assignment
from autograder.marking.notebooks import position
from autograder.rendering.notebook_cell import cell_html, code_html, joined
from autograder.reports.html import render
from autograder.reports.losses import losses
from autograder.reports.needs_attention import unexplained
from autograder.results import Fault, Status


class Action(StrEnum):
    STAND = "stand"
    SCALE = "scale"
    AUTOMATIC = "automatic"
    BY_ARRIVAL = "by-arrival"
    MARK = "mark"


_TITLES = {
    Question.UNCOLLECTED_WORK: "Work not collected",
    Question.REMOVED_WORK: "Work removed",
    Question.HELD_EXERCISE: "Held",
    Question.OUTDATED_MARK: "Outdated mark",
    Question.EARLY_TIMESTAMP: "Early timestamp",
}
_UNEXPLAINED = "No named mistake and no repair accounts for a large loss."


@dataclass
class Decision:
    grade: FinalGrade
    title: str
    reason: str
    actions: dict[Action, str]
    """With what each one's button says. Where there are `cells`, marks can be given too."""
    cells: list[str]
    doubt: Doubt | None = None

    @property
    def id(self) -> str:
        """It changes with all that the decision rests on."""
        grade, cells = self.grade, [self.grade.cells[name] for name in self.cells]
        upload = grade.result.upload if grade.result else ""
        return digest(grade.student, upload, self.reason, *self.cells, msgspec.json.encode(cells))


def waiting_decisions(book: Book, everyone: Iterable[FinalGrade]) -> dict[str, Decision]:
    """By id, with those of one kind together."""
    outdated = OUTDATED.read(book)
    found = [each for g in everyone for each in _about(g, outdated.get(g.student, {}))]
    found.sort(key=lambda each: (each.title, each.cells, each.id))
    return {each.id: each for each in found}


def _about(grade: FinalGrade, outdated: dict[str, Outdated]) -> Iterator[Decision]:
    for doubt in grade.doubts:
        if doubt.question:
            cells = [doubt.subject] if doubt.subject in grade.cells else []
            reason = doubt.reason.replace(f"/{grade.student}/", "/…/")
            actions = _actions(grade, doubt, outdated.get(doubt.subject))
            yield Decision(grade, _TITLES[doubt.question], reason, actions, cells, doubt)
        elif doubt.status is Status.UNREADABLE:
            waiting = [n for n, cell in grade.cells.items() if is_check(n) and cell.needs_person]
            if waiting:
                yield Decision(grade, "Unreadable", doubt.reason, {}, waiting)
    for name in unexplained(grade):
        cell = grade.cells[check_id(name)]
        actions = {Action.STAND: f"Confirm {cell.score:g} of {cell.max_score:g}"}
        yield Decision(grade, "Unexplained loss", _UNEXPLAINED, actions, [check_id(name)])


def _actions(grade: FinalGrade, doubt: Doubt, then: Outdated | None) -> dict[Action, str]:
    if doubt.question is Question.UNCOLLECTED_WORK:
        return {Action.STAND: "Do without the newer work"}
    if doubt.question is Question.REMOVED_WORK:
        return {Action.STAND: "Count it as missing"}
    if doubt.question is Question.EARLY_TIMESTAMP:
        return {Action.STAND: "Believe the stamp", Action.BY_ARRIVAL: "Go by the arrival"}
    cell = grade.cells[doubt.subject]
    if doubt.question is Question.HELD_EXERCISE and grade.result:
        so_far = grade.result.exercises[answer_id(doubt.subject)].score
        return {Action.STAND: f"Accept {so_far:g} of {cell.max_score:g}"}
    actions = {}
    if 0 <= (cell.manual or 0) <= cell.max_score:
        actions[Action.STAND] = "Keep the mark"
    if cell.flagged and then and then.max_score not in (0, cell.max_score):
        actions[Action.SCALE] = "Convert it to the new points"
    if cell.automatic is not None:
        actions[Action.AUTOMATIC] = f"Take the automatic {cell.automatic:g}"
    return actions


def other_notices(everyone: list[FinalGrade]) -> list[str]:
    """What holds grades back, and only a command can settle."""
    doubts = (doubt for grade in everyone for doubt in grade.doubts)
    counts = Counter(
        str(doubt)
        for doubt in doubts
        if doubt.is_notice and not doubt.question and doubt.status is not Status.UNREADABLE
    )
    return [f"{count} grade(s): {sentence}" for sentence, count in counts.most_common(10)]


def evidence_html(assignment: Assignment, decision: Decision) -> str:
    grade, parts = decision.grade, []
    exercises = grade.result.exercises if grade.result else {}
    cells = autograded_cells(assignment, grade.student)
    for name in map(answer_id, decision.cells if exercises else ()):
        exercise = exercises.get(name)
        work = _work_html(cells, name, exercise.faults if exercise else [])
        parts.append((name, exercise, losses(exercise) if exercise else [], work))
    return render("decision.html", decision=decision, grade=grade, parts=parts).decode()


def _work_html(cells: list[Cell], name: str, faults: list[Fault]) -> str:
    """The answer, with the lines that the faults quote standing out. A test follows its answer."""
    if (at := position(cells, name)) is None:
        return ""
    answers = [cell for cell in cells[: at + 1] if nbgrader_fields(cell).get("solution")]
    quoted = [fault.code for fault in faults] + [s.code for fault in faults for s in fault.slips]
    lines = {code.strip() for code in quoted} - {""}
    if not answers or answers[-1].get("cell_type") != "code":
        return cell_html(cells[at])
    source = joined(answers[-1].get("source"))
    flagged = [n for n, line in enumerate(source.split("\n"), start=1) if line.strip() in lines]
    test = "" if answers[-1] is cells[at] else cell_html(cells[at])
    return code_html(source, flagged) + test


def decide(
    assignment: Assignment, key: str, action: Action, marks: dict[str, float], comment: str
) -> list[FinalGrade]:
    """Returns the grades as they are afterwards."""
    with changing_grades(assignment) as (book, change):
        decision = waiting_decisions(book, change.before.values()).get(key)
        if decision is None:
            raise CourseError("This was settled or has changed meanwhile. Nothing was saved.")
        grade = replace(decision.grade, doubts=[decision.doubt] if decision.doubt else [])
        settle.apply_answer(assignment, book, [grade], _answer(decision, action, marks))
        if comment.strip() and decision.cells:
            add_comment(book, grade.student, answer_id(decision.cells[0]), comment.strip())
    return list(change.after.values())


def _answer(decision: Decision, action: Action, marks: dict[str, float]) -> settle.Answer:
    if action is Action.MARK and marks and sorted(marks) == sorted(decision.cells):
        return settle.Answer([f"{name}={points!r}" for name, points in marks.items()])
    if action not in decision.actions:
        raise CourseError("That does not settle this. Give a mark for each cell.")
    if action is Action.AUTOMATIC:
        return settle.Answer([f"{name}=auto" for name in decision.cells])
    if not decision.doubt:  # The automatic score becomes the person's own.
        cells = decision.grade.cells
        return settle.Answer([f"{name}={cells[name].automatic!r}" for name in decision.cells])
    return settle.Answer(scale=action is Action.SCALE, by_arrival=action is Action.BY_ARRIVAL)
