"""Which answers are equal, and which come together."""

import pytest

from autograder.marking.class_answers import by_similarity
from autograder.marking.notebooks import Answer
from autograder.rendering.shown_text import ELSEWHERE, aside, rendered, verbatim

MARKED = {"nbgrader": {"grade_id": "q", "grade": True, "solution": True}}


def answer(source, kind="markdown", others=(), **more):
    cell = {"cell_type": kind, "source": source, "metadata": MARKED} | more
    return Answer.find([cell, *others], "q")


def test_only_spacing_may_differ_between_equal_answers():
    assert answer(rendered("R is  large")).likeness == answer(rendered("R is large")).likeness
    texts = ("R is large", "r is large", "R is large?", "- a\n- b", "- a - b")
    assert len({answer(rendered(text)).likeness for text in texts}) == len(texts)


def test_code_is_equal_only_with_equal_outputs():
    one, two = (answer("plot()", "code", outputs=[{"text": text}]) for text in "12")
    assert one.likeness != two.likeness
    assert one.likeness == answer("plot()", "code", outputs=[{"text": "1"}]).likeness


@pytest.mark.parametrize(
    "source", [aside("Look at the file."), "See ![it](plot.png)", "*No answer was found here.*"]
)
def test_an_answer_that_may_lie_elsewhere_is_equal_to_none(source):
    assert answer(source).likeness is None


def test_text_that_belongs_to_no_question_comes_with_the_pointer_to_it():
    loose = [{"source": f"## {ELSEWHERE}"}, {"source": verbatim("Stray")}, {"source": "Other"}]
    shown = answer(aside(f"See “{ELSEWHERE}”"), others=loose).html
    assert "Stray" in shown and "Other" not in shown


def test_similar_texts_are_neighbours():
    texts = [
        "the diagonals of the square cross",
        "因为数据不是线性可分的",
        "add up the inequalities",
        "both diagonals cross inside the square",
        "数据线性不可分",
        "I add the four inequalities up",
    ]
    order = by_similarity(tuple(texts))
    assert sorted(order) == list(range(6))
    assert all(abs(order.index(at) - order.index(at + 3)) == 1 for at in range(3))
