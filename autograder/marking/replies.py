"""Answers the page's requests from the gradebook and `autograded/`."""

from typing import Any, assert_never

from autograder.course.final_grade import FinalGrade
from autograder.course.finality import read_grades
from autograder.course.teams.passed_over import passed_over
from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.book import Book, open_book
from autograder.gradebook.lock import course_lock
from autograder.gradebook.marked_cells import progress, rows_of
from autograder.layout import Assignment
from autograder.marking import decisions, requests
from autograder.marking.class_answers import ClassAnswers
from autograder.marking.marks import Change, Marks, Outcome, version
from autograder.marking.questions import Question, find_question, read_questions, reference_html
from autograder.rendering.markdown import markdown_html

Json = dict[str, Any]
_PATIENCE = 2.0
"""Seconds. The page tries again by itself, and must not be kept from reading meanwhile."""


class Marking:
    """Students are known to the page by their submissions' random ids."""

    def __init__(self, assignment: Assignment, book: Book) -> None:
        self.assignment, self.book = assignment, book
        self._answers = ClassAnswers(assignment)
        self._decisions: dict[str, decisions.Decision] = {}
        self.questions = read_questions(assignment, book)

    def answer(self, request: requests.Request) -> object:
        match request:
            case requests.Overview():
                return self.overview()
            case requests.Names():
                return self._names()
            case requests.Order(name):
                return self.order(self.question(name))
            case requests.Standings(name):
                return self.standings(Marks(self.book, self.question(name)))
            case requests.Answers(name, answers):
                return self.shown(self.question(name), answers)
            case requests.Save(name, marker, changes):
                with course_lock(self.assignment.course, _PATIENCE):
                    marks = Marks(self.book, self.question(name), [c.answer for c in changes])
                    outcomes = self.save(marks, self.questions[name], changes, marker)
                return {"outcomes": outcomes, "standings": marks.standings}
            case requests.ChangeItem(name, seen, item):
                with course_lock(self.assignment.course, _PATIENCE):
                    marks = Marks(self.book, self.question(name))
                    marks.change_item(seen, item)
                return self.standings(marks)
            case requests.Preview(comment):
                return markdown_html(comment, breaks=True)
            case requests.Decisions():
                return self._queue(read_grades(self.assignment))
            case requests.Evidence(key):
                if key not in self._decisions:
                    raise CourseError("This was settled or has changed meanwhile.")
                return decisions.evidence_html(self.assignment, self._decisions[key])
            case requests.Decide(key, action, points, comment):
                with course_lock(self.assignment.course, _PATIENCE):
                    everyone = decisions.decide(self.assignment, key, action, points, comment)
                return self._queue(everyone)
            case _:
                assert_never(request)

    def question(self, name: str) -> Question:
        """Read afresh, since `build` may have changed its points."""
        self.questions = read_questions(self.assignment, self.book)
        return find_question(self.questions, name)

    def overview(self) -> Json:
        self.questions = read_questions(self.assignment, self.book)
        return {"questions": list(self.questions), "progress": self._progress()}

    def order(self, question: Question) -> Json:
        """Lists of equal answers, each answer as its id and its version."""
        rows = sorted(rows_of(self.book, question.cell), key=lambda row: str(row.submission))
        left_out = passed_over(self.book, self.assignment)
        ids = {row.student: row.submission for row in rows if row.student not in left_out}
        groups = [
            [(ids[s], version(question, self._answers.summary(question, s).digest)) for s in group]
            for group in self._answers.in_order(question, list(ids))
        ]
        reference = reference_html(self.assignment, question)
        return reference | {"max_score": question.cell.max_score, "groups": groups}

    def standings(self, marks: Marks) -> Json:
        rubric = [
            {"item": item, "html": markdown_html(item.sentence)}
            for item in marks.rubric.items.values()
        ]
        return {"rubric": rubric, "standings": marks.standings, "progress": self._progress()}

    def shown(self, question: Question, answers: list[str]) -> Json:
        rows = rows_of(self.book, question.cell, answers)
        found = ((row.submission, self._answers.read(question, row.student)) for row in rows)
        return {
            key: {"html": answer.html, "version": version(question, answer.digest)}
            for key, answer in found
        }

    def save(
        self, marks: Marks, question: Question, changes: list[Change], marker: str
    ) -> list[Outcome]:
        return marks.save(changes, marker, lambda s: self._answers.summary(question, s).digest)

    @property
    def identity(self) -> str:
        """Under which a browser keeps what it could not save yet."""
        return digest(str(self.assignment.source))[:16]

    def _progress(self) -> dict[str, tuple[int, int]]:
        cells = [question.cell.id for question in self.questions.values()]
        counts = progress(self.book, cells, passed_over(self.book, self.assignment))
        return {name: counts.get(q.cell.id, (0, 0)) for name, q in self.questions.items()}

    def _names(self) -> dict[str, str]:
        students, names = self.book.students(), {}
        rows = (row for q in self.questions.values() for row in rows_of(self.book, q.cell))
        ids = {row.student: row.submission for row in rows}
        ids |= {student: row.id for student, row in self.book.submissions().items()}
        for student, row in students.items():
            name = " ".join(filter(None, (row.first_name, row.last_name)))
            names[ids.get(student, digest(student))] = f"{name} ({student})" if name else student
        return names

    def _queue(self, everyone: list[FinalGrade]) -> Json:
        with open_book(self.assignment) as book:  # This runs in a thread of its own.
            self._decisions = decisions.waiting_decisions(book, everyone)
            ids = {student: row.id for student, row in book.submissions().items()}
        waiting = [
            {
                "id": key,
                "student": ids.get(each.grade.student, digest(each.grade.student)),
                "title": each.title,
                "actions": list(each.actions.items()),
                "cells": [(name, each.grade.cells[name].max_score) for name in each.cells],
            }
            for key, each in self._decisions.items()
        ]
        return {"waiting": waiting, "notices": decisions.other_notices(everyone)}
