"""Whatever an instructor and a class do, in any order, a final score is the score from scratch.

The expected score comes from the files alone, graded with no gradebook, and from this file's own
record of which answer each mark was given to.
"""

import contextlib
import json
import math
import shutil
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from autograder.authoring.build import build
from autograder.course.exchange import run_exchange
from autograder.course.finality import read_grades, refresh_grades
from autograder.course.grade_class import grade_class
from autograder.course.late import commands
from autograder.course.settle import Answer, settle
from autograder.errors import CourseError
from autograder.files import digest_tree, read_tree, write_tree
from autograder.gradebook.register_cells import open_gradebook
from autograder.reports.grades_csv import grade_rows
from autograder.workers.grade_files import grade_files
from autograder.workers.start import Options

from support import notebooks, quiz
from support.exchange import into_exchange
from support.sampling import one_in

STUDENTS = st.sampled_from("abc")
WHY, CODE = "written-why", "warmup-check"
START, PENALTY = datetime(2020, 3, 1), 10
_from_scratch = {}


class Work(NamedTuple):
    answers: dict[str, str]
    time: datetime


class Mark(NamedTuple):
    points: float
    answer: str
    out_of: float
    automatic: float | None


def read_work(folder):
    notebook = json.loads((folder / "quiz.ipynb").read_bytes())
    cells = {CODE: "warmup", WHY: WHY}
    answers = {
        name: "".join(notebooks.cell(notebook, key)["source"]) for name, key in cells.items()
    }
    return Work(answers, datetime.fromisoformat((folder / "timestamp.txt").read_text()[:19]))


def code_scores(root):
    """What each of the class's answers gets now, and what it is out of."""
    parts = [read_tree(root / name) for name in ("solutions", "tests")]
    key = (*map(digest_tree, parts), (root / "autograder.toml").read_text())
    if key not in _from_scratch:
        with tempfile.TemporaryDirectory() as scratch:
            for name in quiz.CODE:
                write_tree(Path(scratch, name), quiz.work(root, name))
            paths = [Path(scratch, name) for name in quiz.CODE]
            results = grade_files(quiz.find(root), paths, Options(1), lambda *_: None)
        scores = zip(quiz.CODE.values(), (result.score for result in results), strict=True)
        _from_scratch[key] = dict(scores), results[0].max_score
    return _from_scratch[key]


class Term(RuleBasedStateMachine):
    def __init__(self, template, seen):
        super().__init__()
        self.root = shutil.copytree(template, Path(tempfile.mkdtemp(), "course"))
        self.seen, self.clock, self.due = seen, START + timedelta(hours=1), None
        self.graded = {student: self.work_of(student) for student in "ab"}
        first = {student: Mark(2, self.graded[student].answers[WHY], 2, None) for student in "ab"}
        self.marks = {(student, WHY): mark for student, mark in first.items()}
        self.marks["b", CODE] = Mark(2, self.graded["b"].answers[CODE], 3, 1)
        self.marks_by_answer = {(*key, mark.answer): mark for key, mark in self.marks.items()}

    def teardown(self):
        shutil.rmtree(self.root.parent)

    @property
    def assignment(self):
        return quiz.find(self.root)

    def work_of(self, student):
        folder = self.assignment.submitted(student)
        return read_work(folder) if folder.exists() else None

    # What people do

    @rule(student=STUDENTS, code=st.sampled_from([*quiz.CODE]), words=st.sampled_from("xy "))
    def resubmit_and_collect(self, student, code, words):
        self.resubmit(student, code, words)
        self.collect()

    @rule(student=STUDENTS, code=st.sampled_from([*quiz.CODE]), words=st.sampled_from("xy "))
    def resubmit(self, student, code, words):
        self.clock += timedelta(hours=10)
        files = quiz.work(self.root, code, words.strip())
        into_exchange(self.assignment, student, f"{self.clock:%Y-%m-%d %H:%M}", files)

    @rule()
    def collect(self):
        run_exchange(self.assignment, "Collect", update=True)

    @rule(student=STUDENTS)
    def delete_a_folder(self, student):
        shutil.rmtree(self.root / "submitted" / student, ignore_errors=True)

    @rule(pair=st.permutations("abc"))
    def copy_a_folder(self, pair):
        if self.work_of(pair[0]):
            self.delete_a_folder(pair[1])
            shutil.copytree(self.assignment.submitted(pair[0]), self.assignment.submitted(pair[1]))

    @rule(points=st.sampled_from([4, 2]))
    def edit_a_tests_points(self, points):
        quiz.set_test_points(self.root, points)

    @rule(points=st.sampled_from([1, 3, 2]))
    def edit_the_questions_points_and_build(self, points):
        quiz.set_question_points(self.root, points)
        self.build()

    @rule(lenient=st.booleans())
    def edit_the_suite(self, lenient):
        shapes = "[(3,), ()]" if lenient else "[(3,)]"
        path = self.assignment.suite / "test_warmup.py"
        quiz.edit(path, r"np\.shape\(result\) .*, \"", f'np.shape(result) in {shapes}, "')

    @rule(accepted=st.booleans())
    def edit_a_setting(self, accepted):
        quiz.accept_median(self.root, accepted)

    @rule()
    def switch_a_setting_and_grade(self):
        """It moves the automatic score of `median`, which b starts with under an override."""
        self.edit_a_setting(not self.assignment.settings.accept.get("median"))
        self.grade()

    @rule()
    def build(self):
        build(self.assignment)

    @rule()
    def grade(self):
        grade_class(self.assignment, Options(1))
        self.graded |= {student: work for student in "abc" if (work := self.work_of(student))}

    @rule(student=STUDENTS, share=st.sampled_from([1, 0.5]))
    def mark(self, student, share):
        self.give(student, WHY, share)

    @rule(student=STUDENTS, share=st.sampled_from([0.5, 1, None]))
    def override(self, student, share):
        self.give(student, CODE, share)

    def give(self, student, cell, share):
        """The marker sees the work as it was last graded."""
        if student in self.graded:
            out_of, _, _ = self.in_formgrader(student, cell)
            quiz.mark(self.root, student, cell, share and share * out_of)
            self.take_down(student, cell)

    def in_formgrader(self, student, cell):
        with open_gradebook(self.assignment.course) as gradebook:
            grade = gradebook.find_grade(cell, "quiz", "quiz", student)
            return grade.max_score, grade.auto_score, grade.manual_score

    def take_down(self, student, cell):
        out_of, automatic, points = self.in_formgrader(student, cell)
        answer = self.graded[student].answers[cell]
        mark = None if points is None else Mark(points, answer, out_of, automatic)
        self.marks[student, cell] = self.marks_by_answer[student, cell, answer] = mark

    @rule()
    def settle(self):
        doubts = [(g.student, d.subject) for g in read_grades(self.assignment) for d in g.doubts]
        with contextlib.suppress(CourseError):
            settle(self.assignment, None, Answer(scale=True))
            for student, cell in doubts:
                if cell in (WHY, CODE):
                    self.take_down(student, cell)

    @rule(hours=st.sampled_from([5, 15, -30, None]))
    def move_the_deadline(self, hours):
        self.due = hours and START + timedelta(hours=hours)
        due = self.due and f"{self.due:%Y-%m-%d %H:%M}"
        commands.set_deadline(self.assignment, due, "UTC", percent_per_day=PENALTY, clear=not due)

    @rule()
    def finish(self):
        """Nothing stays held once the instructor has done what they are asked to."""
        self.grade()
        self.settle()
        for grade in read_grades(self.assignment):
            if grade.awaits("unmarked"):
                self.mark(grade.student, 1)
        for grade in read_grades(self.assignment):
            expected = ("final", "late-undecided") if self.work_of(grade.student) else ("missing",)
            assert grade.status in expected, grade.notices

    @rule()
    def export(self):
        for row in grade_rows(self.assignment, refresh_grades(self.assignment)):
            final = row["status"] == "final"
            assert row["score"] == (self.expected(row["student_id"]) if final else None)

    # What must hold

    @invariant()
    def final_scores_are_those_from_scratch(self):
        for grade in read_grades(self.assignment):
            self.seen[grade.status] += 1
            if grade.status == "final":
                assert grade.score == self.expected(grade.student)
                assert grade.max_score == sum(self.points().values())

    def points(self):
        handout = json.loads(self.assignment.handout_bytes())
        question = notebooks.cell(handout, WHY)["metadata"]["nbgrader"]["points"]
        return {CODE: code_scores(self.root)[1], WHY: question}

    def automatic(self, work, cell):
        if cell == CODE:
            return code_scores(self.root)[0][work.answers[CODE]]
        return 0 if work.answers[WHY] == "YOUR ANSWER HERE" else None

    def holds(self, mark, work, cell):
        automatic = self.automatic(work, cell)
        is_for_this = (mark.answer, mark.out_of) == (work.answers[cell], self.points()[cell])
        return is_for_this and automatic in (mark.automatic, mark.points)

    def days_late(self, work):
        return max(0, math.ceil((work.time - self.due) / timedelta(days=1))) if self.due else 0

    def expected(self, student):
        work, raw = self.work_of(student), 0
        assert work, "a score for work that is not there"
        for cell in (CODE, WHY):
            mark = self.marks.get((student, cell))
            assert not mark or self.holds(mark, work, cell), "a mark that was given to other work"
            raw += mark.points if mark else self.automatic(work, cell)
        late = raw * max(0, 1 - self.days_late(work) * PENALTY / 100)
        return pytest.approx(max(late, self.on_time(student) if self.days_late(work) else 0))

    def on_time(self, student):
        folders = sorted(
            self.assignment.replaced(student).glob("*"), key=lambda path: -int(path.name)
        )
        for work in (work for work in map(read_work, folders) if not self.days_late(work)):
            marks = {
                c: self.marks_by_answer.get((student, c, work.answers[c])) for c in (CODE, WHY)
            }
            return sum(
                mark.points
                if mark and self.holds(mark, work, cell)
                else self.automatic(work, cell) or 0
                for cell, mark in marks.items()
            )
        return 0


@pytest.fixture(scope="module")
def template(pristine_quiz, tmp_path_factory):
    root = shutil.copytree(pristine_quiz, tmp_path_factory.mktemp("term") / "course")
    for student, code in (("a", "right"), ("b", "median")):
        into_exchange(quiz.find(root), student, "2020-03-01 00:00", quiz.work(root, code, "x"))
    run_exchange(quiz.find(root), "Collect")
    grade_class(quiz.find(root), Options(1))
    for student in "ab":
        quiz.mark(root, student, WHY, 2)
    quiz.mark(root, "b", CODE, 2)
    return root


@pytest.mark.slow
@pytest.mark.parametrize("number", one_in(2, [2, 3]))
def test_a_final_score_is_the_score_from_scratch(template, number):
    seen = Counter()
    options = settings(
        max_examples=7,
        stateful_step_count=20,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: Term(template, seen)), settings=options)
    assert seen["final"] and seen["not-graded"] and seen["held"], seen
