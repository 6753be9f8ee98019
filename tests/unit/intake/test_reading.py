"""Reading uploads, without running them."""

import io
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.files import write_tree
from autograder.intake import lazy_json
from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.upload import Upload, read_upload
from autograder.layout import Course
from autograder.text import printable

from support import awkward, notebooks
from support.notebooks import answered


@pytest.mark.parametrize(
    ("old", "new", "role"),
    [
        ("# YOUR CODE HERE", "\n        # see the cell above", "stub"),
        ('"""The adaptive', '"""My adaptive', "stub"),
        ("import numpy", "%%time\nimport numpy", "stub"),
        ("raise NotImplementedError()", "return X", "own"),
        ("eta=0.05", "eta=0.5", "own"),
    ],
)
def test_a_stub_is_untouched_until_its_code_changes(pristine_course, old, new, role):
    assert old in awkward.stub("adaline")
    notebook = answered(adaline=awkward.stub("adaline").replace(old, new, 1))
    handout = Handout(Course(pristine_course).assignment("neurons"))
    answers = read_answers(Upload({awkward.NAME: notebooks.as_bytes(notebook)}), handout)
    assert [code.role for code in answers.code] == ["own", role, "own"]


AWKWARD_TEXT = st.lists(
    st.sampled_from(['"', "\\", "\n", "\0", "é", "😀", "\ud83d ", " \ude00", "NaN", "u", "ud83d"])
).map("".join)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(lines=st.lists(AWKWARD_TEXT), window=st.integers(1, 30), most=st.integers(1, 60))
def test_json_read_in_pieces_agrees_with_the_standard_library(lines, window, most):
    content = json.dumps([float("nan"), *lines, float("-inf")]).encode().replace(b"\\u0000", b"\0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lazy_json, "_WINDOW", window)
        patch.setattr(lazy_json, "_DECODED_WHOLE", 0)
        strict = b"".join(lazy_json.made_strict(io.BytesIO(content)))
        raw = msgspec.json.decode(strict, type=msgspec.Raw)
        assert msgspec.json.decode(strict) == [0, *map(printable, lines), 0]
        assert lazy_json.text(raw, most) == printable("".join(lines))[:most]
        assert len(lazy_json.items(raw, 3)) == min(3, len(lines) + 2)


def test_files_left_on_disk_have_the_fingerprint_of_their_content(tmp_path):
    files = {"a.csv": b"1" * 5_000_000, "b/c.txt": b"2"}
    write_tree(tmp_path, files)
    upload = read_upload(tmp_path)
    assert upload.fingerprint() == Upload(files).fingerprint() == "de6dd57c378e33fba3cfa2eb85f784ce"
    assert upload.portable().files == files
