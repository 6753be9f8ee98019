"""A tree edit finds whole nodes, whatever the layout, and follows renamed variables."""

import ast

import pytest

from autograder.adaptation.renames import follow
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.suite import insert_after, insert_before, replace

SOURCE = """
def f(x, xs):
    '''Return x + 1.'''
    total = (
        x  # not x + 1
        + 1
    )
    for each in xs[1:, 0]:
        total += each * x
    return total
"""


def edited(*edits, source=SOURCE, namings=()):
    """The function's body, less its docstring."""
    text = Solutions({"a": source}, namings).edited("a", edits)
    return text and "\n".join(map(ast.unparse, ast.parse(text).body[0].body[1:]))


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (replace("x+1", "x - 1"), "total = x - 1\n"),
        (replace("x", "x + 2"), "each * (x + 2)"),
        (replace("total", "0"), "total += each * x\nreturn 0"),
        (replace("each * ...", "-(...)"), "total += -x"),
        (replace("total += ...", ""), "0]:\n    pass"),
        (replace("for each in ...:", "for each in reversed(...):"), "reversed(xs[1:, 0]):\n    t"),
        (insert_before("total += ...", "if each:\n    break"), "        break\n    total +="),
        (insert_after("for each in ...:", "print(each)"), "0]:\n    print(each)\n    total"),
        (insert_after("total = ...", "y = 2") | replace("2", "3"), "1\ny = 3\nfor"),
    ],
)
def test_an_edit_changes_whole_nodes(edit, expected):
    assert expected in edited(edit)


@pytest.mark.parametrize(
    "edit",
    [
        replace("x + 10", "0"),
        replace("1 * x", "0"),
        replace("total = x", "total = 0"),
        insert_before("each * x", "pass"),
        replace("x", "0") | replace("absent", "0"),
        replace("x", "0").only("b"),
    ],
)
def test_an_edit_does_not_fit_part_of_a_node(edit):
    assert edited(edit) is None


@pytest.mark.parametrize("old", ["(x", "= x", "a = 1\nb = 2", "... + ...", ""])
def test_what_cannot_be_looked_for_is_refused(old):
    with pytest.raises(ValueError, match="`"):
        replace(old, "0")


def test_text_edits_combine_with_tree_edits():
    assert "total -= each * 2" in edited(replace("each * x", "each * 2"), {"+=": "-="})


def renamed(source, **names):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in ("id", "arg"):
            if getattr(node, field, None) in names:
                setattr(node, field, names[getattr(node, field)])
    return ast.unparse(tree)


def after_builds(*sources):
    namings = []
    for built, now in zip((SOURCE, *sources), sources, strict=False):
        namings = follow(namings, {"a": built}, {"a": now})
    return {"source": sources[-1], "namings": namings}


def test_edits_follow_renames_whichever_names_they_were_written_with():
    second = renamed(SOURCE, total="result", each="item")
    third = renamed(second, result="answer", x="item", item="x")
    for total, each in (("total", "each"), ("result", "item")):
        edit = insert_before(f"{total} += ...", f"{each} = -{each} * x")
        assert "x = -x * item\n    answer +=" in edited(edit, **after_builds(second, third))
    newest = insert_before("answer += ...", "x = 0")
    assert "x = 0\n    answer +=" in edited(newest, **after_builds(second, third))


def test_a_renamed_variable_stays_apart_from_an_edits_own():
    edit = insert_before("return ...", "half = x / 2\nx = half") | replace("x / 2", "x / 3")
    text = edited(edit, **after_builds(renamed(SOURCE, total="half")))
    assert "half_of_the_edit = x / 3\nx = half_of_the_edit\nreturn half" in text


def test_a_rename_is_followed_beside_other_changes():
    changed = renamed(SOURCE, total="result").replace("    for", "    xs = xs.copy()\n    for")
    assert "result -= each" in edited(
        replace("total += ...", "total -= ..."), **after_builds(changed)
    )


def test_using_another_variable_is_no_rename():
    assert after_builds(SOURCE.replace("each * x", "each * total"))["namings"] == []
