"""One worker grades submissions to `shapes`: scores, damage, holds and what students are told."""

import json

import msgspec
import nbformat
import pytest

from autograder.intake.upload import Upload
from autograder.layout import LAST_BUILT
from autograder.replies import Detail
from autograder.settings import AssignmentSettings, Limits
from autograder.workers.pool import Pool
from autograder.workers.snapshot import Snapshot

from support.ordinary import cell

RIGHT_AREA = "def area(r):\n    return math.pi * r**2"
WRONG_AREA = "def area(r):\n    return math.pi * r"


def pool_for(assignment, **settings):
    snapshot = Snapshot.of(assignment)
    snapshot.settings = msgspec.structs.replace(snapshot.settings, **settings)
    return Pool(snapshot, 1)


def upload(notebook, name="lab.ipynb", **others):
    content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
    return Upload({name: content} | others)


@pytest.fixture(scope="module")
def pool(shapes):
    with pool_for(shapes, limits=Limits(cpu_seconds=1, memory_mb=256)) as made:
        yield made


@pytest.fixture
def grade(pool):
    return lambda *files, **others: pool.grade(upload(*files, **others)).result


def scores(result):
    return [test.score for test in result.exercises.values()]


def without(notebook, *ids):
    kept = (
        c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("grade_id") not in ids
    )
    return notebook | {"cells": list(kept)}


def test_right_work_and_an_untouched_handout(grade, work, shapes):
    right, blank = grade(work()), grade(shapes.handout_bytes())
    assert (right.status, right.score, right.max_score, right.notes) == ("graded", 3, 3, [])
    assert [test.mistakes for test in blank.exercises.values()] == [["not-attempted"]] * 2
    assert blank.answers["sanity-check-answer"] == blank.answers["plot"] == ""


@pytest.mark.parametrize(
    ("value", "points"),
    [("0.25", 0.25), ("0", 0), ("__import__('numpy').float64(0.5)", 0.5), ("None", 1)],
)
def test_a_number_at_the_end_is_partial_credit(grade, work, value, points):
    assert scores(grade(work(half=f"def half(x):\n    return {value}"))) == [2, points]


@pytest.mark.parametrize("value", ["-1", "5", "float('nan')"])
def test_a_number_that_is_no_score_is_held(grade, work, value):
    result = grade(work(half=f"def half(x):\n    return {value}"))
    assert (result.status, result.score, scores(result)) == ("held", None, [2, 0])


def test_a_warning_fails_a_test_as_in_nbgrader(grade, work):
    result = grade(work(half="def half(x):\n    __import__('warnings').warn('odd')\n    return 1"))
    assert scores(result) == [2, 0]
    assert "UserWarning: odd" in result.exercises["halves"].faults[0].message


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().showtraceback = lambda *a, **k: None",
        "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
        "def area(r):\n    raise SystemExit(0)",
        "def area(r):\n    __import__('os')._exit(0)",
    ],
)
def test_a_test_that_was_not_seen_to_pass_earns_nothing(grade, work, trick):
    assert scores(grade(work(area=f"{WRONG_AREA}\n{trick}"))) == [0, 1]


def test_the_solutions_cannot_be_read(grade, work, shapes):
    result = grade(work(area=f"open({str(shapes.source / 'lab.ipynb')!r}).read()\n{RIGHT_AREA}"))
    assert scores(result) == [0, 1]
    assert "a file outside its folder" in result.exercises["areas"].hold.reason


def test_edited_and_deleted_instructor_cells_are_put_back(grade, work):
    assert scores(grade(work(area=WRONG_AREA, areas="pass"))) == [0, 1]
    assert scores(grade(without(work(), "load", "areas", "halves"))) == [2, 1]
    imports = work(load="from operator import truediv", half="half = lambda x: truediv(x, 2)")
    assert scores(grade(imports)) == [2, 1]


def test_a_notebook_without_metadata_is_read_by_content(grade, work):
    notebook = work(**{"sanity-check": "It is round."})
    for each in notebook["cells"]:
        each["metadata"] = {}
    result = grade(notebook, "Untitled (1).ipynb")
    assert (result.score, result.answers["plot"]) == (3, "")
    assert result.answers["sanity-check-answer"]


@pytest.mark.parametrize("is_copy", [True, False])
def test_a_stub_below_the_answer_does_not_undo_it(grade, work, shapes, is_copy):
    notebook, stub = work(), json.loads(shapes.handout_bytes())["cells"][1]
    notebook["cells"][1:2] = [stub | {"source": RIGHT_AREA} if is_copy else cell(RIGHT_AREA), stub]
    assert scores(grade(notebook)) == [2, 1]


def test_an_answer_in_another_cell_waits_for_a_marker(grade, work):
    notebook = work()
    notebook["cells"].insert(0, cell("Because it is round.", "markdown"))
    assert "sanity-check-answer" not in grade(notebook).answers


def test_the_file_with_work_is_graded_and_a_broken_one_is_no_zero(grade, work, shapes):
    blank, right = shapes.handout_bytes(), json.dumps(work()).encode()
    assert grade(blank, **{"lab-Copy1.ipynb": right}).score == 3
    assert grade(b"\xef\xbb\xbf" + right, "folder/LAB.ipynb").score == 3
    for result in (grade(right[:-40]), grade(blank, **{"mine.ipynb": right[:-40]})):
        assert (result.status, result.score) == ("unreadable", None)
        assert "cut short" in result.notes[0]


def test_the_instructors_data_counts_and_own_modules_are_there(grade, work):
    notebook = work(half="from mine import one\nhalf = lambda x: one * (count == '3')")
    assert grade(notebook, **{"data/n.txt": b"4", "mine.py": b"one = 1"}).score == 3


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import subprocess\nsubprocess.run(['true'])", "another process"),
        ("!touch made", "another process"),
        ("import socket\nsocket.socket()", "the network"),
        ("import absent_package", "`absent_package`"),
        ("bytearray(2**29)", "out of memory"),
    ],
)
def test_what_the_sandbox_lacks_holds_only_points_that_are_lost(grade, work, code, cause):
    result = grade(work(area=f"{WRONG_AREA}\n{code}"))
    assert (result.status, result.exercises["halves"].hold) == ("held", None)
    assert cause in result.exercises["areas"].hold.reason
    assert grade(work(area=f"{RIGHT_AREA}\n{code}")).score == 3


@pytest.mark.parametrize(
    "code",
    [
        "%load_ext autoreload\n%autoreload 2",
        "import sqlite3\nsqlite3.connect('a b.db').execute('create table t(a)')",
        pytest.param(
            "from sklearn.cluster import KMeans\nKMeans(2).fit([[0], [1], [5]])",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_common_libraries_work(grade, work, code):
    assert grade(work(area=f"{code}\n{RIGHT_AREA}")).score == 3


def test_installing_and_listing_hold_nothing(grade, work):
    assert grade(work(area=f"!pip install numpy\n%pip install x\n!ls -l\n{WRONG_AREA}")).score == 1


@pytest.mark.slow
def test_an_endless_loop_fails_and_slow_work_is_held(grade, work):
    endless = grade(work(area="def area(r):\n    while r > 0:\n        r += 0"))
    assert (endless.status, scores(endless)) == ("graded", [0, 1])
    slow = grade(work(area="def area(r):\n    for _ in range(10**11):\n        pass"))
    assert (slow.status, scores(slow)) == ("held", [0, 1])


def test_hidden_tests_and_their_values_are_not_told(grade, work):
    result = grade(work(area="def area(r):\n    return {1: math.pi}[r]"))
    (fault,) = result.exercises["areas"].faults
    assert (fault.message, fault.where) == ("A hidden test raises `KeyError`.", "cell 2, line 2")
    assert b"7919" not in msgspec.json.encode(result)
    (fault,) = grade(work(area="def area(r):\n    return 3")).exercises["areas"].faults
    assert fault.message == "The test `assert area(1) == math.pi` fails."


def test_a_repair_points_at_the_line(pool, work):
    notebook = work(area="def area(r):\n    square = r**3\n    return math.pi * square")
    result = pool.grade(upload(notebook), detail=Detail.LINES).result
    (slip,) = result.exercises["areas"].faults[0].slips
    assert (slip.cell, slip.line, result.score) == (2, 2, 1)
    assert slip.advice and "r**2" in slip.change.replace(" ", "")


@pytest.mark.slow
def test_markers_see_outputs_and_plots_but_no_markup(pool, work):
    code = "import matplotlib.pyplot as plt, IPython.display as d\nprint('drawn')\n"
    code += "display(d.HTML('<script>1</script>'))\nplt.plot([1, 2]);"
    notebook = work(plot=code, **{"sanity-check": "<img src=x onerror=1>"})
    marked = nbformat.reads(pool.grade(upload(notebook), notebook=True).notebook.decode(), 4)
    nbformat.validate(marked)
    printed, markup, plot = marked.cells[-1].outputs
    assert (printed.text, [*markup.data], [*plot.data]) == (
        "drawn\n",
        ["text/plain"],
        ["image/png"],
    )
    assert "&lt;img" in marked.cells[-3].source and "<img" not in marked.cells[-3].source


@pytest.mark.slow
def test_the_instructor_can_allow_a_subprocess(shapes, work):
    code = "import subprocess\nsubprocess.run(['true'])\n"
    with pool_for(shapes, run_unconfined=True) as pool:
        result = pool.grade(
            upload(work(area=code + RIGHT_AREA, half="half = lambda x: 0.5"))
        ).result
        assert (result.status, scores(result)) == ("graded", [2, 0.5])


@pytest.mark.slow
def test_hidden_tests_can_be_shown_and_one_that_the_solution_fails_is_held(shapes, work):
    snapshot, needs = Snapshot.of(shapes), "float(__import__('os').environ['DIVISOR'])"
    name = f"{LAST_BUILT}/lab.ipynb"
    snapshot.files[name] = snapshot.files[name].replace(b"x / 2", f"x / {needs}".encode())
    snapshot.settings = AssignmentSettings(show_hidden_tests=True)
    with Pool(snapshot, 1) as pool:
        result = pool.grade(
            upload(work(area=WRONG_AREA, half=f"half = lambda x: x / {needs}"))
        ).result
    assert "area(7919)" in result.exercises["areas"].faults[0].message
    assert "DIVISOR" in result.exercises["halves"].hold.remedy


@pytest.mark.slow
def test_another_language_is_held(shapes, work):
    snapshot = Snapshot.of(shapes)
    name = "release/shapes/lab.ipynb"
    snapshot.files[name] = snapshot.files[name].replace(b'"language": "python"', b'"language": "R"')
    with Pool(snapshot, 1) as pool:
        result = pool.grade(upload(work())).result
    assert result.status == "held" and "run_unconfined" in result.notes[0]
