"""A score that is in doubt is held for a person. Ordinary right and wrong work never is."""

import pytest

from support.notebooks import answered, as_bytes, blank, cell, code_cell, edited, solution

EPOCHS = "range(self.n_epochs)"
USES_BAR = edited("perceptron", EPOCHS, f"bar({EPOCHS})")
WRONG_TIE = edited("perceptron", ">= 0, 1", "> 0, 1")
IMPORT = "from absent_package import bar\n"
IN_FIT = "self.errors_ = []"


def with_cells(above=(), below=(), **answers):
    notebook = answered(**answers)
    notebook["cells"][3:3] = map(code_cell, above)
    notebook["cells"] += map(code_cell, below)
    return notebook


def in_fit(code):
    return edited("perceptron", IN_FIT, f"{code}; {IN_FIT}")


def stub(exercise="perceptron"):
    return "".join(cell(blank(), exercise)["source"])


NEEDS_A_PACKAGE = {
    "in the answer cell": with_cells(perceptron=IMPORT + USES_BAR),
    "in another cell": with_cells([IMPORT], perceptron=USES_BAR),
    "in a function": with_cells(perceptron=in_fit("import absent_package.parts")),
    "by importlib": with_cells(perceptron=in_fit("__import__('absent_package')")),
    "by a star": with_cells(["from absent_package import *"], perceptron=USES_BAR),
    "through a constant": with_cells(
        ["import absent_package as ap", "bar = ap.bar"], perceptron=USES_BAR
    ),
    "as a decorator": with_cells(
        perceptron=IMPORT + edited("perceptron", "    def predict", "    @bar\n    def predict")
    ),
    "as a base class below the stub": with_cells(
        below=[IMPORT + edited("perceptron", "class Perceptron", "class Perceptron(bar)")],
        perceptron=stub(),
    ),
    "with no fallback": with_cells(
        [f"try:\n    {IMPORT}except ImportError:\n    bar = None"], perceptron=USES_BAR
    ),
    "as a forgotten module": with_cells(perceptron="from absent_package import Perceptron"),
    "as a forgotten module above the stub": with_cells(
        ["from absent_package import *"], perceptron=stub()
    ),
    "as a library's option": with_cells(
        ["from pandas.compat._optional import import_optional_dependency as optional"],
        perceptron=in_fit("optional('absent_package')"),
    ),
}


@pytest.mark.parametrize("way", NEEDS_A_PACKAGE)
def test_a_missing_package_holds_the_answer_that_needs_it(grader, way):
    result = grader(NEEDS_A_PACKAGE[way])
    held = result.exercises["perceptron"]
    assert (result.status, result.score, held.mistakes) == ("held", None, [])
    assert held.hold.retry
    assert "`absent_package`" in held.hold.reason
    assert held.hold.reason in result.notes[0] and held.hold.remedy in result.notes[0]
    assert [name for name, each in result.exercises.items() if each.hold] == ["perceptron"]


@pytest.mark.parametrize("module", [IMPORT + USES_BAR, in_fit("import absent_package")])
def test_a_missing_package_in_a_helper_module(grader, module):
    notebook = as_bytes(answered(perceptron="from mine import Perceptron"))
    result = grader.files({"neurons.ipynb": notebook, "mine.py": module.encode()})
    assert "`absent_package`" in result.exercises["perceptron"].hold.reason


def test_a_stub_in_a_script_does_not_hide_a_missing_package(grader):
    script = f"from absent_package import Perceptron\n{stub()}"
    assert grader.files({"neurons.py": script.encode()}).exercises["perceptron"].hold


@pytest.mark.parametrize(
    ("notebook", "score"),
    [
        (with_cells(perceptron=IMPORT + solution("perceptron")), 30),
        (with_cells(["from absent_package import *"], perceptron=WRONG_TIE), 29.5),
        (with_cells(perceptron=f"{IMPORT}{WRONG_TIE}\n    def plot(self): bar()"), 29.5),
        (with_cells(below=["from absent.models import Perceptron"], perceptron=WRONG_TIE), 29.5),
        (with_cells([IMPORT, "bar = iter"], perceptron=USES_BAR.replace(">= 0", "> 0")), 29.5),
        (with_cells([IMPORT], perceptron=in_fit("misspelt")), 23.75),
        (with_cells([IMPORT], perceptron=in_fit("import numpy.misspelt")), 23.75),
        (with_cells([IMPORT], perceptron=in_fit("from numpy import misspelt")), 23.75),
        (with_cells([IMPORT], perceptron=stub()), 20),
    ],
)
def test_a_missing_package_that_is_not_the_cause_holds_nothing(grader, notebook, score):
    result = grader(notebook)
    assert (result.status, result.score) == ("graded", score)


@pytest.mark.parametrize(
    "work",
    [
        solution("perceptron"),
        edited("perceptron", "class Perceptron", "class Mine") + "\nPerceptron = Mine",
    ],
)
def test_an_untouched_stub_never_replaces_work(grader, work):
    assert grader(with_cells([work], perceptron=stub())).score == 30
    script = "\n".join([work, solution("adaline"), solution("sgd"), stub(), stub("sgd")])
    assert grader.files({"neurons.py": script.encode()}).score == 30


def test_a_librarys_class_above_the_stub_is_not_work(grader):
    result = grader(with_cells(["from sklearn.linear_model import Perceptron"], perceptron=stub()))
    assert result.exercises["perceptron"].mistakes == ["not-attempted"]


def test_a_leftover_raise_is_quoted(grader):
    z = "return X @ self.w_ + self.b_"
    source = edited("perceptron", z, f"raise NotImplementedError()\n        {z}")
    line = source.split("\n").index("        raise NotImplementedError()") + 1
    graded = grader.cell("perceptron", source)
    (fault,) = graded.faults
    assert (graded.mistakes, fault.code) == ([], "raise NotImplementedError()")
    assert "left over" in fault.message and fault.where.endswith(f"line {line}")


def test_not_attempted_means_that_nothing_was_written(grader):
    begun = edited("perceptron", "return X @ self.w_ + self.b_", "raise NotImplementedError")
    graded = grader.cell("perceptron", begun)
    assert (graded.mistakes, graded.faults[0].message) == ([], "This part is not written yet.")
    assert grader.cell("perceptron", f"{stub()}\nprint('later')").mistakes == ["not-attempted"]


@pytest.mark.slow
def test_an_answer_may_use_an_estimator_that_limits_its_threads(grader):
    two = "from sklearn.cluster import KMeans\nTWO = len(set(KMeans(2).fit_predict([[0], [9]])))\n"
    source = two + edited("perceptron", EPOCHS, "range(self.n_epochs + TWO - 2)")
    assert grader.cell("perceptron", source).score == 10
