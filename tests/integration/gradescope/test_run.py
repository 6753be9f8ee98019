"""The zip of `quiz`, run with this environment's libraries in place of those of setup.sh."""

import json
import shutil
import sys

import pytest

from support import quiz
from support.commands import Commands
from support.gradescope import Container

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")


@pytest.fixture(scope="module")
def container(pristine_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    run = Commands(shutil.copytree(pristine_quiz, folder / "course"))
    run("gradescope", "quiz")
    made = Container(folder / "autograder", run)
    (made.root / "runtime").mkdir()
    (made.root / "runtime/venv").symlink_to(sys.prefix)
    return made


def graded(container, code, **options):
    ((name, content),) = quiz.work(container.instructor.course, code).items()
    return container.grade(content, name, **options)


def test_a_mistake_is_scored_and_named(container):
    results = graded(container, "median")
    assert (results["score"], results["extra_data"]) == (1, {"status": "graded"})
    assert "You subtract the median" in results["tests"][1]["output"]


def test_a_held_exercise_gives_no_score(container):
    results = graded(container, quiz.NEEDS_A_PACKAGE, status=1)
    assert results["extra_data"] == {"status": "held"}
    assert not {"score", "tests"} & results.keys()
    assert "It is not a zero" in results["output"]
    assert "`absent_package`" in container.log and "--with PACKAGE" in container.log
    assert "absent_package" not in json.dumps(results)
