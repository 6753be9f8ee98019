"""`autograder mark`, run as a command and used in a real browser."""

import http.client
import re
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from autograder.course.finality import read_grades
from autograder.course.grade_class import grade_class
from autograder.gradebook.lock import course_lock
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course
from autograder.reports.feedback_page import write_feedback
from autograder.workers.start import Options

from support import quiz
from support.commands import Commands
from support.marking import EQUAL, in_gradebook, marking_server

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Opens a link in a browser of its own, which must raise no error and ask no other host."""
    contexts, faults = [], []

    def open_page(link):
        contexts.append(browser.new_context())
        page, own = contexts[-1].new_page(), ("http://127.0.0.1", "file:", "data:", "blob:")
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shows(page, text):
    expect(page.locator("#answer")).to_be_visible()
    expect(page.locator("#answer")).to_contain_text(text)


def saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def add_item(page, sentence, points):
    press(page, "n", *sentence, "Tab", *points, "Enter")
    expect(page.locator("#item-form")).to_be_hidden()


def go_to(page, student):
    page.check("#names")
    page.fill("#find", student)
    page.press("#find", "Enter")
    expect(page.locator("#who")).to_have_text(student)
    expect(page.locator("#comment")).to_be_enabled()


def scores(root):
    return {student: score for student, (score, _) in in_gradebook(root).items()}


def is_rendered(answer):
    assert answer.locator("math mfrac").bounding_box()["height"] > 15
    assert answer.locator("strong").inner_text() == "centred"
    assert answer.locator("td math").count() == 1
    sources = answer.locator("img").evaluate_all("all => all.map(each => each.src.slice(11, 14))")
    assert sources == ["gif", "png", "jpe"]
    assert re.search(r"<script>.*cannot be shown.*The end\.", answer.inner_text(), re.S)
    assert answer.page.evaluate("window.hacked") is None


def test_a_class_is_marked_with_the_keyboard(root, visit):
    with marking_server(root) as link:
        page = visit(link)
        shows(page, EQUAL)
        expect(page.locator(".reference").first).to_contain_text(re.compile("Why.*0.*kind", re.S))
        expect(page.locator("#equal")).to_contain_text("3 equal answers")
        assert "equal-1" not in page.content()
        press(page, "2", "Enter")
        shows(page, "I think")
        press(page, "a")
        expect(page.locator("#progress")).to_have_text("5 marked, 2 to go")
        press(page, "u")
        shows(page, "I think")
        expect(page.locator("#score")).to_have_value("")
        press(page, "3", "c")
        page.keyboard.type("Why 1 $x^2$?")
        expect(page.locator("#preview math")).to_be_visible()
        press(page, "Escape", "ArrowLeft")
        shows(page, EQUAL)

        go_to(page, "equal-3")
        press(page, "e", "2", "1")
        go_to(page, "rich")
        is_rendered(page.locator("#answer"))
        press(page, "s", "7", "Enter")
        expect(page.locator("#toast")).to_contain_text("from 0 to 2")
        press(page, "0", ",", "5", "Enter")
        shows(page, "No idea")
        add_item(page, "Nothing <b of> use.", "0")
        press(page, "4", "Enter")
        shows(page, "Nothing is left to mark")

        page.locator("#rubric .edit").nth(1).click()
        page.fill("#item-points", "1.25")
        page.press("#item-points", "Enter")
        expect(page.locator("#item-form")).to_be_hidden()
        page.locator("#rubric .uses", has_text="2×").click()
        expect(page.locator("#place")).to_have_text("1 of 2")
        expect(page.locator("#score")).to_have_value("1.25")

        page.click("#tabs button:has-text('Decisions')")
        expect(page.locator("#evidence .code")).to_contain_text("from absent_package import mean")
        page.fill("#cells input", "2.5")
        page.fill("#reason", "Use **NumPy**.")
        page.click("#give button")
        expect(page.locator("#evidence")).to_have_text("Nothing waits for a decision.")
        saved(page)
    assert in_gradebook(root) == {
        "equal-1": (1.25, "- Half of it. (+1.25)"),
        "equal-2": (1.25, "- Half of it. (+1.25)"),
        "equal-3": (2, "- Complete. (+2)"),
        "near": (1.5, "- Vague. (−0.5)\n\nWhy 1 $x^2$?"),
        "rich": (0.5, None),
        "held": (0, "- Nothing <b of> use."),
        "blank": (0, None),
    }
    assert {grade.status for grade in read_grades(quiz.find(root))} == {"final"}


def test_two_markers_and_a_resubmission_never_overwrite_unseen(root, visit):
    with marking_server(root) as link:
        first, second = visit(link), visit(link)
        first.fill("#marker", "First marker")
        first.press("#marker", "Enter")
        for page, key in ((second, "Shift"), (first, "1")):
            shows(page, EQUAL)
            press(page, key)
        saved(first)
        press(second, "2")
        expect(second.locator("#problems")).to_contain_text("3 answers. First marker gave 2")
        assert scores(root)["equal-1"] == 2
        second.click("text=Use mine")
        saved(second)
        assert scores(root)["equal-1"] == 1
        expect(first.locator("#notes")).to_contain_text("has just given this 1")

        press(second, "Enter")
        shows(second, "I think")
        quiz.submit(root, "near", "right", "Something new.")
        grade_class(quiz.find(root), Options(jobs=1))
        press(second, "1")
        expect(second.locator("#problems")).to_contain_text("changed after you read it")
        shows(second, "Something new.")
        assert scores(root)["near"] is None
        second.click("text=Use mine")
        saved(second)
        assert scores(root)["near"] == 2

        sizes = []
        for part in ("1/2", "2/2"):
            first.select_option("#share", part)
            expect(first.locator("#marking")).to_be_visible()
            expect(first.locator("#answer")).not_to_be_empty()  # It is empty while fetching.
            sizes.append(int(first.inner_text("#place").rpartition(" ")[2] or 0))
        assert sum(sizes) == 7


def test_a_failed_save_is_shown_and_outlives_the_server_and_the_tab(root, visit):
    with marking_server(root) as link:
        page = visit(link)
        shows(page, EQUAL)
        with course_lock(Course(root)):
            press(page, "1")
            expect(page.locator("#failure")).to_contain_text("Another command is changing")
        saved(page)
        press(page, "Enter")
        shows(page, "I think")
    press(page, "2", "c")
    page.keyboard.type("Kept.")
    expect(page.locator("#failure")).to_contain_text("does not answer")
    assert scores(root)["near"] is None
    with marking_server(root, port=urlsplit(link).port) as link:
        page.goto(link)
        expect(page.locator("#marking")).to_be_visible()
        saved(page)
    assert in_gradebook(root)["near"] == (1, "- Half of it. (+1)\n\nKept.")
    assert scores(root)["equal-1"] == 2


def test_the_server_wants_its_token_and_its_own_origin_and_listens_on_loopback(root):
    with marking_server(root) as link:
        address = urlsplit(link)
        right = {"X-Token": address.query[6:], "Origin": f"http://{address.netloc}"}

        def status(method="POST", body='{"call": "Names"}', **changes):
            connection = http.client.HTTPConnection(address.netloc)
            headers = {name: value for name, value in (right | changes).items() if value}
            connection.request(method, "/", body if method == "POST" else None, headers)
            with connection.getresponse() as response:
                connection.close()
                return response.status

        assert (status(), status("GET"), status(body='{"call": 1}')) == (200, 200, 400)
        assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200  # A tunnel.
        for method in ("GET", "POST"):
            assert {status(method, **{"X-Token": token}) for token in ("", "wrong")} == {403}
            assert status(method, Origin="http://127.0.0.1:1") == 403
            assert status(method, Host="example.invalid", Origin="http://example.invalid") == 403
        assert status(Origin="") == 403
        [server] = (p for p in psutil.Process().children() if "mark" in p.cmdline())
        listening = [each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"]
        assert listening == ["127.0.0.1"]


def test_marking_offline_and_importing(root, visit, tmp_path):
    run, path, returned = Commands(root), tmp_path / "quiz.html", tmp_path / "marks.json"
    assert "7 answer(s)" in run("mark", "quiz", "--offline", path).stdout
    assert not re.search(f"equal-1|{root}", path.read_text())
    page = visit(path.as_uri())
    shows(page, EQUAL)
    add_item(page, "Terse.", "1.5")
    press(page, "4", "Enter")
    shows(page, "I think")
    press(page, "1")
    page.reload()
    expect(page.locator("#progress")).to_have_text("5 marked, 2 to go")
    page.fill("#marker", "An assistant")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(returned)

    quiz.mark(root, "equal-1", "written-why", 0.5)
    quiz.submit(root, "near", "right", "Something new.")
    grade_class(quiz.find(root), Options(jobs=1))
    done = run("mark", "quiz", "--import", returned, status=1)
    assert "Imported 2 mark(s) by An assistant" in done.stdout
    assert "equal-1: the gradebook has 0.5, and the file has 1.5" in done.stderr
    assert "near: the answer, or the question's points, changed" in done.stderr
    assert in_gradebook(root)["equal-2"] == (1.5, "- Terse. (+1.5)")
    assert scores(root)["equal-1"] == 0.5
    returned.write_text(returned.read_text().replace('"points":1.5', '"points":1.75'))
    run("mark", "quiz", "--import", returned, "--overwrite", status=1)
    assert [scores(root)[each] for each in ("equal-1", "equal-2", "near")] == [1.75, 1.75, None]


def test_the_feedback_page_renders_answers_and_comments_and_names_marks_by_hand(root, visit):
    quiz.submit(root, "overridden", "median")
    (root / "submitted/near/quiz/quiz.ipynb").write_bytes(b"%PDF-1.7")
    grade_class(quiz.find(root), Options(jobs=1))
    quiz.mark(root, "overridden", "warmup-check", 3)
    quiz.mark(root, "rich", "written-why", 2, extra_credit=1)
    with open_gradebook(Course(root)) as book:
        for student in ("rich", "near"):
            book.find_comment("written-why", "quiz", "quiz", student).manual_comment = "See $x^2$"
        book.db.commit()
    pages, _ = write_feedback(quiz.find(root), Options(jobs=1), ["rich", "near", "overridden"])

    page = visit(pages["rich"].as_uri())
    is_rendered(page.locator(".answer"))
    assert page.locator(".comment msup").count() == 1
    assert "includes 1 point of extra credit" in page.inner_text("body")
    page.goto(pages["near"].as_uri())
    assert page.inner_text(".score") == "Not graded"
    assert page.locator(".comment msup").count() == 1
    page.goto(pages["overridden"].as_uri())
    assert "changed this score by hand" in page.inner_text("body")
    assert page.locator(".fault").count() == 1
    assert not re.search(r"This cost|−\d", page.inner_text(".summary") + page.inner_text(".fault"))
