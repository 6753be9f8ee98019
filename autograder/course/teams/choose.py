"""The instructor's choice among a team's hand-ins."""

from autograder.course.grade_change import GradeChange, changing_grades
from autograder.course.teams.hand_ins import team_work
from autograder.course.teams.membership import CHOICES
from autograder.errors import CourseError
from autograder.gradebook.students import find_student
from autograder.layout import Assignment


def choose_hand_in(assignment: Assignment, student: str | None) -> GradeChange:
    """This student's or, for None, the latest in each team that waits for a choice. It holds until
    one of the team's hand-ins changes."""
    with changing_grades(assignment) as (book, change):
        with_work = set(assignment.students_with_work())
        teams = list(team_work(assignment, book, change.deadline, with_work, ()))
        if student:
            student = find_student(assignment, book, student)
            team = next((team for team in teams if student in team.senders), None)
            if not (team and team.choice):
                raise CourseError(f"{student} is not one of several who handed in for a team.")
            chosen = {student: team}
        else:
            chosen = {team.submitter: team for team in teams if team.doubt}
        with book.engine.begin() as connection:
            former = {member: None for team in chosen.values() for member in team.students}
            CHOICES.write(book, connection, former | {s: t.choice for s, t in chosen.items()})
    return change
