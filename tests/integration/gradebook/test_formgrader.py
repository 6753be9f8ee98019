"""The formgrader, on a real Jupyter server in a real browser."""

import pytest
from playwright.sync_api import expect

from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course

from support import notebooks
from support.jupyter import jupyter_server

ANSWER = "x < y <script>window.hacked = 1</script> $<img src=x onerror='window.hacked = 1'>$"
FORMULA = "\n\n| a |\n|---|\n| $\\frac{1}{2}$ |"


@pytest.fixture
def formgrader(course, tmp_path):
    with jupyter_server(course, tmp_path) as server:
        yield server


@pytest.mark.slow
def test_the_button_grades_and_written_answers_can_be_marked(run, course, formgrader, browser):
    notebook = notebooks.wrong()
    key = notebooks.written_ids(notebook)[0]
    notebooks.cell(notebook, key)["source"] = ANSWER + FORMULA
    trap = {"text/html": "<script>window.hacked = 1</script>"}
    notebooks.cell(notebook, "sgd")["outputs"] = [{"output_type": "display_data", "data": trap}]
    run.submit("synthetic-1", notebook)
    url, page = formgrader["url"], browser.new_page()
    page.set_default_timeout(30_000)
    page.route(
        "**/*",
        lambda route: route.continue_() if route.request.url.startswith(url) else route.abort(),
    )

    page.goto(f"{url}login")
    page.fill("#password_input", formgrader["token"])
    page.click("#login_submit")
    page.goto(f"{url}formgrader/manage_submissions/neurons")
    page.click("td.autograde a")
    expect(page.locator("td.score")).to_contain_text("29.5 / 40", timeout=30_000)

    with open_gradebook(Course(course)) as gradebook:
        submission = gradebook.find_submission_notebook("neurons", "neurons", "synthetic-1").id
    page.goto(f"{url}formgrader/submissions/{submission}/")
    expect(page.locator("p", has_text=ANSWER.partition("$")[0])).to_be_visible()
    expect(page.locator("td math mfrac")).to_be_visible()
    expect(page.locator("#perceptron-check")).to_have_attribute("placeholder", "9.5")
    for field, text, kind in ((key, "1.5", "grade"), (f"{key}-comment", "Nearly.", "comment")):
        with page.expect_response(
            lambda r, kind=kind: f"/api/{kind}/" in r.url and r.request.method == "PUT"
        ):
            page.fill(f"#{field}", text)
            page.locator(f"#{field}").blur()
    assert page.evaluate("window.hacked") is None
    page.close()

    with open_gradebook(Course(course)) as gradebook:
        assert gradebook.find_submission("neurons", "synthetic-1").score == 31
        assert gradebook.find_comment(key, "neurons", "neurons", "synthetic-1").comment == "Nearly."
    assert "Ran 0 new" in run("grade", "neurons").stdout
