"""No edit to a solution drops or breaks a variation unseen, and no fatal mistake is accepted."""

import shutil

import pytest

from autograder.diagnosis.catalogue import Catalogue, load_catalogues
from autograder.diagnosis.edit_faults import edit_faults
from autograder.diagnosis.edits import before
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.diagnosis.variations import Convention, Mistake
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.layout import Assignment, Course
from autograder.workers.snapshot import Snapshot

from support.float32 import CLASSES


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
        ("adaline.py", "self.seed = seed", "self.seed, self.e = seed, 0; e = self.eta", "2 time"),
        ("conventions.py", "if not updates: break", "await updates", "'early-stop' .* not compile"),
        (
            "conventions.py",
            "follows=replace(ORDER",
            "follows=replace('gone'",
            "'any-order' .* `follows`",
        ),
        ("conventions.py", "observed['orders']", "seen['orders']", "'any-order' .* uses `seen`"),
        ("mistakes_in_sgd.py", '"rows-repeated"', '"twice"', "'rows-repeated' .* blames it"),
        ("mistakes_in_sgd.py", '"y[order]", "y"', '"gone", "y"', "fits no solution"),
        ("adaline.py", "return self\n", "return self)\n", "adaline.py does not compile"),
    ],
)
def test_a_harmful_edit_is_named(course, tmp_path, file, old, new, said):
    edit(course, file, old, new)
    with pytest.raises(CourseError, match=said):
        load_as_a_worker(course, tmp_path)


def test_harmless_edits_and_mended_variations_pass(course, tmp_path):
    edit(course, "sgd.py", "return rng", "return rng  # not return self")
    edit(course, "perceptron.py", "updates", "mistakes")
    edit(course, "adaline.py", "append(loss)", "append(float(loss))")
    old = 'replace("self.losses_.append(loss)", "self.losses_.append(loss / 2)")'
    edit(course, "conventions.py", old, f'{old}, {{"float(loss)": "float(loss / 2)"}}')
    edit(course, "mistakes_in_training.py", "append(loss)", "append(...)")
    catalogues = load_as_a_worker(course, tmp_path)
    assert {"half-loss", "loss-summed"} <= {each.id for each in catalogues["adaline"].examples}
    assert "early-stop" in {each.id for each in catalogues["perceptron"].examples}


@pytest.mark.parametrize(
    ("now", "said"),
    [
        ("def f(y):\n    z = 1\n    return z\n", "uses `x`"),
        ("def f(x):\n    z = 1\n    return z  # return z\n", "comment or docstring"),
        ("def f(x):\n    z2 = z = 1\n    return z2\n", "within a longer name"),
    ],
)
def test_a_text_edit_that_a_change_breaks_is_named(now, said):
    built = Solutions({"a": "def f(x):\n    z = 1\n    return z\n"})
    slip = Mistake(id="slip", says="", hint="", costs=[], edits=[before("return z", "z = x")])
    (fault,) = edit_faults([slip], Solutions({"a": now}), built)
    assert said in fault


def test_only_drops_an_exercise_on_purpose():
    then = {"a": "def f(x):\n    return x + 1\n", "b": "def g(x):\n    return x + 1\n"}
    now, fields = then | {"a": "def f(x):\n    return 1 + x\n"}, {"says": "", "costs": []}
    for only, count in (([], 1), (["b"], 0)):
        variation = Convention(id="two", only=only, edits=[{"x + 1": "x + 2"}], **fields)
        assert len(list(edit_faults([variation], Solutions(now), Solutions(then)))) == count


def test_an_edit_does_not_spread_to_another_exercise_unseen():
    then = {"a": "def f(x):\n    return x\n", "b": "def g(y):\n    return y\n"}
    slip = Mistake(id="zero", says="", hint="", costs=[], edits=[before("return y", "y = 0")])
    now = then | {"a": "def f(y):\n    return y\n"}
    (fault,) = edit_faults([slip], Solutions(now), Solutions(then))
    assert "'zero' in a.py fits now" in fault


def test_a_test_can_blame_a_mistake_that_only_leaves_out():
    slip = Mistake(id="slip", says="", hint="", costs=[], only=["b"], edits=[{"1": "2"}])
    assert Catalogue(Solutions({"a": "x = 1"}), "a", [slip], {}).mistake("slip") is slip


def test_a_fatal_mistake_is_refused_with_the_reason(course, tmp_path):
    settings = "[assignments.neurons.accept]\nsummed-gradient = true\nzero-one-labels = {}\n"
    (course / "autograder.toml").write_text(settings.format("false"))
    assert "summed-gradient" in load_as_a_worker(course, tmp_path)["adaline"].accepted
    (course / "autograder.toml").write_text(settings.format("true"))
    with pytest.raises(CourseError, match=r"zero-one-labels cannot be accepted.*never converges"):
        load_as_a_worker(course, tmp_path)
