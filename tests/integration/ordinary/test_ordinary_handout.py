"""An ordinary assignment as one notebook, with its data."""

import json
import subprocess
import sys

from autograder.course.handout.one_notebook import write_notebooks
from autograder.intake.ordinary.submission import read_submission
from autograder.intake.ordinary.template import read_templates
from autograder.intake.upload import Upload
from autograder.layout import Course


def test_it_brings_its_data_and_keeps_the_students_own(shapes, shapes_run, tmp_path):
    (path,), _ = write_notebooks(Course(shapes_run.course).assignment("shapes"))
    assert path.name == "shapes.ipynb"
    loader, load, *_ = ("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    command = [sys.executable, "-I", "-S", "-c", f"{loader}\n{load}\nprint(count)"]
    assert subprocess.check_output(command, cwd=tmp_path) == b"3\n"
    (tmp_path / "data/n.txt").write_text("4")
    warning, count = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert "Kept your data/n.txt" in warning and count == "4"

    upload = Upload({path.name: path.read_bytes()})
    (restored,) = read_submission(upload, read_templates(shapes), set()).notebooks.values()
    assert all(entry.slot and not entry.is_work for entry in restored.entries)
