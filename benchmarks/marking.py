"""Times the marking page in Chromium: python -m benchmarks.marking 300 3000

One `neurons` notebook is graded, and copied for the class with other written answers.
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from autograder.authoring.init_course import create_course
from autograder.course.basis import Basis
from autograder.course.grade_class import grade_class
from autograder.files import write_tree
from autograder.gradebook.book import open_book
from autograder.gradebook.write_scores import GradedWork, Recorder
from autograder.marking.guide import read_guides
from autograder.rendering.shown_text import rendered
from autograder.workers.start import Options

from support import notebooks
from support.marking import marking_server

ANSWERS = 100
# From the press of Enter to the first frame after the next answer is in the page.
WATCH = """() => {
  window.waits = [];
  let pressed = null;
  addEventListener("keydown", (key) => key.key === "Enter" && (pressed = key.timeStamp), true);
  const answer = document.getElementById("answer");
  new MutationObserver(() => {
    if (pressed === null || !answer.children.length) return;
    const since = pressed;
    pressed = null;
    requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
  }).observe(answer, { childList: true });
}"""


def make_class(folder, size):
    assignment, rng = create_course(folder).assignment("neurons"), random.Random(0)
    sent = {"neurons.ipynb": notebooks.as_bytes(notebooks.answered())}
    write_tree(assignment.submitted("synthetic-0"), sent)
    result = grade_class(assignment, Options(jobs=1)).results["synthetic-0"]
    graded = json.loads((assignment.autograded("synthetic-0") / "neurons.ipynb").read_bytes())
    words = {name: guide.model.split() for name, guide in read_guides(assignment).items()}
    students = [f"synthetic-{number}" for number in range(1, size)]
    for student in students:
        for name, known in words.items():
            plain = [word for word in known if word.isalpha()]
            text = " ".join(rng.choices(plain, k=50)) + r" $\mathbf{w}^\top x + b \ge 0$"
            notebooks.cell(graded, name)["source"] = rendered(text)
        write_tree(assignment.submitted(student), sent)
        write_tree(assignment.autograded(student), {"neurons.ipynb": notebooks.as_bytes(graded)})
    fingerprint = Basis.of(assignment).fingerprint(result.upload)
    with open_book(assignment) as book:
        Recorder(book).record([GradedWork(s, fingerprint, None, result) for s in students])


def seconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return f"{time.perf_counter() - started:.2f} s"


def measure(page, link):
    def wait_for(selector):
        page.wait_for_selector(selector, timeout=300_000)

    print("  first answer:", seconds(lambda: (page.goto(link), wait_for("#answer math"))))
    page.evaluate(WATCH)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    for done in range(ANSWERS):
        page.keyboard.press("2")
        page.keyboard.press("Enter")
        page.wait_for_function("done => waits.length > done", arg=done)
        page.wait_for_timeout(100)
    waits = sorted(page.evaluate("waits"))
    middle, high = statistics.median(waits), waits[int(0.95 * len(waits))]
    print(f"  next answer: median {middle:.0f} ms, 95% {high:.0f} ms, slowest {waits[-1]:.0f} ms")
    metrics = {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}
    print(f"  the page's CPU time for each: {1000 * metrics['TaskDuration'] / ANSWERS:.0f} ms")
    wait_for("#saving.good")
    page.locator("#rubric .edit").nth(1).click()
    page.fill("#item-points", "0.75")
    page.press("#item-points", "Enter")
    print(f"  new points for {ANSWERS} answers:", seconds(wait_for, "#add-item"))
    page.click("#tabs button:nth-child(2)")
    print("  another question:", seconds(wait_for, "#marking"))


def main(sizes):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            make_class(Path(folder), size)
            print(f"{size} students")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            with marking_server(folder, "neurons") as link:
                measure(browser.new_page(viewport={"width": 1400, "height": 820}), link)


if __name__ == "__main__":
    main(map(int, sys.argv[1:] or (300, 3000)))
