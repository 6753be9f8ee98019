"""Marks, rubrics and decisions against a real gradebook, without the browser."""

import json
import shutil
from contextlib import contextmanager

import pytest
from msgspec.structs import replace
from nbgrader.api import Gradebook

from autograder.authoring.build import build
from autograder.course.finality import read_grades
from autograder.course.grade_class import grade_class
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.gradebook.book import open_book
from autograder.layout import Assignment, Course
from autograder.lms.teams import set_teams
from autograder.marking import requests
from autograder.marking.decisions import Action
from autograder.marking.marks import Change
from autograder.marking.offline import import_marks
from autograder.marking.replies import Marking
from autograder.marking.rubric import Mark
from autograder.workers.start import Options

from support import quiz
from support.lms import write_text
from support.marking import PNG, in_gradebook

pytestmark = pytest.mark.slow
WHY = "written-why"


class Marker:
    """Asks what the page would. It remembers the answers and marks that it last looked at."""

    def __init__(self, marking, question):
        self.marking, self.ask, self.question = marking, marking.answer, question
        self.look()

    def look(self):
        groups = self.ask(requests.Order(self.question))["groups"]
        self.versions = dict(pair for group in groups for pair in group)
        self.ids = {name: key for key, name in self.ask(requests.Names()).items()}
        found = self.ask(requests.Standings(self.question))
        self.items = [entry["item"] for entry in found["rubric"]]
        self.seen = {key: standing.mark for key, standing in found["standings"].items()}

    def give(self, student, *items, **more):
        key, mark = self.ids[student], Mark(tuple(self.items[at].id for at in items), **more)
        change = Change(key, self.versions[key], self.seen[key], mark)
        [outcome] = self.ask(requests.Save(self.question, "A marker", [change]))["outcomes"]
        self.seen[key] = mark if outcome == "saved" else self.seen[key]
        return outcome

    def change(self, at, **fields):
        item = replace(self.items[at], **fields) if fields else None
        self.ask(requests.ChangeItem(self.question, self.items[at], item))
        self.look()

    def waiting(self):
        return self.ask(requests.Decisions())["waiting"]


@contextmanager
def marker_of(assignment, question=WHY):
    with open_book(assignment) as book:
        yield Marker(Marking(assignment, book), question)


@pytest.fixture
def marker(root):
    with marker_of(quiz.find(root)) as marker:
        yield marker


def grades(root):
    return {grade.student: grade for grade in read_grades(quiz.find(root))}


def test_an_items_change_reaches_all_who_have_it_but_no_mark_from_the_formgrader(root, marker):
    marker.give("equal-1", 1, comment="Say more.")
    marker.give("equal-2", 1, adjustment=0.25)
    marker.give("equal-3", 1)
    marker.give("near", 0, 1)
    quiz.mark(root, "equal-3", WHY, 1.5)
    marker.change(1, points=1.5, sentence="Most of it.")
    marker.change(1, points=0.5)
    found = in_gradebook(root)
    assert found["equal-1"] == (0.5, "- Most of it. (+0.5)\n\nSay more.")
    assert [found[s][0] for s in ("equal-2", "equal-3", "near")] == [0.75, 1.5, 2]
    assert (grades(root)["equal-1"].status, grades(root)["equal-1"].score) == ("final", 3.5)

    marker.change(1)
    found = in_gradebook(root)
    assert found["equal-1"] == (None, "Say more.")
    assert found["near"] == (2, "- Complete. (+2)")


def test_nobody_replaces_a_mark_or_an_item_that_they_have_not_seen(root, marker):
    with marker_of(quiz.find(root)) as other:
        assert other.give("near", 0) == "saved"
        other.change(1, points=0.25)
    quiz.mark(root, "rich", WHY, 1)
    assert [marker.give("near", 1), marker.give("rich", 0)] == ["conflict", "conflict"]
    assert marker.give("near", 0) == "already"
    with pytest.raises(CourseError, match="Someone else has changed this item"):
        marker.change(1, points=2)
    assert [in_gradebook(root)[student][0] for student in ("near", "rich")] == [2, 1]


def test_a_team_is_marked_once_even_if_another_members_work_has_a_mark(root, marker, tmp_path):
    for student in ("equal-1", "equal-2"):
        marker.give(student, 1)
    teams = write_text(tmp_path / "teams.csv", "student,team\nequal-1,A\nequal-2,A\n")
    set_teams(quiz.find(root), teams)
    grade_class(quiz.find(root), Options(jobs=1))
    before = len(marker.versions)
    marker.look()
    assert len(marker.versions) == before - 1
    assert marker.ask(requests.Overview())["progress"][WHY][1] == before - 1


def test_a_score_must_fit_and_a_blank_returns_to_its_automatic_zero(root, marker):
    assert {marker.give("near", adjustment=score) for score in (2.5, -1)} == {"invalid"}
    marker.give("blank", 1)
    marker.give("blank")
    assert in_gradebook(root)["blank"] == (0, None)


def test_a_mark_is_for_the_answer_that_was_read(root, marker):
    marker.give("near", 1)
    for student in ("near", "equal-1"):
        quiz.submit(root, student, "right", "Something new.")
    grade_class(quiz.find(root), Options(jobs=1))
    assert [marker.give("equal-1", 0), marker.give("equal-2", 0)] == ["changed", "saved"]
    marker.look()
    assert marker.give("near", 1, comment="Hm.", recheck=True) == "saved"
    marker.change(1, points=2)
    assert grades(root)["near"].status == "unmarked"
    assert grades(root)["near"].cells[WHY].manual == 1


def test_each_decision_settles_its_own_doubt_only(root, marker):
    marker.give("held", 0)
    quiz.set_question_points(root, 1)
    build(quiz.find(root))
    grade_class(quiz.find(root), Options(jobs=1))
    assert marker.give("near", 1) == "changed"
    held, outdated = marker.waiting()
    assert "absent_package" in marker.ask(requests.Evidence(held["id"]))
    assert [action for action, _ in outdated["actions"]] == ["scale"]

    marker.ask(requests.Decide(outdated["id"], Action.SCALE))
    assert (grades(root)["held"].status, grades(root)["held"].cells[WHY].score) == ("held", 1)
    with pytest.raises(CourseError, match="meanwhile"):
        marker.ask(requests.Decide(outdated["id"], Action.MARK, {WHY: 0}))
    with pytest.raises(CourseError, match="from 0 to 3"):
        marker.ask(requests.Decide(held["id"], Action.MARK, {"warmup-check": 4}))
    marker.ask(requests.Decide(held["id"], Action.STAND))
    assert grades(root)["held"].status == "final"


def test_stale_overrides_unexplained_losses_and_unreadable_or_removed_work(root, marker):
    quiz.mark(root, "near", "warmup-check", 1)
    quiz.submit(root, "near", "median")
    quiz.submit(root, "odd", "def solve_warmup(v):\n    k = np.sort(v)\n    return np.cos(k)[::2]")
    write_tree(root / "submitted/pdf/quiz", {"quiz.ipynb": b"%PDF-1.7"})
    grade_class(quiz.find(root), Options(jobs=1))
    shutil.rmtree(root / "submitted/held")
    waiting = {each["title"]: each["id"] for each in marker.waiting()}
    assert list(waiting) == ["Outdated mark", "Unexplained loss", "Unreadable", "Work removed"]
    assert "cos" in marker.ask(requests.Evidence(waiting["Unexplained loss"]))
    marker.ask(requests.Decide(waiting["Outdated mark"], Action.AUTOMATIC))
    marker.ask(requests.Decide(waiting["Unexplained loss"], Action.STAND))
    marker.ask(requests.Decide(waiting["Unreadable"], Action.MARK, {"warmup-check": 2}, "By eye."))
    assert marker.ask(requests.Decide(waiting["Work removed"], Action.STAND))["waiting"] == []
    marker.look()
    marker.give("pdf", 1)
    after = grades(root)
    assert after["near"].cells["warmup-check"].manual is None
    assert after["held"].status == "missing"
    assert (after["pdf"].status, after["pdf"].score) == ("final", 3)
    assert after["pdf"].comments["warmup"] == "By eye."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html>", "is not a file from the page"),
        ('{"format": 1, "assignment": "quiz"}', "is not a file from the page"),
        ('{"format": 2}', "Upgrade"),
        ('{"format": 1, "assignment": "other", "marker": "", "questions": {}}', "for 'other'"),
    ],
)
def test_another_kind_of_file_is_not_imported(marker, tmp_path, content, cause):
    (tmp_path / "marks.json").write_text(content)
    with pytest.raises(CourseError, match=cause):
        import_marks(marker.marking, tmp_path / "marks.json", overwrite=False)


def test_an_ordinary_assignments_code_answers_and_tasks_in_several_notebooks(root):
    def cell(kind, source, **marks):
        return {"cell_type": kind, "source": source, "metadata": {"nbgrader": marks}}

    def notebooks(code, outputs, work):
        plot = cell("code", code, grade_id="plot", grade=True, solution=True) | {"outputs": outputs}
        task = cell("markdown", "Tidy up.", grade_id="tidy", task=True)
        cells = {"one": [cell("markdown", "Draw it."), plot], "two": [task, cell("code", work)]}
        return {f"{name}.ipynb": json.dumps({"cells": cells[name]}).encode() for name in cells}

    lab = Assignment(Course(root), "lab")
    write_tree(lab.source, notebooks("### BEGIN SOLUTION\nmodel()\n### END SOLUTION", [], ""))
    write_tree(lab.autograded("near"), notebooks("mine()", [{"data": {"image/png": PNG}}], "work"))
    with Gradebook(lab.course.database_url, lab.course.id) as book:
        book.add_assignment("lab")
        book.add_notebook("one", "lab")
        book.add_notebook("two", "lab")
        book.add_grade_cell("plot", "one", "lab", max_score=3, cell_type="code")
        book.add_grade_cell("test", "one", "lab", max_score=1, cell_type="code")
        book.add_solution_cell("plot", "one", "lab")
        book.add_task_cell("tidy", "two", "lab", max_score=1, cell_type="markdown")
        book.add_submission("lab", "near")
    for question, asked, shown in (("one/plot", "Draw it.", PNG), ("two/tidy", "Tidy", "work")):
        with marker_of(lab, question) as marker:
            assert list(marker.marking.questions) == ["one/plot", "two/tidy"]
            order = marker.ask(requests.Order(question))
            assert asked in order["asked"] and "SOLUTION" not in order["model"]
            assert shown in str(marker.ask(requests.Answers(question, [marker.ids["near"]])))
            marker.give("near", adjustment=1, comment=question)
    with Gradebook(lab.course.database_url, lab.course.id) as book:
        assert book.find_submission("lab", "near").score == 2
        assert book.find_comment("tidy", "two", "lab", "near").comment == "two/tidy"
