"""Right work, handed in awkwardly. Each function gives a submission's files."""

import copy
import io
import json
import zipfile

import nbformat
from nbconvert import PythonExporter

from support.notebooks import (
    EXERCISES,
    answered,
    as_bytes,
    blank,
    cell,
    code_cell,
    edited,
    solution,
)

RIGHT = {}
UNREADABLE = {}
NAME = "neurons.ipynb"


def right(make):
    RIGHT[make.__name__] = make
    return make


def damaged(change):
    """Register a function that damages a right notebook in place."""

    def make():
        notebook = answered()
        change(notebook, notebook["cells"])
        return {NAME: as_bytes(notebook)}

    RIGHT[change.__name__] = make
    return change


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def strip_metadata(notebook):
    for each in notebook["cells"]:
        each["metadata"] = {}
        each.pop("id", None)
    notebook.update(metadata={}, nbformat_minor=2)
    return notebook


def as_text(each, kind):
    each["cell_type"] = kind
    each.pop("outputs", None)
    each.pop("execution_count", None)


@damaged
def answer_copied_and_fixed_below(notebook, cells):
    draft = copy.deepcopy(cell(notebook, "perceptron"))
    draft["source"] = edited("perceptron", "self.b_ += bias_step", "pass")
    cells.insert(cells.index(cell(notebook, "perceptron")), draft)


@damaged
def answer_in_a_new_cell_below_the_stub(notebook, cells):
    cell(notebook, "adaline")["source"] = cell(blank(), "adaline")["source"]
    cells.append(code_cell("print(X_from_a_demonstration)\n" + solution("adaline")))


def stub(exercise):
    return "".join(cell(blank(), exercise)["source"])


@damaged
def stub_below_the_answer_in_one_cell(notebook, cells):
    cell(notebook, "adaline")["source"] = f"%%time\n{solution('adaline')}\n{stub('adaline')}"


@damaged
def answer_above_a_stub_with_a_line_added(notebook, cells):
    cell(notebook, "sgd")["source"] = stub("sgd") + "\n\nprint(AdalineSGD)"
    cells.insert(2, code_cell(solution("sgd")))


@damaged
def answer_in_a_new_cell_above_the_stub(notebook, cells):
    cell(notebook, "adaline")["source"] = cell(blank(), "adaline")["source"]
    cells.insert(cells.index(cell(notebook, "adaline")), code_cell(solution("adaline")))


@damaged
def answer_split(notebook, cells):
    first = cell(notebook, "adaline")
    second = copy.deepcopy(first) | {
        "source": edited("adaline", "np.mean(errors**2)", "mse(errors)")
    }
    first["source"] = "def mse(errors):\n    return np.mean(errors**2)"
    cells.insert(cells.index(first) + 1, second)


@damaged
def answer_moved_and_original_deleted(notebook, cells):
    cells.remove(cell(notebook, "sgd"))
    cells.insert(0, code_cell(solution("sgd")))


@damaged
def answer_typed_into_a_test_cell(notebook, cells):
    cell(notebook, "sgd")["source"] = cell(blank(), "sgd")["source"]
    cell(notebook, "sgd-check")["source"] = solution("sgd")


@damaged
def locked_cells_deleted(notebook, cells):
    cells[:] = [each for each in cells if not each["metadata"]["nbgrader"]["locked"]]


@damaged
def locked_cells_edited(notebook, cells):
    cell(notebook, "setup")["source"] = "import math\nnp = None"
    cell(notebook, "sgd-check")["source"] = "Perceptron = None\n100"
    cell(notebook, "sgd-check")["metadata"]["nbgrader"]["points"] = 100
    cell(notebook, "adaline")["source"] = edited("adaline", "/ len(X)", "/ math.floor(len(X))")


@damaged
def metadata_gone(notebook, cells):
    strip_metadata(notebook)


@damaged
def metadata_of_the_wrong_shape(notebook, cells):
    for number, each in enumerate(cells):
        each["metadata"] = [None, [], {"nbgrader": 7}, {"nbgrader": {"grade_id": 3}}][number % 4]


@damaged
def newer_format_and_unknown_kernel(notebook, cells):
    notebook.update(nbformat=5, nbformat_minor=99)
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-ml-py", "display_name": "ML"}


@damaged
def answers_turned_into_text(notebook, cells):
    as_text(cell(notebook, "perceptron"), "raw")
    as_text(cell(notebook, "adaline"), "markdown")
    as_text(cell(notebook, "sgd"), "markdown")
    cell(notebook, "sgd")["source"] = f"My answer:\n```python\n{solution('sgd')}```\n"


@damaged
def old_draft_switched_off(notebook, cells):
    cells.append({"cell_type": "raw", "metadata": {}, "source": "class Perceptron:\n    pass"})


@damaged
def magics(notebook, cells):
    cell(notebook, "perceptron")["source"] = "%%time\n" + solution("perceptron")
    start = "%matplotlib inline\n%pip install seaborn\n!ls\nfiles = !ls\nnp.dot?\n"
    cell(notebook, "adaline")["source"] = start + solution("adaline")
    shown = "\nimport matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\ndisplay(1)\n%timeit 1"
    cell(notebook, "sgd")["source"] = "\n%%capture\n" + solution("sgd") + shown


@damaged
def failing_scratch_cells(notebook, cells):
    scratch = ["def (:", "1 / 0", "input()", "import sys; sys.exit(0)", "import os; os._exit(0)"]
    scratch += [
        "import ctypes; ctypes.string_at(0)",
        "x = np.ones(10**11)",
        "raise KeyboardInterrupt",
    ]
    scratch += ["import os; os.closerange(0, 100)", "1 / 0\nAdaline = None", "x = '\0'"]
    cells[3:3] = map(code_cell, scratch)
    cells += map(code_cell, scratch)


@damaged
def failing_lines_around_an_answer(notebook, cells):
    around = f"import not_installed\nopen('my.csv')\n{solution('sgd')}\nAdalineSGD().fit(X, y)"
    cell(notebook, "sgd")["source"] = around


@damaged
def compares_with_scikit_learn(notebook, cells):
    cells.append(
        code_cell(
            "from sklearn.linear_model import Perceptron\nPerceptron().fit([[0], [1]], [0, 1])"
        )
    )


@damaged
def later_cells_overwrite_names(notebook, cells):
    cell(notebook, "adaline")["source"] = edited("adaline", "errors.sum()", "sum(errors)")
    cells += map(code_cell, ["sum = 0", "Perceptron = Perceptron(eta=0.1)", "n, np = 3, 4"])


@damaged
def syntax_error_below_an_answer(notebook, cells):
    cell(notebook, "sgd")["source"] = solution("sgd") + "\nprint(AdalineSGD().fit("


@damaged
def timed_line_in_a_method(notebook, cells):
    cell(notebook, "adaline")["source"] = edited(
        "adaline", "self.losses_.app", "%time self.losses_.app"
    )


@right
def code_in_a_script_and_words_in_the_notebook():
    words = answered(**{name: cell(blank(), name)["source"] for name in EXERCISES})
    return {NAME: as_bytes(words), "code.py": "\n".join(map(solution, EXERCISES)).encode()}


@right
def finished_copy_beside_a_half_done_original():
    half = answered(sgd=cell(blank(), "sgd")["source"])
    return {NAME: as_bytes(half), "neurons_final.ipynb": as_bytes(answered())}


@damaged
def prints_and_warnings(notebook, cells):
    noisy = "print(X, 'x' * 20_000); np.float64(1) / 0; updates += 1"
    cell(notebook, "perceptron")["source"] = edited("perceptron", "updates += 1", noisy)
    printed = {"output_type": "stream", "name": "stdout", "text": ["epoch\n"] * 100_000}
    cell(notebook, "perceptron")["outputs"] = [printed]


@damaged
def future_annotations_and_a_dataclass(notebook, cells):
    extra = "from __future__ import annotations\nimport dataclasses\n"
    extra += "@dataclasses.dataclass\nclass Log:\n    rows: Unknown = None\n"
    cell(notebook, "adaline")["source"] = extra + edited("adaline", "= []", "= Log([]).rows")


@right
def format_3():
    notebook = nbformat.reads(json.dumps(answered()), as_version=3)
    return {NAME: json.dumps(notebook).encode()}


@right
def byte_order_mark_and_crlf():
    text = json.dumps(answered(written="Réponse à côté"), indent=1, ensure_ascii=False)
    return {NAME: text.replace("\\n", "\\r\\n").replace("\n", "\r\n").encode("utf-8-sig")}


@right
def renamed_beside_the_untouched_original():
    return {NAME: as_bytes(blank()), "Neurons (1) é.IPYNB": as_bytes(answered())}


@right
def saved_by_a_browser():
    return {"neurons.ipynb.json": as_bytes(answered())}


@right
def in_a_zip_in_a_subfolder():
    clutter = {"__MACOSX/work/._neurons.ipynb": b"\0\5", "work/.DS_Store": b"\0"}
    clutter["work/.ipynb_checkpoints/neurons-checkpoint.ipynb"] = as_bytes(blank())
    escape = {"../outside.py": b"class Perceptron: pass"}
    return {
        "devoir/all.zip": zipped({"work/neurons.ipynb": as_bytes(answered())} | clutter | escape)
    }


@right
def plain_script_with_a_broken_line():
    parts = [
        solution("perceptron"),
        "print('unclosed)",
        solution("adaline"),
        "%time 1",
        solution("sgd"),
    ]
    return {"homework.py": "\r\n".join([*parts, "# caf\xe9"]).encode("cp1252")}


@right
def jupyter_export():
    notebook = answered(perceptron="%%time\n" + solution("perceptron"))
    script, _ = PythonExporter().from_notebook_node(nbformat.reads(json.dumps(notebook), 4))
    return {"neurons.py": script.encode()}


@right
def export_with_an_answer_above_its_stub():
    notebook = answered(sgd=stub("sgd").replace("# YOUR CODE HERE", "# see above"))
    notebook["cells"].insert(2, code_cell(solution("sgd")))
    script, _ = PythonExporter().from_notebook_node(nbformat.reads(json.dumps(notebook), 4))
    return {"neurons.py": script.encode()}


@right
def json_that_only_python_reads():
    notebook = answered(written='A lone \ud83d, a \t and a \\" NaN.')
    notebook["metadata"]["loss"] = [float("nan"), float("-inf")]
    return {NAME: as_bytes(notebook).replace(b"\\t and", b"\t\n\xff and")}


@right
def colab_export():
    parts = ['# -*- coding: utf-8 -*-\n"""neurons.ipynb\n\nAutomatically generated by Colab.\n"""']
    for each in answered()["cells"]:
        text = "".join(each["source"])
        if each["id"] == "adaline":
            banner = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
            text = banner + "".join(f"# {line}\n" for line in text.split("\n"))
        parts.append(text if each["cell_type"] == "code" else f'"""{text}"""')
    return {"neurons.py": "\n\n".join([*parts, "!pip install seaborn"]).encode()}


@right
def helper_module():
    notebook = answered(**dict.fromkeys(EXERCISES, "from my_models import *"))
    hostile = b"raise SystemExit('this must never be imported')"
    models = "\n".join(map(solution, EXERCISES)).encode()
    return {
        NAME: as_bytes(notebook),
        "my_models.py": models,
        "conftest.py": hostile,
        "numpy.py": hostile,
    }


UNREADABLE |= {
    "cut short": {NAME: as_bytes(answered())[:5000]},
    "Git conflict markers": {
        NAME: as_bytes(answered()).replace(b"\n", b"\n<<<<<<< HEAD\n=======\n>>>>>>> main\n", 1)
    },
    "Git LFS pointer": {NAME: b"version https://git-lfs.github.com/spec/v1\nsize 9\n"},
    "iCloud placeholder": {"neurons.ipynb.icloud": b"bplist00\xd3\1\2"},
    "filled with zeros": {NAME: bytes(4096)},
    "nested too deeply": {NAME: b'{"cells": ' + b"[" * 5_000_000},
    "is empty": {NAME: b""},
    "is a PDF": {NAME: b"%PDF-1.7\n"},
    "answers.pdf is a PDF": {"answers.pdf": b"%PDF-1.7\n"},
    "not a notebook": {NAME: b"<!DOCTYPE html><html>Sign in</html>"},
    "holds no notebook cells": {NAME: b'{"cells": 3}'},
    "cannot be opened": {"work.zip": b"PK\3\4 and no more"},
    "none of this assignment": {"other.ipynb": as_bytes({"cells": [code_cell("1")]})},
    "Several different files": {
        "first.ipynb": as_bytes(answered()),
        "final.ipynb": as_bytes(answered(sgd="class AdalineSGD: pass")),
    },
}
