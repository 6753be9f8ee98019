"""Keeps a team to one submission in the gradebook, so that it is marked once."""

import shutil

from autograder.course.final_grade import FinalGrade
from autograder.course.late.deadline import read_deadline, write_extensions
from autograder.course.teams.membership import read_teams
from autograder.gradebook.book import Book
from autograder.gradebook.cell_mark import CellMark
from autograder.layout import Assignment
lazy from autograder.gradebook.register_cells import open_gradebook


def drop_passed_over(book: Book, assignment: Assignment, everyone: list[FinalGrade]) -> None:
    """Undoes the grading of hand-ins that do not count for their team. One that has marks or
    comments keeps them in case it counts again, and only loses its notebook for the formgrader."""
    others = {m.student for grade in everyone for m in grade.members if m.student != grade.student}
    if not (graded := others & book.submissions().keys()):
        return
    rows, comments, unmarked = book.grades(), book.comments(), []
    for student in graded:
        shutil.rmtree(assignment.autograded(student), ignore_errors=True)
        is_marked = any(CellMark.of(row, 0).by_hand for row in rows[student].values())
        if not (is_marked or comments[student]):
            unmarked.append(student)
    if unmarked:
        deadline = read_deadline(assignment, book)  # Extensions are kept on the submissions.
        with open_gradebook(assignment.course) as gradebook:
            for student in unmarked:
                gradebook.remove_submission(assignment.name, student)
        write_extensions(book, deadline)


def passed_over(book: Book, assignment: Assignment) -> set[str]:
    """The members of teams who have nothing to be marked, though the gradebook may keep a mark."""
    members = (student for team in read_teams(book).values() for student in team)
    return {student for student in members if not assignment.autograded(student).is_dir()}
