"""Notebooks as students hand them in."""

import json

from support import ROOT

EXERCISES = ("perceptron", "adaline", "sgd")


def solution(exercise, assignment="neurons"):
    return (ROOT / "solutions" / assignment / f"{exercise}.py").read_text()


def edited(exercise, old, new):
    assert old in solution(exercise)
    return solution(exercise).replace(old, new)


def blank(assignment="neurons"):
    return json.loads((ROOT / "release" / assignment / f"{assignment}.ipynb").read_bytes())


def cell(notebook, grade_id):
    return next(
        found
        for found in notebook["cells"]
        if found["metadata"].get("nbgrader", {}).get("grade_id") == grade_id
    )


def written_ids(notebook):
    ids = (each["metadata"].get("nbgrader", {}).get("grade_id", "") for each in notebook["cells"])
    return [name for name in ids if name.startswith("written-")]


def answered(written="A synthetic answer.", **sources):
    """A right `neurons` notebook, but for the cells given."""
    notebook = blank()
    texts = {name: solution(name) for name in EXERCISES}
    texts |= dict.fromkeys(written_ids(notebook) if written else [], written)
    for name, text in (texts | sources).items():
        cell(notebook, name)["source"] = text
    return notebook


def code_cell(source):
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "outputs": [],
        "source": source,
    }


def as_bytes(notebook):
    return json.dumps(notebook, indent=1).encode()


def wrong():
    """9.5 + 10 + 10 points: only the tie rule is wrong."""
    return answered(perceptron=edited("perceptron", ">= 0, 1", "> 0, 1"))
