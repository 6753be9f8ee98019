"""A variation that no longer fits its solution stops the commands."""

import re

import pytest

from support import notebooks


def edit(course, file, old, new):
    path = course / "solutions/neurons" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.slow
def test_build_and_grade_stop(run, course):
    run.submit("synthetic-01", notebooks.answered())
    edit(course, "adaline.py", "append(loss)", "append(float(loss))")
    for command in ("build", "grade"):
        done = run(command, "neurons", status=1)
        assert re.search(r"'half-loss'\s+in\s+adaline.py", done.stdout + done.stderr)
