"""An answer that needs a missing package has no score anywhere, until a person settles it."""

import shutil

import pytest
from bs4 import BeautifulSoup

from autograder.course.grade_class import grade_class
from autograder.lms.collect import collect
from autograder.lms.grade_export import Choices, grade_file
from autograder.reports.class_report import write_report
from autograder.reports.feedback_page import write_feedback
from autograder.workers.start import Options

from support import quiz
from support.commands import Commands
from support.lms import GRADEBOOK, WORKSHEET, grades_of, moodle_name, write_text, write_zip

pytestmark = pytest.mark.slow

RIGHT, HELD = "student-001-501", "student-002-502"


@pytest.fixture(scope="module")
def graded(pristine_quiz, tmp_path_factory):
    """The course, with its written answers marked, and what `grade --json` said."""
    folder = tmp_path_factory.mktemp("held")
    course = shutil.copytree(pristine_quiz, folder / "course")
    files = {
        moodle_name(number, file="quiz.ipynb"): quiz.work(course, code)["quiz.ipynb"]
        for number, code in ((501, "right"), (502, quiz.NEEDS_A_PACKAGE))
    }
    worksheet = write_text(folder / "worksheet.csv", WORKSHEET.replace("40.00", "5.00"))
    collect(quiz.find(course), write_zip(folder / "all.zip", files), worksheet)
    collect(quiz.find(course), None, write_text(folder / "gradebook.csv", GRADEBOOK))
    results = Commands(course).json("grade", "quiz")
    for student in (RIGHT, HELD):
        quiz.mark(course, student, "written-why", 2)
    return course, results


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "course")


def standing(course):
    grade = grades_of(quiz.find(course))[HELD]
    return grade.status, grade.exported_score(unfinished=True, missing_zero=True)


def test_grade_gives_no_score(graded):
    right, held = graded[1][RIGHT], graded[1][HELD]
    assert (right["status"], right["score"]) == ("graded", 3)
    assert (held["status"], held["score"]) == ("held", None)
    assert "`absent_package`" in held["notes"][0]


@pytest.mark.parametrize(
    "command", ["autograder export --unfinished --missing-zero", "nbgrader export"]
)
def test_no_export_has_a_score(run, command):
    program, *arguments = command.split()
    run(*arguments, program=program)
    right, held = run.exported()[RIGHT], run.exported()[HELD]
    assert (right["status"], right["score"]) == ("final", "5.0")
    assert (held["status"], held["score"], held["raw_score"]) == ("held", "", "")
    assert "`absent_package`" in held["notices"]


@pytest.mark.parametrize(
    ("system", "template", "column"),
    [
        ("moodle", None, "Grade"),
        ("moodle", "worksheet.csv", "Grade"),
        ("canvas", None, "quiz"),
        ("canvas", "gradebook.csv", "Quiz (7)"),
    ],
)
def test_no_lms_gets_a_row(graded, course, system, template, column):
    into = template and graded[0].parent / template
    made = grade_file(quiz.find(course), system, into, Choices(unfinished=True, missing_zero=True))
    header, *rows = made.table
    students = rows[1:] if system == "canvas" else rows
    assert [row[header.index(column)] for row in students] == ["5", "0"]
    assert not any("002" in cell for row in rows for cell in row)
    assert made.held_back == {"held": [HELD]}


def test_there_is_no_feedback_page(course):
    pages, (warning,) = write_feedback(quiz.find(course), Options(1))
    assert list(pages) == [RIGHT] and not (course / "feedback" / HELD).exists()
    assert f"No page for {HELD}" in warning and "`absent_package`" in warning


def test_the_report_asks_for_a_person(course):
    write_report(quiz.find(course))
    report = BeautifulSoup((course / "reports/quiz.html").read_bytes(), "html.parser")
    (held,) = [item.text for item in report.select("#attention .item") if "Held." in item.text]
    assert "absent_package" in held and "autograder settle" in held
    assert "002" in held and "001" not in held
    (row,) = [row.text for row in report.select("#students tr") if "002" in row.text]
    assert "held" in row.lower()


def test_grading_again_changes_nothing_while_the_package_is_missing(course):
    assert grade_class(quiz.find(course), Options(1)).redone == [HELD]
    assert standing(course) == ("held", None)


def page_text(course):
    pages, warnings = write_feedback(quiz.find(course), Options(1), [HELD])
    assert warnings == []
    page = BeautifulSoup(pages[HELD].read_bytes(), "html.parser")
    return " ".join(page.body.get_text(" ").split())


@pytest.mark.parametrize(
    ("settle", "score"),
    [
        (lambda run: run("settle", "quiz", HELD), 2),
        (lambda run: run("settle", "quiz", HELD, "warmup=2.5"), 4.5),
        (lambda run: quiz.mark(run.course, HELD, "warmup-check", 3), 5),
    ],
    ids=["as-it-stands", "with-a-mark", "in-the-formgrader"],
)
def test_a_person_settles_it(run, course, settle, score):
    settle(run)
    assert standing(course) == ("final", score)
    said = run("grade", "quiz").stdout
    assert f"{HELD}: settled by hand" in said and ": held" not in said and "1 held" not in said
    assert standing(course) == ("final", score)

    text = page_text(course)
    assert f"{score:g} / 5" in text and "your instructor gave its score" in text
    assert "The answer needs absent_package" in text
    for misleading in ("is held", "install it", "This cost", "−3", "✗", "not attempted"):
        assert misleading not in text


def test_installing_the_package_settles_it(run, course, tmp_path):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    (packages / "absent_package.py").write_text("from numpy import mean")
    results = run.json("grade", "quiz", env={"PYTHONPATH": str(packages)})
    assert (results[HELD]["status"], results[HELD]["score"]) == ("graded", 3)
    assert standing(course) == ("final", 5)
    text = page_text(course)
    assert "5 / 5" in text and "absent_package" not in text and "instructor" not in text
