"""Cases are drawn once and stored. They change only with the code that draws them."""

import itertools
import json
import runpy

import msgspec
import numpy as np
import pytest

from autograder.errors import CourseError
from autograder.harness.cases import FORMAT, CaseStore, as_json

SUITE = """
import numpy as np
from hypothesis import given, settings, strategies as st

LARGEST = 3
NUMBERS = st.integers(0, LARGEST)
UNUSED = 1

@settings(max_examples=20, database=None, deadline=None, derandomize=True)
@given(x=NUMBERS)
def test_it(work, x):
    raise RuntimeError("The body never runs.")
"""


@pytest.fixture
def load(tmp_path):
    """`load(text)` gives a new store on the same folder, and the cases of the test in `text`."""
    numbers = itertools.count()

    def load(text=SUITE):
        path = tmp_path / f"test_{next(numbers)}.py"  # A process reads each file only once.
        path.write_text(text)
        store = CaseStore(tmp_path)
        return store, store.cases(runpy.run_path(str(path))["test_it"], {})

    return load


@pytest.fixture
def stored(load, tmp_path):
    """The suite's file of cases, with one that its strategy cannot draw."""
    path = tmp_path / "cases.json"
    content, _ = new_content(load()[0])
    path.write_bytes(content.replace(b'{"x":3}', b'{"x":99}'))
    return path


def new_content(store):
    return msgspec.structs.astuple(store.new_content())


def drawing(strategy):
    return SUITE.replace("x=NUMBERS", f"x={strategy}")


def test_cases_are_distinct_and_the_smallest_come_first(load):
    store, cases = load(drawing("st.sampled_from([[1, 2], [10], [2], [2]])"))
    assert cases == [{"x": [2]}, {"x": [10]}, {"x": [1, 2]}]
    assert new_content(store)[1] == ["test_it"]


@pytest.mark.parametrize(
    "edit",
    [("never runs", "is new"), ("UNUSED = 1", "UNUSED = 2"), ("\n@settings", "\n\n\n@settings")],
)
def test_stored_cases_outlast_other_edits(load, stored, edit):
    store, cases = load(SUITE.replace(*edit))
    assert cases == [{"x": x} for x in (0, 1, 2, 99)]
    assert store.new_content() is None


@pytest.mark.parametrize(
    "edit",
    [("LARGEST = 3", "LARGEST = 4"), ("(0, L", "(1, L"), ("=20", "=21"), ("S)", "S | NUMBERS)")],
)
def test_an_edit_to_what_draws_them_replaces_the_cases(load, stored, edit):
    store, cases = load(SUITE.replace(*edit))
    assert {"x": 3} in cases and {"x": 99} not in cases
    assert list(json.loads(new_content(store)[0])["cases"].values()) == [cases]


def test_only_helper_modules_that_use_hypothesis_count(load, stored, tmp_path):
    (tmp_path / "compare.py").write_text("MARGIN = 1")
    assert {"x": 99} in load()[1]
    (tmp_path / "strategies.py").write_text("import hypothesis")
    assert {"x": 99} not in load()[1]


def test_cases_that_no_test_uses_are_dropped(stored, tmp_path):
    content, drawn_for = new_content(CaseStore(tmp_path))
    assert (json.loads(content)["cases"], drawn_for) == ({}, [])


def test_values_keep_their_types_and_arrays_are_read_only(load, tmp_path):
    value = "(np.float32([[0.1], [np.nan]]), np.zeros((0, 2)), [np.int64(1), None, {'é': 0.1}])"
    text = drawing(f"st.just({value})")
    (tmp_path / "cases.json").write_bytes(new_content(load(text)[0])[0])
    store, (case,) = load(text)
    assert store.new_content() is None and type(case["x"]) is tuple
    array, empty, rest = case["x"]
    np.testing.assert_array_equal(array, np.float32([[0.1], [np.nan]]), strict=True)
    assert not array.flags.writeable
    assert (empty.shape, rest) == ((0, 2), [1, None, {"é": 0.1}])


@pytest.mark.parametrize("value", [range(2), 1j])
def test_only_plain_data_is_a_case(value):
    with pytest.raises(CourseError, match=f"drew a {type(value).__name__}"):
        as_json({"x": [value]})


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "cases.json").write_text(json.dumps({"format": FORMAT + 1, "cases": {}}))
    with pytest.raises(CourseError, match=r"cases\.json"):
        CaseStore(tmp_path)
