"""What students get: a notebook that works alone, and a tidy folder through the exchange."""

import json
import os
import pwd
import random
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from autograder import requirements
from autograder.course.handout import one_notebook
from autograder.course.handout.tidy_folder import tidy_folder
from autograder.files import write_tree
from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.upload import Upload
from autograder.layout import Course

from support import ROOT, notebooks, quiz


@pytest.fixture
def neurons(course):
    return Course(course).assignment("neurons")


def alone(assignment, **sources):
    """The notebook in outbox/, with these answers."""
    (path,), _ = one_notebook.write_notebooks(assignment)
    nbformat.validate(nbformat.read(path, 4))
    notebook = json.loads(path.read_bytes())
    for name, source in sources.items():
        notebooks.cell(notebook, name)["source"] = source
    return notebook


def solved(assignment, **sources):
    right = {name: notebooks.solution(name) for name in notebooks.EXERCISES}
    return alone(assignment, **right | sources)


def as_colab_saves(notebook):
    """With other ids, and at worst none of the cells' metadata."""
    cells = [
        {key: cell[key] for key in cell if key != "id"} | {"metadata": {"id": f"c{number}"}}
        for number, cell in enumerate(notebook["cells"])
    ]
    settings = notebook["metadata"] | {"colab": {"provenance": []}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": settings, "cells": cells}


def as_vs_code_saves(notebook):
    cells = [
        cell
        | {"metadata": cell["metadata"] | {"vscode": {"languageId": "python"}}}
        | {"source": "".join(cell["source"]).replace("\n", "\r\n").splitlines(keepends=True)}
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}


def as_script(notebook):
    code = ("".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code")
    return "\n\n".join(code).encode()


def test_the_loader_is_no_part_of_the_work(neurons):
    def read(name, content):
        answers = read_answers(Upload({name: content}), Handout(neurons))
        return [code.cell.source.split() for code in answers.code], answers.passages

    one, plain = solved(neurons), notebooks.answered(written=None)
    for saved in (dict, as_colab_saves, as_vs_code_saves):
        got, expected = (read("neurons.ipynb", notebooks.as_bytes(saved(n))) for n in (one, plain))
        assert got == expected
    assert read("neurons.py", as_script(one)) == read("neurons.py", as_script(plain))
    one["cells"][1]["source"].append("\nZERO = 0")
    assert ["ZERO", "=", "0"] in read("neurons.ipynb", notebooks.as_bytes(one))[0]


def test_files_stay_beside_the_notebook_if_their_place_matters(neurons):
    staying = {"data/rows.csv": b"1", "lab/__init__.py": b"", "load.py": b"print(__file__)"}
    write_tree(neurons.release, staying)
    shown = {name for name in tidy_folder(neurons) if not name.startswith("self-checks/")}
    assert shown == {"neurons.ipynb", *staying}
    write_tree(neurons.release, {"checks.py": b"print(__file__)"})
    assert {"checks.py", "selfcheck.py"} <= tidy_folder(neurons).keys()


def test_too_much_data_is_refused_and_leaves_no_older_notebook(neurons, monkeypatch):
    (older,), _ = one_notebook.write_notebooks(neurons)
    monkeypatch.setattr(one_notebook, "MAX_PACKED_MB", 0.1)
    write_tree(neurons.release, {"noise.bin": random.Random(0).randbytes(2**17)})
    written, (warning,) = one_notebook.write_notebooks(neurons)
    assert "over the limit of 0.1 MB" in warning
    assert not written and not older.exists()


@pytest.mark.slow
def test_an_experiment_that_the_handout_invites_is_not_noted(grader):
    notebook = notebooks.answered()
    own = ["model = Adaline(eta=0.02).fit(raw.X, raw.y)", "print(model.losses_)", "print(typo)"]
    notebook["cells"] += map(notebooks.code_cell, own)
    (note,) = grader(notebook).notes
    assert "typo" in note


def bare_libraries(folder):
    """Links to the three libraries, the kernel and what these need."""
    names = ("numpy", "scikit-learn", "matplotlib", "ipykernel", "pexpect")
    pins = requirements.constraints({name: metadata.distribution(name) for name in names})
    folder.mkdir()
    for library in (metadata.distribution(pin.partition("==")[0]) for pin in pins.split()):
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            (folder / top).symlink_to(library.locate_file(top))
    assert not (folder / "hypothesis").exists()
    return folder


@pytest.mark.slow
def test_it_runs_to_the_end_in_a_bare_environment_and_is_graded(neurons, grader, tmp_path):
    leaks = notebooks.edited("adaline", "rate = self.eta /", "rate = easy and self.eta /")
    forgets = notebooks.edited("sgd", "append(loss)\n        return self", "append(loss)")
    saved = as_colab_saves(solved(neurons, adaline=leaks, sgd=forgets))
    notebook = nbformat.reads(json.dumps(saved), 4)
    kernel, empty = AsyncKernelManager(kernel_name="python3"), tmp_path / "empty"
    kernel.kernel_spec.argv[:1] = [sys.executable, "-S"]
    kernel.kernel_spec.env["PYTHONPATH"] = str(bare_libraries(tmp_path / "libraries"))
    kernel.kernel_spec.env["MPLBACKEND"] = ""  # A hidden suite run in this process sets it.
    empty.mkdir()
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": empty}})
    client.execute(cleanup_kc=True)

    right, leaking, wrong = (c.outputs for c in notebook.cells if c.source.startswith("check("))
    assert [output.output_type for output in right] == ["display_data"]
    assert "self-checks pass. The grader" in right[0].data["text/plain"]
    assert "uses <code>easy</code>, which only a given cell" in leaking[0].data["text/html"]
    red, folded = wrong[0].data["text/html"].split("<details>")
    assert "<code>return self</code>" in red and "[ok]" in folded and "[ok]" not in red
    assert leaking[1].name == wrong[1].name == "stderr"  # So Validate fails them.
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("This experiment could not finish" in each.get("text", "") for each in shown)
    assert any("image/png" in each.get("data", {}) for each in shown)
    assert not list(empty.iterdir())
    result = grader.files({"Copy of neurons.ipynb": nbformat.writes(notebook).encode()})
    assert [each.score == 10 for each in result.exercises.values()] == [True, False, False]


STUDENT_CONFIG = 'c.CourseDirectory.course_id = "perceptrons"\nc.Exchange.root = "{}"\n'


@pytest.fixture
def server():
    """A folder that every account can enter, as pytest's own cannot."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def shared_python(folder):
    """This environment by its real paths, or a copy of what lies in a private folder."""
    subprocess.run([Path(sys.executable).resolve(), "-m", "venv", "--without-pip", folder])
    places = [Path(sysconfig.get_path("purelib")).resolve(), ROOT.resolve()]
    for number, place in enumerate(places):
        if not all(each.stat().st_mode & stat.S_IXOTH for each in (place, *place.parents)):
            hidden = shutil.ignore_patterns(".venv", ".git")
            places[number] = shutil.copytree(place, folder / f"copy-{number}", ignore=hidden)
    (own,) = folder.glob("lib/*/site-packages")
    (own / "kit.pth").write_text("".join(f"{place}\n" for place in places))
    return folder / "bin/python"


def as_account(name, folder, *command):
    account = pwd.getpwnam(name)
    home = next(each for each in (folder, *folder.parents) if each.name == name)
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "USER": name}
    identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, **identity
    )


@pytest.mark.slow
@pytest.mark.root
def test_the_exchange_between_three_accounts(pristine_quiz, server):
    """Three of Debian's standard accounts play the instructor and two students."""
    instructor, answers, exchange = "daemon", {"bin": "right", "sys": "median"}, server / "exchange"
    course = shutil.copytree(pristine_quiz, server / instructor / "course")
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(f'c.Exchange.root = "{exchange}"\n')
    exchange.mkdir()
    os.chown(exchange, pwd.getpwnam(instructor).pw_uid, -1)
    for name in (instructor, *answers):
        settings = STUDENT_CONFIG.format(exchange).encode()
        write_tree(server / name, {".jupyter/nbgrader_config.py": settings})
        subprocess.run(["chown", "-R", f"{name}:", server / name], check=True)

    python = shared_python(server / "python")

    def run(name, *command, cwd="."):
        folder = course if name == instructor else server / name / cwd
        done = as_account(name, folder, python, "-m", *command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "outbox/quiz.ipynb" in run(instructor, "autograder", "release", "quiz")
    for name, answer in answers.items():
        run(name, "nbgrader", "fetch_assignment", "quiz")
        path = server / name / "quiz/quiz.ipynb"
        assert sorted(each.name for each in path.parent.iterdir()) == ["quiz.ipynb", "self-checks"]
        notebook = json.loads(path.read_bytes())
        notebooks.cell(notebook, "warmup")["source"] = quiz.CODE[answer]
        path.write_bytes(notebooks.as_bytes(notebook))
        run(name, "nbgrader", "submit", "quiz")
    assert "1 passed" in run("bin", "pytest", cwd="quiz")
    run(instructor, "autograder", "collect", "quiz")
    graded = map(json.loads, run(instructor, "autograder", "grade", "quiz", "--json").splitlines())
    assert [(line["score"] == 3, line["notes"]) for line in graded] == [(True, []), (False, [])]
    run(instructor, "autograder", "feedback", "quiz", "--release")
    run("sys", "nbgrader", "fetch_feedback", "quiz")
    (page,) = (server / "sys/quiz").glob("feedback/*/quiz.html")
    assert "median" in page.read_text()
    for private in (course, exchange / "perceptrons/inbound", exchange / "perceptrons/feedback"):
        assert "Permission denied" in as_account("bin", server / "bin", "ls", private).stderr
