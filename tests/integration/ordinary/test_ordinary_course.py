"""An nbgrader course, adopted and run through the commands, beside stock nbgrader."""

import json
import shutil
import sys

import pytest
from nbgrader.api import Grade, Gradebook

from autograder.authoring.adopt_course import add_bundled, adopt_course
from autograder.course.finality import read_grades
from autograder.errors import CourseError
from autograder.files import read_tree
from autograder.layout import Course
from autograder.similarity.class_work import compare_class

from support import ordinary
from support.gradescope import Container
from support.ordinary import GUIDE, TEST_FILES, answer, by_hand, check

_INSTALLED = {
    "submitted-unchanged": [
        "submitted-changed",
        "submitted-cheat-attempt-alternative",
    ],
    "autotest-hidden": ["autotest-hidden-changed-wrong"],
}


def gradebook(run):
    return Gradebook(f"sqlite:///{run.course / 'gradebook.db'}")


@pytest.mark.slow
def test_scores_equal_nbgraders_and_its_marks_are_kept(tmp_path):
    stock = ordinary.stock_course(
        tmp_path / "stock", "c.IncludeHeaderFooter.header = 'source/header.ipynb'\n"
    )
    root = stock.course
    shutil.copytree(GUIDE / "source", root / "source", ignore=shutil.ignore_patterns("*_autotest"))
    shutil.copytree(GUIDE / "submitted/bitdiddle", root / "submitted/a")
    assert ordinary.stock(root, "GenerateAssignment", "ps1")
    for name, variants in _INSTALLED.items():
        assert ordinary.add_installed_notebook(root, name, TEST_FILES / f"{name}.ipynb")
        for each in variants:
            content = (TEST_FILES / f"{each}.ipynb").read_bytes()
            ordinary.write(root / "submitted" / each / name / "p.ipynb", content)
    assert ordinary.stock(root, "Autograde", "*")
    with gradebook(stock) as book:
        for page in book.find_submission("ps1", "a").notebooks:
            for grade in (grade for grade in page.grades if grade.auto_score is None):
                grade.manual_score, grade.needs_manual_grade = 1, False
        book.db.commit()
        marked = book.find_submission("ps1", "a")
        total, handed_in = marked.score, marked.timestamp

    ours = ordinary.adopted_copy(stock, tmp_path / "ours")
    before, after = read_tree(root), read_tree(ours.course)
    assert after.pop("autograder.toml")
    assert after.pop("nbgrader_config.py").startswith(before.pop("nbgrader_config.py"))
    assert after == before
    with gradebook(ours) as book:
        for grade in book.db.query(Grade).filter_by(manual_score=None):
            grade.auto_score = -1
        book.db.commit()
    ours.nbgrader("autograde", "*")
    expected = ordinary.cell_scores(root)
    assert not ordinary.differences(expected, ordinary.cell_scores(ours.course))
    assert set(expected.values()) == {0, 0.5, 1, None}
    ours("export", "ps1")
    row = ours.exported()["a"]
    assert (row["status"], float(row["score"]), row["timestamp"]) == (
        "final",
        total,
        str(handed_in),
    )


@pytest.mark.slow
def test_the_cycle_with_own_folder_names_and_two_notebooks(tmp_path):
    config = "c.CourseDirectory.source_directory = 'masters'\n"
    config += f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    run = ordinary.stock_course(tmp_path / "course", config)
    (tmp_path / "exchange").mkdir()
    code = "open('n.txt', 'w').write('7')"
    first = ordinary.notebook(answer("q", code), check("t", 1, "assert open('n.txt').read();"))
    second = ordinary.notebook(
        check("t", 2, "# Reads", "assert open('n.txt').read() == '7'"), by_hand("q", 1, "So.")
    )
    for name, notebook in (("one", first), ("two", second)):
        ordinary.write(run.course / f"masters/lab/{name}.ipynb", notebook)
    run("init", ".")
    run("release", "lab")
    handout = tmp_path / "exchange/course/outbound/lab"
    for student, text in (("a", code), ("b", code.replace("7", "8"))):
        sent = tmp_path / f"exchange/course/inbound/{student}+lab+2030-01-02 00:00:00.000000 UTC+x"
        shutil.copytree(handout, sent)
        filled = ordinary.answered(json.loads((sent / "one.ipynb").read_bytes()), q=text)
        ordinary.write(sent / "one.ipynb", filled)
    run("collect", "lab")
    run("deadline", "lab", "2030-01-01 12:00 UTC", "--penalty", "25")
    assert {name: line["score"] for name, line in run.json("grade", "lab").items()} == {
        "a": 3,
        "b": 1,
    }
    run("export")
    assert [(row["status"], row["score"]) for row in run.exported().values()] == [
        ("final", "2.25"),
        ("final", "0.75"),
    ]
    run("feedback", "lab")
    page = (run.course / "feedback/b/lab/two.html").read_text()
    assert "A hidden test fails" in page and "== &#39;7" not in page
    run("report", "lab")
    assert "two/t" in (run.course / "reports/lab.html").read_text()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope(shapes_run, work, tmp_path):
    assert "3 autograder points" in shapes_run("gradescope", "shapes").stdout
    container = Container(tmp_path / "autograder", shapes_run)
    (container.root / "runtime").mkdir()
    (container.root / "runtime/venv").symlink_to(sys.prefix)
    wrong = json.dumps(work(area="def area(r):\n    return math.pi * r")).encode()
    results = container.grade(wrong, "lab.ipynb")
    assert [test["score"] for test in results["tests"]] == [0, 1]
    assert "7919" not in json.dumps(results)


def test_similar_lists_a_copied_answer(shapes, work, tmp_path):
    assignment = Course(shutil.copytree(shapes.course.root, tmp_path / "c")).assignment("shapes")
    copied = " ".join(f"word{number}" for number in range(30))
    for student, text in (("a", copied), ("b", f"Well, {copied}."), ("c", "It is round.")):
        ordinary.write(assignment.submitted(student) / "lab.ipynb", work(**{"sanity-check": text}))
    matches = compare_class(assignment, read_grades(assignment)).matches
    assert [match.students for match in matches] == [["a", "b"]]


def test_a_bundled_assignment_is_added_once(tmp_path):
    ordinary.stock_course(tmp_path, "c.CourseDirectory.source_directory = 'masters'\n")
    added = add_bundled(adopt_course(tmp_path), "practice")
    assert (tmp_path / "masters/practice/practice.ipynb").is_file()
    assert (added.is_ordinary, added.settings.limits.cpu_seconds) == (False, 12)
    with pytest.raises(CourseError, match="exists already"):
        add_bundled(added.course, "practice")
    shutil.rmtree(added.suite)
    assert added.course.assignment_names() == []


def test_what_the_kit_would_not_apply_stops_the_adoption(tmp_path):
    ordinary.stock_course(tmp_path, "c.AssignLatePenalties.plugin_class = 'late.Mine'\n")
    before = read_tree(tmp_path)
    with pytest.raises(CourseError, match="plugin_class"):
        adopt_course(tmp_path)
    assert read_tree(tmp_path) == before


def test_nbgraders_timeout_is_the_limit_unless_the_settings_give_one(tmp_path):
    ordinary.stock_course(tmp_path, "c.ExecutePreprocessor.timeout = 90\n")
    for name in "ab":
        ordinary.write(tmp_path / f"source/{name}/p.ipynb", ordinary.notebook())
    course = adopt_course(tmp_path)
    (tmp_path / "autograder.toml").write_text("[assignments.b.limits]\nmemory_mb = 99\n")
    limits = [each.settings.limits for each in course.assignments()]
    assert [(each.cpu_seconds, each.memory_mb) for each in limits] == [(90, 2048), (90, 99)]
