"""The feedback page, read in a real browser."""

import re
import shutil

import pytest

from autograder.course.finality import read_grades
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course

from support import ROOT, corpus, notebooks
from support.commands import Commands

pytestmark = pytest.mark.slow
LONG = "w" * 150
MARKED_UP = "<img data-injected=id src=x> #1?%20&'é"


def markup(where):
    return f'"></pre></script><img data-injected={where} src=x><script>alert(1)</script>{LONG}'


def submissions():
    right = next(corpus.samples("set_a")).cells  # In a style of its own, unlike the reference.
    history = notebooks.edited("adaline", "return self\n", "self.losses_[0] += 1\n        pass\n")
    return {
        "right": notebooks.answered(**right),
        "tie": notebooks.wrong(),
        "no-bias": notebooks.answered(
            perceptron=notebooks.edited("perceptron", "self.b_ += bias_step", "pass")
        ),
        "two-faults": notebooks.answered(adaline=history),
        "raises": notebooks.answered(perceptron=ending_with("return self.weights")),
        "syntax": notebooks.answered(perceptron=ending_with("return (self")),
        "blank": notebooks.blank(),
        "unreadable": b'{"cells": [',
        "by-hand": b"%PDF-1.7",
        "other-style": next(s for s in corpus.samples("set_b") if s.kind == "pair").notebook(),
    }


def ending_with(statement):
    return notebooks.edited("perceptron", "return self\n", f"{statement}\n")


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = Course(shutil.copytree(pristine_course, tmp_path_factory.mktemp("pages") / "course"))
    run = Commands(course.root)
    for student, notebook in submissions().items():
        run.submit(student, notebook)
    raising = ending_with(f"raise ValueError({markup('exception')!r})")
    notebook = notebooks.answered(markup("answer"), perceptron=f"# {markup('code')}\n{raising}")
    run.submit(MARKED_UP, notebook, name="<img data-injected=file src=x>.ipynb")
    run("grade", "neurons")
    with open_gradebook(course) as book:
        book.update_or_create_student(MARKED_UP, first_name=markup("name"))
        book.find_comment("perceptron", "neurons", "neurons", MARKED_UP).manual_comment = markup(
            "comment"
        )
        changed = book.find_grade("adaline-check", "neurons", "neurons", "tie")
        for grade in [
            changed,
            *book.find_submission_notebook("neurons", "neurons", "by-hand").grades,
        ]:
            grade.manual_score, grade.needs_manual_grade = 1, False
        book.db.commit()
    run("feedback", "neurons")
    run("report", "neurons")
    return course.assignment("neurons")


@pytest.fixture(scope="module")
def read(graded, browser):
    """Opens a student's page, or the class report, on a phone."""
    page = browser.new_page(viewport={"width": 360, "height": 640})

    def open_page(student=None):
        folder = graded.feedback(student) if student else graded.course.root / "reports"
        page.goto((folder / "neurons.html").as_uri())
        return page

    yield open_page
    page.close()


def test_the_first_screen_has_the_score_the_mistake_and_the_rubric(read):
    page = read("no-bias")
    assert page.inner_text(".score") == "27.5 / 40"
    assert "Answers worth 10 points are still to be marked" in page.inner_text("body")
    assert re.search(r"never updates the bias\.\s+−2\.5", page.inner_text(".summary"))
    assert page.locator(".rubric tr").first.bounding_box()["y"] < 640


def test_a_fault_has_a_hint_a_case_the_first_step_that_differs_and_a_picture(read):
    fault = read("no-bias").locator(".fault")
    for part in ("Hint:", "X = [[", "eta = ", "yours", "expected", "This cost 2.5 points"):
        assert part in fault.inner_text()
    assert fault.locator("img").evaluate("image => image.naturalWidth") > 0


def test_each_lost_line_leads_to_its_own_fault(read):
    page = read("two-faults")
    for line, fault in (("records each epoch", "losses_"), ("returns the model", "return")):
        page.locator(".rubric a", has_text=line).click()
        assert fault in page.inner_text(".fault:target h3")


def test_the_costs_of_the_faults_add_up_to_what_was_lost(graded, read):
    for grade in read_grades(graded):
        if grade.result.status == "graded" and grade.student != "blank":
            costs = read(grade.student).locator(".summary .number").all_inner_texts()
            lost = grade.result.max_score - grade.result.score
            assert sum(float(cost.lstrip("−") or 0) for cost in costs) == lost


@pytest.mark.parametrize(
    ("student", "error", "line"),
    [
        ("raises", "AttributeError", "return self.weights"),
        ("syntax", "SyntaxError", "return (self"),
    ],
)
def test_an_error_points_at_the_students_own_line(read, student, error, line):
    fault = read(student).locator(".fault")
    number = ending_with(line).split("\n").index(f"        {line}") + 1
    assert error in fault.inner_text()
    assert fault.locator(f"[data-line='{number}'] + mark").inner_text().strip() == line


def test_right_blank_and_unreadable_work_are_told_apart(read):
    assert read("right").locator(".fault, .summary").count() == 0
    page = read("blank")
    assert page.inner_text(".score") == "0 / 40"
    assert page.inner_text("body").count("not attempted") == 3
    page = read("unreadable")
    assert page.inner_text(".score") == "Not graded"
    assert "damaged or cut short" in page.inner_text("body")


def test_marks_given_by_hand_are_accounted_for(read):
    assert "changed this score by hand, from 10." in read("tie").inner_text("body")
    page = read("by-hand")
    assert page.inner_text(".score") == "8 / 40"
    assert re.search(r"perceptron\s+1 / 10", page.inner_text("body"))


def test_questions_are_quoted_without_their_markup(read):
    questions = read("right").locator(".question").all_inner_texts()
    assert len(questions) == len(notebooks.written_ids(notebooks.blank()))
    assert not re.search(r"[$\\*]", "".join(questions))


@pytest.mark.parametrize(
    ("student", "places"),
    [
        (MARKED_UP, ("name", "file", "exception", "answer", "code", "comment")),
        (None, ("name", "file", "exception", "id")),
    ],
    ids=["feedback", "report"],
)
def test_markup_from_a_student_stays_text(read, student, places):
    page = read(student)
    assert page.locator("[data-injected]").count() == 0
    assert page.locator("script").count() == (0 if student else 1)
    for place in places:
        assert f"<img data-injected={place} src=x>" in page.text_content("body")


def test_the_report_links_to_a_student_whose_id_is_not_a_url(read):
    page = read()
    page.locator("#roll a", has_text="data-injected").click()
    assert page.inner_text("h1") == "Feedback on neurons"
    assert "data-injected=answer" in page.inner_text("body")


def test_nothing_overflows_on_a_phone(read):
    for student in (*submissions(), MARKED_UP, None):
        page = read(student)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, student


def test_no_hidden_test_or_reference_code_appears(graded, read):
    private = [*graded.suite.glob("*.py"), *graded.solutions.glob("*.py")]
    lines = {line.strip() for path in private for line in path.read_text().splitlines()}
    secrets = {
        line
        for line in lines
        if len(line) > 20 and re.search(r" [-+]?= |^(assert|def|return) ", line)
    }
    assert "return X @ self.w_ + self.b_" in secrets
    for student in ("other-style", "blank", "unreadable", "raises"):
        text = read(student).text_content("body")
        own = (graded.submitted(student) / "neurons.ipynb").read_text().replace('\\"', '"')
        assert [line for line in secrets if line in text and line not in own] == []
        assert "tests/hidden" not in text and str(ROOT) not in text
