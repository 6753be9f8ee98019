"""Edits to the text of a solution."""

from autograder.diagnosis.edits import after, apply_edit, before

SOURCE = """\
def total(values):
    result = 0
    for value in values:
        result += value
    return result"""


def lines(*edits):
    source = SOURCE
    for edit in edits:
        source = apply_edit(source, edit)
    return source.split("\n")


def test_every_occurrence_is_replaced():
    assert apply_edit("a + a\nb + a", {"a": "c"}) == "c + c\nb + c"


def test_an_edit_fits_only_if_all_of_its_keys_do():
    assert apply_edit(SOURCE, {"+=": "-=", "absent": "x"}) is None


def test_a_later_key_sees_the_earlier_replacement():
    assert apply_edit("a", {"a": "b", "b": "c"}) == "c"
    assert apply_edit("a", {"b": "c", "a": "b"}) is None


def test_keys_and_replacements_are_plain_text():
    assert apply_edit("a.b axb", {"a.b": r"\1"}) == r"\1 axb"


def test_added_lines_take_the_indentation_of_the_line_they_join():
    assert lines(before("result +=", "if value < 0:\n    continue"))[3:6] == [
        "        if value < 0:",
        "            continue",
        "        result += value",
    ]
    assert lines(after("result = 0", "count = 0"))[1:3] == ["    result = 0", "    count = 0"]


def test_each_occurrence_has_its_own_indentation():
    assert apply_edit("f()\n  f()", after("f()", "g()")) == "f()\ng()\n  f()\n  g()"


def test_insertions_at_one_anchor_combine():
    edits = before("return result", "first()"), before("return result", "second()")
    assert lines(*edits)[4:] == ["    first()", "    second()", "    return result"]
