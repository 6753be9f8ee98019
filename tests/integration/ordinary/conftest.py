import json
import shutil

import pytest

from autograder.authoring.adopt_course import adopt_course
from autograder.authoring.build_ordinary import build_ordinary

from support import ordinary
from support.commands import Commands
from support.ordinary import answer, by_hand, cell, check, given

SOURCE = ordinary.notebook(
    given("load", "import math\ncount = open('data/n.txt').read()"),
    answer(
        "area",
        "def area(r):\n    ### BEGIN SOLUTION\n    return math.pi * r**2\n    ### END SOLUTION",
    ),
    cell("area(1)"),
    check(
        "areas", 2, "# Areas\nassert area(1) == math.pi", "assert area(7919) == math.pi * 7919**2"
    ),
    answer("half", "def half(x):\n    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION"),
    check("halves", 1, "half(2)"),
    cell("Why?", "markdown"),
    by_hand("sanity-check", 1, "Because."),
    cell("Draw it.", "markdown"),
    by_hand("plot", 1, "pass", "code"),
)


@pytest.fixture(scope="package")
def shapes(tmp_path_factory):
    """A built assignment of one notebook. Never change it: `shapes_run` has a copy."""
    root = tmp_path_factory.mktemp("ordinary") / "course"
    ordinary.stock_course(root, f"c.Exchange.root = {str(root.parent / 'exchange')!r}\n")
    ordinary.write(root / "source/shapes/lab.ipynb", SOURCE)
    ordinary.write(root / "source/shapes/data/n.txt", b"3")
    assignment = adopt_course(root).assignment("shapes")
    build_ordinary(assignment, check_only=False)
    return assignment


@pytest.fixture
def shapes_run(shapes, tmp_path):
    return Commands(shutil.copytree(shapes.course.root, tmp_path / "course"))


@pytest.fixture(scope="package")
def work(shapes):
    """`work(area=...)` is a right notebook, but for the cells that are given."""
    right = {"area": "def area(r):\n    return math.pi * r * r if r < 9 else math.pi * r**2"}
    right["half"] = "def half(x):\n    return x / 2"
    handout = json.loads(shapes.handout_bytes())
    return lambda **sources: ordinary.answered(handout, **right | sources)
