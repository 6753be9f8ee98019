"""The class report, used in a real browser."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.grade_class import grade_class
from autograder.course.submissions import replace_submission
from autograder.files import write_tree
from autograder.gradebook.book import open_book
from autograder.gradebook.register_cells import open_gradebook
from autograder.gradebook.write_scores import GradedWork, Recorder
from autograder.layout import Course
from autograder.reports.class_report import write_report
from autograder.reports.feedback_page import write_feedback
from autograder.reports.statistics import Distribution
from autograder.workers.start import Options

from support import notebooks
from support.commands import Commands

pytestmark = pytest.mark.slow


def raising(statement, prefix=""):
    source = notebooks.edited("perceptron", "return self\n", f"{statement}\n")
    return notebooks.answered(perceptron=prefix + source)


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    """Twelve students, of whom nine have a score and eight attempted the code."""
    course = Course(shutil.copytree(pristine_course, tmp_path_factory.mktemp("class") / "course"))
    run = Commands(course.root)
    ties = {name: notebooks.edited(name, ">= 0, 1", "> 0, 1") for name in notebooks.EXERCISES}
    for student, notebook in {
        "right": notebooks.answered(),
        "tie-1": notebooks.wrong(),
        "tie-2": notebooks.answered(**ties),
        "raises-1": raising("return self.weights"),
        "raises-2": raising("return  self.weights", prefix="# Another student's comment.\n"),
        "raises-otherwise": raising("return 1 / 0"),
        "no-bias": notebooks.answered(
            perceptron=notebooks.edited("perceptron", "self.b_ += bias_step", "pass")
        ),
        "blank": notebooks.blank(),
        "unreadable": b'{"cells": [',
        "resubmitted": notebooks.wrong(),
    }.items():
        run.submit(student, notebook)
    run.submit("renamed", notebooks.wrong(), name="Copy of neurons.ipynb")
    run.submit("right", b"2020-03-28 13:00:00 UTC", name="timestamp.txt")
    run.submit("no-bias", b"2020-03-27 11:00:00 UTC", name="timestamp.txt")
    run("grade", "neurons")
    run.submit("resubmitted", notebooks.answered())
    with open_gradebook(course) as book:
        book.update_or_create_student("absent", first_name="Synthétique", last_name="Zero")
    run("feedback", "neurons")
    run("report", "neurons")
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "moved course")


@pytest.fixture
def look(browser):
    page = browser.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def open_report(course):
        address = (course / "reports" / "neurons.html").as_uri()
        requests.clear()
        page.goto(address)
        assert requests == [address]
        return page

    yield open_report
    page.close()
    assert errors == []


def groups(page, section):
    """The heading and the students of each entry."""
    return [
        (
            item.locator("summary").text_content(),
            list(dict.fromkeys(item.locator("bdi").all_text_contents())),
        )
        for item in page.locator(f"#{section} .item").all()
    ]


def column(page, number):
    return page.locator(f"#roll td:nth-child({number})").all_inner_texts()


def test_it_opens_with_what_to_reteach(graded, look):
    page = look(graded)
    first, second, _ = page.locator("#reteach li").all_inner_texts()
    assert first.startswith("3 students 33%") and "where z is exactly 0" in first
    assert second.startswith("2 students 22%") and "return self.weights -> return self" in second
    assert "perceptron, where 50% pass: “One epoch" in page.inner_text("#reteach")
    page.locator("#reteach a").first.click()
    assert "tie-2" in page.inner_text("#mistakes")


def test_mistakes_are_ranked_and_a_student_counts_once(graded, look):
    (tie, who), (no_bias, other) = groups(look(graded), "mistakes")
    assert "tie-negative · perceptron, adaline, sgd · costs 0.5 points" in tie
    assert who == ["renamed", "tie-1", "tie-2"]
    assert "costs 2.5 points" in no_bias and other == ["no-bias"]


def test_unnamed_failures_are_grouped_by_behaviour(graded, look):
    found = groups(look(graded), "unnamed")
    assert [who for _, who in found] == [["raises-1", "raises-2"], ["raises-otherwise"]]
    assert "return 1 / 0" in found[1][0]


def test_scores_and_pass_rates_leave_out_work_that_has_none(graded, look):
    page = look(graded)
    (caption,) = page.locator("#scores figcaption").all_inner_texts()
    assert caption == "Code, out of 30\n9 students · median 27.5 · mean 24.03"
    bands = page.locator(".histogram b").all_text_contents()
    assert bands == ["1", "", "", "", "", "", "", "3", "", "4", "1"]
    ties = page.locator(".rates tr", has_text="z exactly 0").locator(".number").all_inner_texts()
    assert [text.strip() for text in ties] == ["5 of 8 62%", "7 of 8 88%", "7 of 8 88%"]
    assert [who for _, who in groups(page, "rubric")] == [["blank"]] * 3


def test_it_lists_what_needs_a_person(graded, look):
    page = look(graded)
    found = {title.split(".")[0]: who for title, who in groups(page, "attention")}
    assert "blank" not in found.pop("8 studentsUnmarked")
    assert found == {
        "1 studentNot graded yet": ["resubmitted"],
        "1 studentUnreadable": ["unreadable"],
        "1 studentRepaired": ["renamed"],
        "1 studentNothing handed in": ["Synthétique Zero"],
    }
    for cause in ("damaged or cut short", "Graded Copy of neurons.ipynb"):
        assert cause in page.text_content("#attention")


def test_the_table_sorts_by_number_with_no_score_last(graded, look):
    page, scores = look(graded), ["0", *["23.75"] * 3, "27.5", "28.5", "29.5", "29.5", "30"]
    page.get_by_role("button", name="Total").click()
    assert column(page, 2) == [*scores, "–", "–", "–"]
    page.keyboard.press("Enter")
    assert column(page, 2) == [*reversed(scores), "–", "–", "–"]


def test_the_table_is_searched_by_name_status_and_mistake(graded, look):
    page = look(graded)
    for words, students in {
        "zero SYNTHETIQUE": ["Synthétique Zero absent"],
        "not-graded": ["resubmitted"],
        "sgd tie-negative": ["tie-2"],
        "(.*": [],
        "readable": [],
    }.items():
        page.fill("#search", words)
        assert column(page, 1) == students
    assert page.inner_text("#count") == "No student matches."


def test_search_knows_exercises_statuses_and_letters(course, run, look):
    mixed = {
        "perceptron": notebooks.edited("perceptron", ">= 0, 1", "> 0, 1"),
        "sgd": notebooks.edited("sgd", "self.b_ += bias_step", "pass"),
    }
    run.submit("mixed", notebooks.answered(**mixed))
    neurons = Course(course).assignment("neurons")
    grade_class(neurons, Options(1), only={"mixed"})
    with open_gradebook(Course(course)) as book:
        book.update_or_create_student("tie-1", first_name="Łukasz", last_name="Slater-Synthetic")
        book.update_or_create_student("tie-2", first_name="Latest", last_name="合成学生")
    write_report(neurons)
    page = look(course)
    for words, students in {
        "sgd tie-negative": ["tie-2"],
        "perceptron mixed tie-negative": ["mixed"],
        "late": [],
        "lukasz": ["tie-1"],
        "学生": ["tie-2"],
    }.items():
        page.fill("#search", words)
        assert [name.split()[-1] for name in column(page, 1)] == students


def test_back_restores_the_search_and_the_order(graded, look):
    page = look(graded)
    page.fill("#search", "tie-negative")
    page.get_by_role("button", name="Total").click()
    page.locator("#roll a").first.click()
    page.go_back()
    assert page.input_value("#search") == "tie-negative"
    assert column(page, 1) == ["tie-2", "renamed", "tie-1"]


def test_it_fits_a_phone_and_has_a_dark_theme(graded, look):
    page = look(graded)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#similar summary").first.click()
    assert page.evaluate("document.querySelector('#roll').scrollWidth") <= 360
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 31)"


def test_similar_work_is_shown_side_by_side(graded, look):
    item = look(graded).locator("#similar .item", has_text="no-bias")
    assert "Close to the reference in perceptron, adaline, sgd" in item.inner_text()
    left, right = item.locator(".sides").first.locator("figure").all()
    assert right.locator("figcaption").text_content() == "The reference"
    assert "bias_step\n" in right.text_content() and "pass\n" in left.text_content()
    marked = [text.strip() for text in right.locator("mark").all_text_contents()]
    assert "updates += 1" in marked and "self.eta = eta" not in marked


def test_links_survive_a_move_and_none_is_dead(course, run, look):
    page = look(course)
    page.locator("#roll").get_by_role("link", name="no-bias").click()
    assert page.url.startswith(course.as_uri()) and page.inner_text(".score") == "27.5 / 40"
    shutil.rmtree(course / "feedback" / "no-bias")
    assert "1 student(s) have no current feedback page" in run("report", "neurons").stdout
    assert look(course).get_by_role("link", name="no-bias", exact=True).count() == 0


def test_marks_given_by_hand_make_grades_final(course, run, look):
    with open_gradebook(Course(course)) as book:
        for submission in book.notebook_submissions("neurons", "neurons"):
            for grade in submission.grades:
                if grade.needs_manual_grade:
                    grade.manual_score, grade.needs_manual_grade = 1, False
        book.db.commit()
    run("report", "neurons")
    page = look(course)
    assert "Final grades, out of 40\n10 students" in page.inner_text("#scores")
    assert "Unmarked" not in page.inner_text("#attention")
    assert "Unreadable" not in page.inner_text("#attention")


def test_both_pages_account_for_lateness(course, run, look):
    run("deadline", "neurons", "2020-03-27 12:00", "--zone", "UTC", "--penalty", "10")
    late = {"neurons.ipynb": b"{", "timestamp.txt": b"2020-03-27 13:00:00 UTC"}
    neurons = Course(course).assignment("neurons")
    replace_submission(neurons, "no-bias", lambda folder: write_tree(folder, late))
    run("grade", "neurons")
    write_feedback(neurons, Options(), only={"right", "no-bias"})
    run("report", "neurons")
    page = look(course)
    assert "It is not known when this was handed in" in page.text_content("#attention")
    assert "the 27.5 earned on time stand" in page.text_content("#attention")
    page.fill("#search", "right")
    row = page.locator("#roll td").all_inner_texts()
    assert row == ["right", "24", "unmarked, late", "10", "10", "10", "2", "6", ""]
    page.click("#roll a")
    assert "2 days late. You earned 30. The late penalty is 6." in page.inner_text("body")
    look(course).locator("#roll").get_by_role("link", name="no-bias").click()
    assert page.inner_text(".score") == "27.5 / 40"
    assert "what you earned on time" in page.inner_text("body")
    assert "not marked yet" not in page.inner_text("body")


def test_a_class_of_3000(course, run, look):
    with open_book(Course(course).assignment("neurons")) as book:
        stored, models = book.stored(), ("right", "tie-1", "raises-1")
        results = [stored[student].result for student in models]
        for n in range(2988):
            shutil.copytree(
                course / "submitted" / models[n % 3],
                course / f"submitted/synthetic-{n}",
                copy_function=os.link,
            )
        Recorder(book).record(
            [GradedWork(f"synthetic-{n}", "", None, results[n % 3]) for n in range(2988)]
        )
    run("report", "neurons")
    assert (course / "reports" / "neurons.html").stat().st_size < 3_000_000
    page = look(course)
    assert page.locator("#reteach .big").all_inner_texts()[:2] == ["999 students", "998 students"]
    assert page.inner_text("#count") == "Showing 100 of 3000"
    for _ in range(2):
        page.get_by_role("button", name="Student").click()
    assert column(page, 1)[3:6] == ["tie-1", "synthetic-2987", "synthetic-2986"]
    page.fill("#search", "synthetic-1234")
    assert column(page, 2) == ["29.5"]
    page.fill("#search", "")
    page.click("#more")
    assert page.locator("#roll tbody tr").count() == 3000


def test_it_refuses_a_class_that_is_not_graded(pristine_course):
    refusal = Commands(pristine_course)("report", "neurons", status=1).stderr
    assert "Run `autograder grade neurons`" in refusal


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 400), st.lists(st.integers(-10, 500), min_size=1))
def test_every_score_falls_in_its_band(tenths, scores):
    expected = [min(10, max(0, 10 * score // tenths)) for score in scores]
    bands = Distribution(tenths * 0.1, [score * 0.1 for score in scores]).bands
    assert bands == [expected.count(band) for band in range(11)]
