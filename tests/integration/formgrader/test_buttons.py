"""The formgrader's buttons and tables in a fresh course, and the report in JupyterLab."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from autograder.authoring.adopt_course import adopt_course
from autograder.course.late.commands import set_deadline, set_hand_in_time
from autograder.files import write_tree
from autograder.lms.teams import set_teams
from autograder.reports.class_report import write_report

from support import ordinary, quiz
from support.exchange import into_exchange
from support.jupyter import jupyter_server
from support.lms import write_text

pytestmark = pytest.mark.slow
WAIT = 60_000


@pytest.fixture
def assignment(pristine_quiz, tmp_path):
    root = shutil.copytree(pristine_quiz, tmp_path / "course")
    (root / "gradebook.db").unlink()
    assert not (root / "exchange").exists()
    return quiz.find(root)


@pytest.fixture
def visit(assignment, browser, tmp_path):
    with jupyter_server(assignment.course.root, tmp_path) as server, browser.new_page() as page:
        url = server["url"]
        page.set_default_timeout(WAIT)
        page.route(
            lambda address: not address.startswith((url, "blob:")), lambda route: route.abort()
        )
        page.goto(f"{url}login?next=/api")
        page.fill("#password_input", server["token"])
        page.click("#login_submit")

        def visit(path):
            page.goto(f"{url}{path}")
            return page

        yield visit


def press(page, button, student=""):
    """The text of the dialogue that answers."""
    page.locator("tr", has_text=student).locator(f"td.{button} a").click()
    return page.locator(".modal-content").inner_text()


def test_an_assignment_from_generate_to_the_report(assignment, visit, tmp_path):
    root, assignments = assignment.course.root, "formgrader/manage_assignments"
    submissions = "formgrader/manage_submissions/quiz"
    quiz.accept_median(root)
    assignment = quiz.find(root)
    assert "Success" in press(visit(assignments), "assign")
    assert "median" in (assignment.release / "rules.json").read_text()
    assert "Success" in press(visit(assignments), "release")

    work = quiz.work(root, "right", "") | {"submission_secret.txt": b"secret"}
    into_exchange(assignment, "synthetic-late", "2020-03-01 12:00", work)
    assert "Success" in press(visit(assignments), "collect")
    write_tree(assignment.submitted("synthetic-script"), {"quiz.py": quiz.CODE["right"].encode()})
    write_tree(assignment.submitted("synthetic-broken"), {"quiz.ipynb": b"{"})
    for student in ("late", "script", "broken"):
        assert "Success" in press(visit(submissions), "autograde", f"synthetic-{student}")

    set_deadline(assignment, "2020-03-05 12:00", "UTC", percent_per_day=50)
    set_hand_in_time(assignment, "synthetic-late", "2020-03-06 09:00")
    write_tree(assignment.submitted("synthetic-mate"), work)
    teams = "student,team\nsynthetic-late,Team A\nsynthetic-mate,Team A\n"
    set_teams(assignment, write_text(tmp_path / "teams.csv", teams))
    page = visit(submissions)
    expect(page.locator("td.score")).to_have_text(["0 / 5", "3 / 5", "1.5 / 5"], timeout=WAIT)
    table = page.inner_text("tbody")
    assert "Team A, synthetic-late, synthetic-mate" in table
    assert "None" not in page.locator("td.student-name").all_inner_texts()[0]
    assert "needs autograding" not in table
    expect(visit("formgrader/gradebook").locator("td.score")).to_have_text("2.25 / 5", timeout=WAIT)
    mate = visit("formgrader/manage_students").locator("tr", has_text="synthetic-mate")
    expect(mate.locator("td.score")).to_have_text("1.5 / 5", timeout=WAIT)

    refusal = press(visit(assignments), "release-feedback")
    assert "No page was sent" in refusal and "Success" not in refusal
    assert "Success" in press(visit(assignments), "generate-feedback")
    assert "No page was sent" in press(visit(submissions), "release-feedback", "synthetic-script")
    quiz.mark(root, "synthetic-script", "written-why", 1)
    refusal = press(visit(assignments), "release-feedback")
    assert (
        "synthetic-script were older than their grades" in refusal and "Traceback (" not in refusal
    )
    assert "Success" in press(visit(assignments), "release-feedback")

    write_report(assignment)
    page = visit("lab/tree/reports/quiz.html")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    expect(report.locator("noscript p")).to_contain_text("Trust HTML", timeout=WAIT)
    page.get_by_text("Trust HTML").click()
    report.locator("#search").fill("mate")
    report.locator("#roll a").click()
    expect(report.locator(".score")).to_have_text("1.5 / 5", timeout=WAIT)

    quiz.set_test_points(root, 7)
    refusal = press(visit(assignments), "generate-feedback")
    assert "No page was written" in refusal and "Success" not in refusal


class TestAnAdoptedCourse:
    @pytest.fixture
    def assignment(self, tmp_path):
        root, exchange = tmp_path / "course", tmp_path / "exchange"
        exchange.mkdir()
        ordinary.stock_course(root, f"c.Exchange.root = {str(exchange)!r}\n")
        for name, points in (("one", 1), ("two", 2)):
            cells = ordinary.answer("q", "x = 7"), ordinary.check("t", points, "assert x == 7")
            ordinary.write(root / f"source/lab/{name}.ipynb", ordinary.notebook(*cells))
        return adopt_course(root).assignment("lab")

    def test_the_buttons_grade_confined(self, assignment, visit, tmp_path):
        assignments, target = "formgrader/manage_assignments", tmp_path / "written"
        assert "Success" in press(visit(assignments), "assign")
        assert "Success" in press(visit(assignments), "release")
        sent = tmp_path / "exchange/course/inbound/synthetic+lab+2030-01-02 00:00:00.000000 UTC+x"
        for name in ("one", "two"):
            handout = json.loads((assignment.release / f"{name}.ipynb").read_bytes())
            work = ordinary.answered(handout, q=f"x = 7\nopen({str(target)!r}, 'w')")
            ordinary.write(sent / f"{name}.ipynb", work)
        assert "Success" in press(visit(assignments), "collect")
        assert "Success" in press(visit("formgrader/manage_submissions/lab"), "autograde", "synth")
        assert not target.exists()
        for page, score in (("manage_submissions/lab", "3 / 3"), ("gradebook/lab/two", "2 / 2")):
            scores = visit(f"formgrader/{page}").locator("td.score")
            expect(scores).to_have_text(score, timeout=WAIT)
        assert "Success" in press(visit(assignments), "generate-feedback")
