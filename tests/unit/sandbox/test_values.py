"""Values on their way from code under test to a hidden test, and into a stored or a public case."""

import datetime
import json
import pickle
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from msgspec import msgpack

from autograder.grading.public.literals import literal
from autograder.harness.cases import _from_json, as_json
from autograder.harness.code_under_test import ReferenceCode
from autograder.harness.proxy import Remote, Side
from autograder.sandbox import protocol
from autograder.sandbox.values.packing import pack

DAYS = pd.date_range("2026-03-01", periods=3, name="day")
TABLE = pd.DataFrame(
    {
        "text": ["a", None, "c"],
        "number": [1.5, np.nan, -np.inf],
        "count": pd.array([1, None, 3], dtype="Int64"),
        "small": np.array([1, 2, 3], dtype="int8"),
        "flag": pd.array([True, None, False]),
        "date": pd.to_datetime(["2026-01-31", None, "1999-12-31"]),
        "local": DAYS.tz_localize("Europe/Oslo"),
        "utc": DAYS.tz_localize("UTC"),
        "span": pd.to_timedelta([1, None, 36], unit="h"),
        "month": DAYS.to_period("M"),
        "size": pd.Categorical(["s", None, "l"], ["s", "m", "l"], ordered=True),
        "bin": pd.cut([1, 5, 9], [0, 5, 10]),
        "mixed": [datetime.date(2026, 1, 1), (1, "a"), None],
    }
)
TABLES = {
    "every type": TABLE,
    "no rows": TABLE[:0],
    "no columns": TABLE[[]],
    "repeated labels": TABLE[["text", "text"]].set_axis([7, 7, 1]),
    "levels": TABLE.groupby(["text", "date"])[["number"]].agg(["min", "max"]),
    "series": pd.Series([1, 2, 3], DAYS, name=("a", 1)),
    "counts": TABLE["size"].value_counts(),
}


def returned(value, old_values=False):
    code = ReferenceCode("def give(): return value")
    code.namespace["value"] = value
    return Side(code, old_values=old_values).give()


def stored(value):
    return json.loads(as_json({"value": value}), object_hook=_from_json)["value"]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_comes_back_whole_and_can_be_written_as_source(name):
    table = TABLES[name]
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(returned(table), table, check_index_type=True)
    same(stored(table), table, check_index_type=True)
    same(eval(literal(table)), table, check_index_type=True)


@pytest.mark.parametrize(
    "value",
    [
        (1, ("a", [2.5])),
        {1, (2, 3)},
        frozenset({1, 2}),
        {(1, 2): {3}, datetime.date(2026, 1, 1): 1, DAYS[0]: 2},
        datetime.datetime(2026, 1, 1, 12),
        datetime.timedelta(-1, 5),
        DAYS[0].tz_localize("Asia/Tokyo"),
        np.datetime64("2026-01-01"),
    ],
    ids=repr,
)
def test_a_value_equals_itself(value):
    got = returned(value)
    assert got == value and value == got and not got != value  # noqa: SIM202
    assert isinstance(got, type(value))
    assert pickle.loads(pickle.dumps(got)) == eval(literal(got)) == stored(value) == value


def test_tuples_and_sets_are_still_lists():
    pair, letters = returned((1, 2)), returned({"a", "b"})
    assert pair == [1, 2] == pytest.approx(pair) and pair != (2, 1) and pair != {1, 2}
    assert isinstance(pair, list) and [*pair, 3] == pair + [3]  # noqa: RUF005
    assert np.arange(5)[pair].tolist() == [1, 2]
    assert sorted(letters) == ["a", "b"] and letters[0] in "ab"
    assert {"a"} < letters <= {"a", "b"} and letters - {"a"} == {"b"} and letters.isdisjoint("c")
    assert returned({0, 8}) == returned({8, 0})
    assert returned(namedtuple("Fit", "slope offset")(2, 3)).offset == 3


def test_a_read_only_argument_arrives_as_a_copy_that_can_be_changed():
    array = np.broadcast_to(np.ones(2), 2)
    assert Side(ReferenceCode("def f(a): a += 1; return a")).f(array).tolist() == [2, 2]


def test_old_values_are_those_of_the_first_release():
    assert type(returned((1, 2), old_values=True)) is list
    assert returned(TABLE, old_values=True).shape == [3, 13]


@pytest.mark.parametrize("table", [pd.Series([object()]), pd.DataFrame(index=range(10**6))])
def test_a_table_that_is_not_plain_or_too_large_stays_behind_a_proxy(table):
    assert type(returned(table)) is Remote and len(returned(table)) == len(table)


@pytest.mark.parametrize(
    "parts",
    [
        ["objects", [1], "Sparse[int]"],
        ["zoned", np.array([0], "M8[s]"), "dateutil/../../etc/passwd"],
        ["range", 0, 10**12, 1, None],
        ["series", ["numbers", np.zeros(2)], ["range", 0, 3, 1, None], None],
        ["unknown"],
    ],
)
def test_a_table_that_makes_no_sense_is_refused(parts):
    reply = msgpack.encode([msgpack.Ext(7, pack(parts, id))])
    with pytest.raises(ValueError, match="cannot be read"):
        protocol.reply_decoder(str).decode(reply)
