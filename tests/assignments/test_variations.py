"""The bundled conventions and mistakes outlast renames, and say which of them are fatal."""

import ast
import runpy
from itertools import chain

import numpy as np
import pytest
from sklearn.datasets import load_iris

from autograder.adaptation.renames import follow
from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.edit_faults import edit_faults
from autograder.diagnosis.syntax.solutions import Solutions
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


def own_names(function):
    stored = (n for n in ast.walk(function) if isinstance(getattr(n, "ctx", None), ast.Store))
    names = [n.id for n in stored if isinstance(n, ast.Name)]
    return list(dict.fromkeys([argument.arg for argument in function.args.args] + names))


def reworded(source, new_names):
    """With every function's variables renamed, another layout, and misleading comments."""
    tree = ast.parse(source)
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        names = dict(zip(own_names(function), new_names(own_names(function)), strict=False))
        for node in ast.walk(function):
            if field := {ast.Name: "id", ast.arg: "arg"}.get(type(node)):
                setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    text = ast.unparse(tree).replace("_one_pass", "_sweep").replace("self.scaler", "self.scaling")
    return text.replace("):\n", "):  # return self, self.eta * errors**2\n")


def program(text):
    """What the text does, whatever its variables and attributes are called."""
    tree, numbers = ast.parse(text), {}
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        function.name, own = "", own_names(function)
        for node in ast.walk(function):
            field = {ast.Name: "id", ast.arg: "arg"}.get(type(node))
            if field and getattr(node, field) in own:
                setattr(node, field, f"v{own.index(getattr(node, field))}")
            if isinstance(node, ast.Attribute):
                node.attr = numbers.setdefault(node.attr, f"a{len(numbers)}")
    return ast.unparse(tree)


def programs(solutions, every):
    return {
        (exercise, choice): program(catalogue.text([choice]))
        for exercise in solutions.texts
        for catalogue in [Catalogue(solutions, exercise, every, {})]
        for choice in (*catalogue.free_choices, *chain(*catalogue.examples.values()))
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_every_variation_does_the_same_after_renaming_reformatting_and_commenting(name):
    sources, every = bundled(name)
    built = Solutions(sources)
    meant = programs(built, every)
    assert len(meant) > 50
    taken_by_edits = ["wrong", "old", "j", "i", "fresh", "mine", "row", "m", "at_start"]
    for new_names in (lambda names: names[1:] + names[:1], lambda _: taken_by_edits):
        texts = {exercise: reworded(text, new_names) for exercise, text in sources.items()}
        now = Solutions(texts, follow([], sources, texts))
        assert programs(now, every) == meant
        assert list(edit_faults(every, now, built)) == []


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

    catalogue = Catalogue(Solutions(sources), exercise, every, {})
    harmless = [m for m in catalogue.mistakes if not m.fatal and m.id != "library-model"]
    assert len(harmless) > 5
    spellings = [s for mistake in harmless for s in catalogue.examples[mistake]]
    assert [s.variation.id for s in spellings if not learns(catalogue.text([s]))] == []
