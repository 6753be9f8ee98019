"""Whatever is handed in gets its right result, by every route."""

import copy
import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.files import read_tree, write_tree
from autograder.intake import size_limits
from autograder.intake.upload import Upload

from support import awkward, notebooks
from support.notebooks import answered, cell, code_cell, edited, solution

WITHOUT_WRITTEN_ANSWERS = {"plain_script_with_a_broken_line"}


@pytest.mark.parametrize("kind", awkward.RIGHT)
def test_right_work_earns_full_marks(grader, kind):
    result = grader.files(awkward.RIGHT[kind]())
    assert (result.status, result.score) == ("graded", 30), result
    found = [key for key in notebooks.written_ids(answered()) if result.answers.get(key)]
    assert len(found) == (0 if kind in WITHOUT_WRITTEN_ANSWERS else 5)


@pytest.mark.parametrize("cause", awkward.UNREADABLE)
def test_unreadable_work_names_its_cause(grader, cause):
    result = grader.files(awkward.UNREADABLE[cause])
    assert (result.status, result.score) == ("unreadable", None)
    assert cause in result.notes[0]


@pytest.mark.parametrize(
    ("kind", "note"),
    [
        ("answer_copied_and_fixed_below", "perceptron is in several cells"),
        ("answer_moved_and_original_deleted", "The answer cell of sgd is gone"),
        ("locked_cells_edited", "the instructor's cells count"),
        ("later_cells_overwrite_names", "It gave `sum` another value"),
        ("metadata_gone", "found by content"),
        ("answers_turned_into_text", "saved as text"),
        ("failing_scratch_cells", "ZeroDivisionError"),
        ("in_a_zip_in_a_subfolder", "../outside.py in devoir/all.zip leads outside"),
    ],
)
def test_repairs_are_noted(grader, kind, note):
    assert note in " ".join(grader.files(awkward.RIGHT[kind]()).notes)


def test_a_clean_notebook_has_no_notes(grader):
    assert grader(answered()).notes == []


def test_the_last_definition_counts(grader):
    notebook = answered()
    notebook["cells"].append(code_cell(edited("adaline", "self.b_ += bias_step", "pass")))
    assert grader(notebook).exercises["adaline"].mistakes == ["no-bias"]


def test_the_formgrader_shows_the_work_above_a_stub(grader):
    notebook = answered(adaline=awkward.stub("adaline"))
    notebook["cells"].insert(2, code_cell(solution("adaline")))
    upload = Upload({awkward.NAME: notebooks.as_bytes(notebook)})
    graded = grader.pool.grade(upload, notebook=True)
    assert cell(json.loads(graded.notebook), "adaline")["source"] == solution("adaline")
    assert "Graded adaline from cell 3; its untouched stub does not count." in graded.result.notes


def test_a_misspelt_class_line_is_not_taken_for_prose(grader):
    broken = edited("adaline", "class Adaline:", "Class Adaline extends object:")
    broken = broken[broken.index("Class Adaline") :]
    result = grader.files({"neurons.py": (solution("perceptron") + broken).encode()})
    assert result.exercises["perceptron"].score == 10
    assert "SyntaxError" in " ".join(result.notes)


def test_conflict_markers_in_a_cell_are_named(grader):
    source = f"<<<<<<< HEAD\n{solution('sgd')}=======\n>>>>>>> main"
    assert "Git conflict markers" in " ".join(grader(answered(sgd=source)).notes)


@pytest.mark.parametrize("metadata", [True, False])
def test_untouched_stubs(grader, metadata):
    result = grader(notebooks.blank() if metadata else awkward.strip_metadata(notebooks.blank()))
    assert result.score == 0
    assert [each.mistakes for each in result.exercises.values()] == [["not-attempted"]] * 3
    assert [result.answers[key] for key in notebooks.written_ids(answered())] == [""] * 5


def test_a_syntax_error_in_an_answer_is_shown_and_spares_the_others(grader):
    result = grader(
        answered(adaline=edited("adaline", "def fit(self, X, y):", "def fit(self, X, y)"))
    )
    assert [each.score for each in result.exercises.values()] == [10, 0, 10]
    (fault,) = result.exercises["adaline"].faults
    assert "SyntaxError" in fault.message
    assert fault.code == "def fit(self, X, y)"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: notebooks.as_bytes({"cells": [code_cell("1")] * (size_limits.MAX_CELLS + 1)}),
            "2001 cells",
        ),
        (
            lambda: notebooks.as_bytes(answered(sgd="#" * size_limits.MAX_SOURCE_CHARACTERS)),
            "characters",
        ),
        (
            lambda: awkward.zipped({"neurons.ipynb": bytes(size_limits.MAX_FILE_BYTES + 1)}),
            "100 MB",
        ),
        (
            lambda: awkward.zipped({f"{n}.txt": b"" for n in range(size_limits.MAX_FILES + 1)}),
            "more files",
        ),
        (lambda: b"def f():\n" + b" 1\n" * size_limits.MAX_TOKENS, "words and signs"),
        (
            lambda: notebooks.as_bytes(
                {"cells": [{"cell_type": "raw", "source": "x" * 10**5}] * 41}
            ),
            "characters of text",
        ),
        (lambda: awkward.zipped({"x" * 1001: b""}), "A path in"),
        (lambda: awkward.zipped({f".{n:>60000}": b"" for n in range(150)}), "The list of files"),
    ],
)
def test_input_past_a_limit_is_refused(grader, make, cause):
    result = grader.files({"neurons.ipynb": make()})
    assert result.status == "unreadable"
    assert cause in result.notes[0]


def test_an_archive_is_not_unpacked_past_its_stated_size(grader):
    archive = bytearray(awkward.zipped({"neurons.ipynb": bytes(10**7)}))
    size_field = archive.rindex(b"PK\1\2") + 24
    archive[size_field : size_field + 4] = (10).to_bytes(4, "little")
    assert "cannot be opened" in grader.files({"work.zip": bytes(archive)}).notes[0]


def test_huge_text_cells_are_cut_not_refused(grader):
    notebook = answered(written="```x\n" * 200_000)
    notebook["cells"].append({"cell_type": "markdown", "source": "```x\n" * 200_000})
    assert grader(notebook).score == 30


SCRATCH = ["1 / 0", "def (", "input()", "%who", "!ls", "import os; os._exit(1)", "print(nothing)"]


@st.composite
def damage(draw):
    notebook = answered(adaline=edited("adaline", "self.eta / len(X)", "self.eta"))
    cells = notebook["cells"]
    for _ in range(draw(st.integers(1, 6))):
        answer = cell(notebook, draw(st.sampled_from(notebooks.EXERCISES)))
        place = draw(st.integers(0, len(cells) - 1))
        match draw(st.integers(0, 5)):
            case 0:
                cells.insert(place, copy.deepcopy(draw(st.sampled_from(cells))))
            case 1:
                cells.remove(answer)
                cells.insert(place, answer)
            case 2 if cells[place]["metadata"].get("nbgrader", {}).get("locked"):
                del cells[place]
            case 3:
                awkward.as_text(answer, draw(st.sampled_from(["raw", "markdown"])))
            case 4:
                cells.insert(place, code_cell(draw(st.sampled_from(SCRATCH))))
            case 5:
                answer["source"] = (
                    draw(st.sampled_from(["%%time\n", "!ls\n", "\n"])) + answer["source"]
                )
    if draw(st.booleans()):
        awkward.strip_metadata(notebook)
    content = json.dumps(notebook).encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))
    files = {draw(st.sampled_from(["neurons.ipynb", "NEURONS.ipynb", "a/b/mine.ipynb"])): content}
    return {"upload.zip": awkward.zipped(files)} if draw(st.booleans()) else files


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(files=damage())
def test_damage_does_not_move_a_score(grader, files):
    result = grader.files(files)
    assert result.score == 23.75, result.notes
    assert result.exercises["adaline"].mistakes == ["summed-gradient"]


@pytest.mark.slow
def test_grade_try_and_stock_autograde_agree_on_awkward_work(run, course):
    work = {name: make() for name, make in awkward.RIGHT.items()}
    work |= {f"unreadable {n}": files for n, files in enumerate(awkward.UNREADABLE.values())}
    for student, files in work.items():
        write_tree(course / "submitted" / student / "neurons", files)
    before = read_tree(course / "submitted")
    linked = run.submit("linked", answered(sgd="from theirs import AdalineSGD"))
    (linked.parent / "theirs.py").symlink_to(course / "solutions/neurons/sgd.py")
    (linked.parent / "dangling").symlink_to("/nowhere")
    expected = {name: 30 if name in awkward.RIGHT else None for name in work} | {"linked": None}

    run.nbgrader("autograde", "neurons")
    recorded = run.json("grade", "neurons")
    assert {name: line["score"] for name, line in recorded.items()} == expected
    assert "theirs.py is a link" in " ".join(recorded["linked"]["notes"])
    tried = run.json("try", "neurons", *(f"submitted/{name}/neurons" for name in expected))
    assert [line["score"] for line in tried.values()] == list(expected.values())

    (linked.parent / "dangling").unlink()
    assert before.items() <= read_tree(course / "submitted").items()
    for path in (course / "autograded").glob("*/neurons/*"):
        assert path.name == "neurons.ipynb"
        assert path.stat().st_size < 100_000
        nbformat.validate(json.loads(path.read_bytes()))
    run.nbgrader("export")
    assert run.exported()["unreadable 0"]["score"] == ""


def test_try_brings_along_the_modules_that_a_file_imports(run, tmp_path):
    (tmp_path / "mine.py").write_text(solution("sgd"))
    (tmp_path / "work.ipynb").write_bytes(notebooks.as_bytes(answered(sgd="from mine import *")))
    assert (
        run.json("try", "neurons", tmp_path / "work.ipynb")[str(tmp_path / "work.ipynb")]["score"]
        == 30
    )
    assert not (run.course / "autograded").exists()
