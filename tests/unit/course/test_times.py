"""Dates and spans as people type them."""

from datetime import datetime, timedelta

import pytest

from autograder.course.late import times
from autograder.errors import CourseError

BERLIN = times.find_zone("Europe/Berlin")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-05 23:59",
        "5 March 2027 11:59 pm",
        "Friday, March 5, 2027, 23:59",
        "2027-03-05T22:59Z",
        "2027-03-05 17:59-05:00",
    ],
)
def test_clear_dates(text):
    assert times.read_moment(text, BERLIN) == datetime(2027, 3, 5, 22, 59)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/05/2027 23:59", "could be 05 March or 03 May"),
        ("2027-03-05", "no time of day"),
        ("March 5 23:59", "year"),
        ("13/03/27 23:59", "year"),
        ("2027-03-05 23:59 CST", "several time zones"),
        ("2027-03-05 23:59 UTC+2", "offset"),
        ("2027-03-28 02:30", "does not exist"),
        ("2027-10-31 02:30", "twice"),
        ("soon", "not a date"),
    ],
)
def test_unclear_dates(text, cause):
    with pytest.raises(CourseError, match=cause):
        times.read_moment(text, BERLIN)


def test_spans():
    assert times.read_span("1 day 12h") == timedelta(hours=36)
    for text in ("2", "-1d", "1 month", "", "999999w"):
        with pytest.raises(CourseError):
            times.read_span(text)
