"""An ordinary assignment, marked on the page in a real browser."""

import pytest
from playwright.sync_api import expect

from support import ordinary
from support.marking import marking_server

PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
NEEDS_A_PACKAGE = "def half(x):\n    import absent_package\n    return x / 2"


@pytest.mark.slow
def test_answers_plots_and_a_held_test_are_marked(shapes_run, work, browser):
    answers = {"sanity-check": "It is $r^2$.", "plot": PLOT, "half": NEEDS_A_PACKAGE}
    ordinary.write(shapes_run.course / "submitted/a/shapes/lab.ipynb", work(**answers))
    shapes_run("grade", "shapes")
    with marking_server(shapes_run.course, "shapes") as link, browser.new_context() as context:
        page = context.new_page()
        page.goto(link)

        def enter(*keys):
            for key in keys:
                page.keyboard.press(key)
            expect(page.locator("#saving")).to_have_text("All saved", timeout=30_000)

        expect(page.locator("#answer math")).to_be_visible(timeout=30_000)
        enter("s", "1", "Enter")
        page.click("#tabs button:has-text('plot')")
        expect(page.locator("#answer img")).to_be_visible(timeout=30_000)
        enter("s", "1", "Enter")
        page.click("#tabs button:has-text('Decisions')")
        expect(page.locator("#evidence")).to_contain_text("import absent_package", timeout=30_000)
        page.fill("#cells input", "0.5")
        page.click("#give button")
        expect(page.locator("#evidence")).to_contain_text("Nothing waits", timeout=30_000)
    shapes_run("export", "shapes")
    row = shapes_run.exported()["a"]
    assert (row["status"], row["score"]) == ("final", "4.5")
