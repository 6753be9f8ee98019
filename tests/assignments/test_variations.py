"""The bundled conventions and mistakes outlast renames, and say which of them are fatal."""

import ast
import runpy

import numpy as np
import pytest
from sklearn.datasets import load_iris

from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.edit_faults import edit_faults
from autograder.diagnosis.edits import apply_edit
from autograder.layout import Course

from support import ROOT
from support.float32 import CLASSES


def bundled(name):
    """The assignment's solutions, and its variations."""
    texts = {path: path.read_text() for path in sorted((ROOT / "solutions" / name).glob("*.py"))}
    sources = {path.stem: text for path, text in texts.items() if "BEGIN SOLUTION" in text}
    modules = [runpy.run_path(str(path)) for path in texts if path.stem not in sources]
    every = [v for key in ("CONVENTIONS", "MISTAKES") for m in modules for v in m.get(key, [])]
    return sources, every


def renamed(source, function, old, new):
    """The source with one function's variable renamed."""
    nodes = [n for n in ast.walk(function) if old in (getattr(n, "id", 0), getattr(n, "arg", 0))]
    places = [(n.lineno - 1, n.col_offset) for n in nodes if not isinstance(n, ast.keyword)]
    lines = source.split("\n")
    for row, column in sorted(places, reverse=True):
        lines[row] = lines[row][:column] + new + lines[row][column + len(old) :]
    return "\n".join(lines)


def variables(text):
    """Each function with its arguments and local variables."""
    for function in ast.walk(ast.parse(text)):
        if isinstance(function, ast.FunctionDef):
            names = [
                getattr(node, "arg", None) or node.id
                for node in ast.walk(function)
                if isinstance(node, ast.arg) or type(getattr(node, "ctx", None)) is ast.Store
                if isinstance(node, ast.arg | ast.Name)
            ]
            yield function, list(dict.fromkeys(names))


def renames(source):
    for function, names in variables(source):
        for old in names:
            for new in ("fresh_name", f"{old}_2", f"my_{old}"):
                yield renamed(source, function, old, new)


def program(text):
    """What the text does, whatever its local variables are called."""

    def plain(code):
        cells = code.co_cellvars + code.co_freevars
        constants = [plain(c) if hasattr(c, "co_code") else c for c in code.co_consts]
        # Python sorts a closure's variables by name, so there only the operations are compared.
        return code.co_code[:: 2 if cells else 1], code.co_names, constants

    try:
        return text and plain(compile(text, "", "exec", optimize=2))
    except SyntaxError:
        return None


def programs(source, variation):
    edits = [*variation.edits, *filter(None, [getattr(variation, "follows", None)])]
    return [program(apply_edit(source, edit)) for edit in edits]


@pytest.mark.slow
@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_every_rename_names_each_variation_that_it_changes(name):
    sources, every = bundled(name)
    harmful = 0
    for exercise, source in sources.items():
        meant = {v: programs(source, v) for v in every if exercise in (v.only or [exercise])}
        for text in renames(source):
            changed = [v for v in meant if programs(text, v) != meant[v]]
            faults = "\n".join(edit_faults(changed, sources | {exercise: text}, {exercise: source}))
            assert [v.id for v in changed if f"{v.id!r} in {exercise}.py" not in faults] == [], text
            harmful += bool(changed)
    assert harmful > 30


@pytest.mark.parametrize("exercise", CLASSES)
def test_every_mistake_that_can_be_accepted_still_learns(exercise):
    sources, every = bundled("neurons")
    X, y = load_iris().data[:100, [0, 2]], np.repeat([-1, 1], 50)
    X, y = ((X - X.mean(0)) / X.std(0))[::5], y[::5]

    def learns(text):
        namespace = {}
        exec(text, namespace)
        for eta in (0.1, 0.01):
            model = namespace[CLASSES[exercise]](eta=eta, n_epochs=100)
            with np.errstate(all="ignore"):
                model.fit(X.copy(), y)
            if np.mean(model.predict(X) == y) >= 0.95:
                return True
        return False

    catalogue = Catalogue(sources[exercise], exercise, every, {})
    harmless = [m for m in catalogue.mistakes if not m.fatal and m.id != "library-model"]
    assert len(harmless) > 5
    spellings = [s for mistake in harmless for s in catalogue.examples[mistake]]
    assert [s.variation.id for s in spellings if not learns(catalogue.text([s]))] == []
