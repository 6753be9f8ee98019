"""Writes each student's feedback page, where nbgrader's `release_feedback` looks for it."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from autograder.cells import answer_id, check_id
from autograder.course.autograded import autograded_cells
from autograder.course.final_grade import FinalGrade
from autograder.course.finality import read_grades
from autograder.course.return_address import return_addresses
from autograder.errors import CourseError
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.lock import course_lock
from autograder.layout import Assignment
from autograder.reports.explained import explained
from autograder.reports.figures import data_url
from autograder.reports.html import render
from autograder.reports.losses import attempted, losses
from autograder.reports.own_work import OwnWork, read_own_work
from autograder.reports.page_files import gets_page, remove_pages, save_page
from autograder.results import Result
from autograder.text import named
from autograder.workers.pool import Progress
from autograder.workers.start import Options

NO_PAGES = "No page was written, because no grade can be shown yet. The causes are given above."


def write_feedback(
    assignment: Assignment,
    options: Options,
    only: Collection[str] | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[dict[str, Path], list[str]]:
    """Returns each student's page, and warnings for the instructor."""
    pages, warnings = {}, []
    with course_lock(assignment.course):
        chosen = [g for g in read_grades(assignment) if only is None or g.student in only]
        withheld = defaultdict(list)
        for grade in (grade for grade in chosen if not gets_page(grade)):
            for each in grade.for_each_page():
                remove_pages(assignment, each.student)
            for doubt in (doubt for doubt in grade.doubts if doubt.is_notice):
                withheld[str(doubt)].append(grade.student)
        warnings += [f"No page for {named(group)}: {why}" for why, group in withheld.items()]
        ready, addresses = list(filter(gets_page, chosen)), return_addresses(assignment)
        if not ready and not warnings:
            raise CourseError(f"Nothing is graded yet. Run `autograder grade {assignment.name}`.")
        for done, (grade, result) in enumerate(explained(assignment, ready, options, warnings), 1):
            student, address = grade.student, addresses[grade.student]
            page = _page(assignment, grade, result)
            for each in grade.for_each_page():
                pages[each.student] = save_page(assignment, each, page, addresses[each.student])
            if not address.is_own:
                warnings.append(
                    f"The page of {student} is not handed back, because their folder may be a copy "
                    "of another student's, who would get it. Send it yourself."
                )
            progress(done, len(ready))
    return pages, warnings


def _page(assignment: Assignment, grade: FinalGrade, result: Result) -> bytes:
    work = read_own_work(autograded_cells(assignment, grade.student))
    remedies = [each.hold.remedy for each in result.exercises.values() if each.hold]
    by_hand = _by_hand(grade, result, work)
    commented_on = {*result.exercises, *map(answer_id, by_hand)}
    return render(
        "feedback.html",
        assignment=assignment.name,
        grade=grade,
        result=result,
        work=work,
        # A held exercise's faults may not be the work's, and its remedy is for the instructor.
        losses={name: [] if each.hold else losses(each) for name, each in result.exercises.items()},
        notes=[note for note in result.notes if not any(remedy in note for remedy in remedies)],
        by_hand=by_hand,
        overridden=_overridden(grade, result),
        other_comments=[name for name in grade.comments if name not in commented_on],
        attempted=attempted,
        figure=data_url,
    )


def _overridden(grade: FinalGrade, result: Result) -> set[str]:
    """The exercises whose score a person changed, so that their faults have no cost to show."""
    marks = {name: grade.cells.get(check_id(name)) for name in result.exercises}
    return {
        name
        for name, mark in marks.items()
        if mark and mark.manual not in (None, result.exercises[name].score)
    }


def _by_hand(grade: FinalGrade, result: Result, work: OwnWork) -> dict[str, CellMark]:
    """The marks that no exercise's rubric accounts for, with the questions in their order."""
    automatic = {check_id(name) for name in result.exercises}
    names = [name for name in (*work.written, *sorted(grade.cells)) if name not in automatic]
    cells = {name: grade.cells[name] for name in names if grade.has_score and name in grade.cells}
    is_read = result.was_read
    return {name: cell for name, cell in cells.items() if is_read or cell.score is not None}
