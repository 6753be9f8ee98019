"""No edit to a solution drops or breaks a variation unseen, and no fatal mistake is accepted."""

import ast
import re
import runpy
import shutil

import numpy as np
import pytest
from sklearn.datasets import load_iris

from autograder.diagnosis.catalogue import Catalogue, load_catalogues
from autograder.diagnosis.edit_faults import edit_faults
from autograder.diagnosis.edits import apply_edit, before
from autograder.diagnosis.variations import Convention, Mistake
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.layout import Assignment, Course
from autograder.workers.snapshot import Snapshot

from support import ROOT, notebooks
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


def load_as_a_worker(course, tmp_path):
    root = tmp_path / "unpacked"
    write_tree(root, Snapshot.of(Course(course).assignment("neurons")).files)
    shutil.copy(course / "autograder.toml", root)
    return load_catalogues(Assignment(Course(root), "neurons"), CLASSES)


def edit(course, file, old, new):
    path = course / "solutions/neurons" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("adaline.py", "append(loss)", "append(float(loss))", "'half-loss' in adaline.py no long"),
        ("perceptron.py", "label", "target", "'half-step' in perceptron.py uses `label`"),
        ("sgd.py", "errors", "residuals", "'loss-after' in sgd.py uses `errors`"),
        ("sgd.py", "return rng", "return rng  # not return self", "comment or docstring"),
        ("adaline.py", "and -1 elsewhere", "as (X) >= 0", "'tie-negative' .* docstring"),
        ("adaline.py", "self.seed = seed", "self.seed, self.e = seed, 0; e = self.eta", "2 time"),
        ("conventions.py", "updates: break", "updates break", "'early-stop' .* not compile"),
        ("conventions.py", "follows={ORDER", "follows={'gone'", "'any-order' .* `follows`"),
        ("conventions.py", "observed['orders']", "seen['orders']", "'any-order' .* uses `seen`"),
        ("mistakes_in_sgd.py", '"rows-repeated"', '"twice"', "'rows-repeated' .* blames it"),
        ("mistakes_in_sgd.py", '"y[order]": "y"', '"gone": "y"', "fits no solution"),
        ("adaline.py", "return self\n", "return self)\n", "adaline.py does not compile"),
    ],
)
def test_a_harmful_edit_is_named(course, tmp_path, file, old, new, said):
    edit(course, file, old, new)
    with pytest.raises(CourseError, match=said):
        load_as_a_worker(course, tmp_path)


def test_harmless_edits_and_mended_variations_pass(course, tmp_path):
    edit(
        course,
        "sgd.py",
        "        return rng",
        "        # The orders come next.\n        return rng",
    )
    edit(course, "adaline.py", "append(loss)", "append(float(loss))")
    old = '{"self.losses_.append(loss": "self.losses_.append(loss / 2"}'
    edit(course, "conventions.py", old, f'{old}, {{"float(loss)": "float(loss / 2)"}}')
    edit(course, "mistakes_in_history.py", "self.losses_.append(loss", "self.losses_.append(")
    edit(course, "sgd.py", "self.seed = seed", "self.seed = int(seed)")
    catalogue = load_as_a_worker(course, tmp_path)["adaline"]
    assert {"half-loss", "loss-summed"} <= {variation.id for variation in catalogue.examples}


def test_only_drops_an_exercise_on_purpose():
    then = {"a": "def f(x):\n    return x + 1\n", "b": "def g(x):\n    return x + 1\n"}
    now, fields = then | {"a": "def f(x):\n    return 1 + x\n"}, {"says": "", "costs": []}
    for only, count in (([], 1), (["b"], 0)):
        variation = Convention(id="two", only=only, edits=[{"x + 1": "x + 2"}], **fields)
        assert len(list(edit_faults([variation], now, {"a": then["a"]}))) == count


def test_an_edit_does_not_spread_to_another_exercise_unseen():
    then = {"a": "def f(x):\n    return x\n", "b": "def g(y):\n    return y\n"}
    slip = Mistake(id="zero", says="", hint="", costs=[], edits=[before("return y", "y = 0")])
    (fault,) = edit_faults([slip], then | {"a": "def f(y):\n    return y\n"}, {"a": then["a"]})
    assert "'zero' in a.py fits now" in fault


def test_a_test_can_blame_a_mistake_that_only_leaves_out():
    slip = Mistake(id="slip", says="", hint="", costs=[], only=["b"], edits=[{"1": "2"}])
    assert Catalogue("x = 1", "a", [slip], {}).mistake("slip") is slip


def test_the_last_build_is_no_part_of_the_fingerprint(course):
    edit(course, "sgd.py", "import numpy", "# A remark.\nimport numpy")
    assignment = Course(course).assignment("neurons")
    edited = Snapshot.of(assignment)
    (course / "source/neurons/neurons.ipynb").unlink()
    assert edited.files != Snapshot.of(assignment).files
    assert edited.fingerprint() == Snapshot.of(assignment).fingerprint()


@pytest.mark.slow
def test_build_and_grade_stop(run, course):
    run.submit("synthetic-01", notebooks.answered())
    edit(course, "adaline.py", "append(loss)", "append(float(loss))")
    for command in ("build", "grade"):
        done = run(command, "neurons", status=1)
        assert re.search(r"'half-loss'\s+in\s+adaline.py", done.stdout + done.stderr)


def test_a_fatal_mistake_is_refused_with_the_reason(course, tmp_path):
    settings = "[assignments.neurons.accept]\nsummed-gradient = true\nzero-one-labels = {}\n"
    (course / "autograder.toml").write_text(settings.format("false"))
    assert "summed-gradient" in load_as_a_worker(course, tmp_path)["adaline"].accepted
    (course / "autograder.toml").write_text(settings.format("true"))
    with pytest.raises(CourseError, match=r"zero-one-labels cannot be accepted.*never converges"):
        load_as_a_worker(course, tmp_path)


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
