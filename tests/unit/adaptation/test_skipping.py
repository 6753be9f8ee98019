"""`skip` takes out an exercise or a question with all that needs it, and nothing else."""

import json
import re
import symtable

import pytest

from autograder.adaptation.skipping import without
from autograder.errors import CourseError
from autograder.layout import Course

from support import ROOT


def cells_of(name):
    return json.loads((ROOT / "source" / name / f"{name}.ipynb").read_bytes())["cells"]


def marks(cell):
    return cell["metadata"]["nbgrader"]


def texts(cells):
    return {marks(cell)["grade_id"]: "".join(cell["source"]) for cell in cells}


def dropped(name, *skip):
    return list(texts(cells_of(name)).keys() - texts(without(cells_of(name), skip)).keys())


def undefined(cells):
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    symbols = symtable.symtable(code, "", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if not symbol.is_local()}


@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_whatever_is_skipped_the_rest_has_its_names_and_its_other_exercises(name):
    every = cells_of(name)
    answers = [marks(cell) for cell in every if marks(cell)["solution"]]
    exercises = {each["grade_id"] for each in answers if not each["grade"]}
    for answer in (each["grade_id"] for each in answers):
        kept = without(cells_of(name), [answer])
        assert undefined(kept) <= undefined(every), answer
        assert exercises & texts(kept).keys() == exercises - {answer}
        assert not {answer, f"{answer}-check"} & texts(kept).keys()


def test_an_exercise_takes_its_text_experiment_and_question_along():
    assert sorted(dropped("neurons", "sgd")) == [
        *("question-sgd", "sgd", "sgd-check", "sgd-experiment", "sgd-rule", "sgd-text"),
        "written-sgd",
    ]
    assert {"sgd-text", "sgd-experiment", "written-sgd"} <= set(dropped("neurons", "adaline"))
    assert sorted(dropped("neurons", "written-xor")) == ["question-xor", "written-xor"]


def test_a_shared_section_goes_with_its_last_exercise_and_shared_data_stays():
    assert "xor-text" not in dropped("limits", "xor_line", "xor_map")
    assert {"xor-text", "show-xor"} <= set(dropped("limits", "xor_line", "xor_map", "xor_net"))
    assert not {"show-data", "written-order"} & set(dropped("limits", "bound"))


def test_the_headings_are_numbered_again():
    text = "\n".join(texts(without(cells_of("limits"), ["scaling"])).values())
    assert re.findall(r"^### Exercise (\d)", text, re.M) == list("12345")
    assert re.findall(r"^## (\d)\.", text, re.M) == list("12345")


@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_without_questions_the_handout_speaks_of_no_written_answers(name):
    questions = [key for key in texts(cells_of(name)) if key.startswith("written-")]
    for skip, is_said in ((questions, False), ([], True)):
        text = "\n".join(texts(without(cells_of(name), skip)).values())
        assert ("written answer" in text) == is_said
        assert "<!--" not in text


@pytest.mark.parametrize(
    ("skip", "said"),
    [(["SGD"], "names SGD.*There are: perceptron, "), (["perceptron", "adaline", "sgd"], "every")],
)
def test_a_skip_that_cannot_be_followed_is_refused(skip, said):
    with pytest.raises(CourseError, match=said):
        without(cells_of("neurons"), skip)
