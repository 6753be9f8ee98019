"""Dates as people type them. Stored times are in UTC without a zone, as nbgrader has them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz

from autograder.errors import CourseError

_EXAMPLE = "Write it as 2027-03-05 23:59."
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SPAN = re.compile(
    r"(\d{1,6}(?:\.\d+)?) *(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) *"
)
_LONGEST_SPAN = timedelta(days=3650)


def now() -> datetime:
    return as_stored(datetime.now(UTC))


def as_stored(when: datetime, zone: tzinfo | None = None) -> datetime:
    """`zone` is that of a time which states none."""
    return when.replace(tzinfo=when.tzinfo or zone or UTC).astimezone(UTC).replace(tzinfo=None)


def on_clock(stored: datetime, zone: tzinfo | None) -> datetime:
    return stored.replace(tzinfo=UTC).astimezone(zone or UTC)


def show(stored: datetime, zone: tzinfo | None) -> str:
    return f"{on_clock(stored, zone):%a %Y-%m-%d %H:%M} {zone or 'UTC'}"


def find_zone(name: str) -> ZoneInfo:
    """Abbreviations are refused: CST is three zones, and EST ignores summer time."""
    try:
        if "/" in name or name == "UTC":
            return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        pass
    raise CourseError(
        f"{name!r} is not a time zone's name. Give one such as America/New_York, "
        "Europe/Berlin or UTC."
    )


def read_clock(text: str) -> datetime:
    """A date and a time that can be read in one way only. It has a zone if the text has one."""
    year_leads = re.match(r"\s*\d{4}", text)
    try:
        # A part that the text lacks comes from the default, so the two readings differ.
        first, second = (
            parser.parse(text, default=default, tzinfos=_only_offsets)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
        swapped = parser.parse(text, dayfirst=not year_leads, tzinfos=_only_offsets)
        first.utcoffset()
    except ValueError, OverflowError:
        raise CourseError(f"{text!r} is not a date and a time. {_EXAMPLE}") from None
    if first.date() != second.date() or str(first.year) not in text or first.year < 1970:
        raise CourseError(f"{text!r} needs a day, a month and a year of four digits. {_EXAMPLE}")
    if first != second:
        raise CourseError(f"{text!r} has no time of day. {_EXAMPLE}")
    if first != swapped:
        raise CourseError(f"{text!r} could be {first:%d %B} or {swapped:%d %B}. {_EXAMPLE}")
    if re.search(r"(UTC|GMT) *[+-]", text):  # dateutil gives these the opposite sign.
        raise CourseError(f"Write the offset in {text!r} by itself, as in 23:59+02:00.")
    return first


def _only_offsets(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise CourseError(f"{name} can mean several time zones. Leave it out, and give --zone.")
    return offset


def read_moment(text: str, zone: tzinfo | None) -> datetime:
    """The stored time for `text`, which is on the clock of `zone` unless it has an offset."""
    when = read_clock(text)
    if when.tzinfo is None:
        if zone is None:
            raise CourseError(
                f"{text!r} has no time zone. Set one with `autograder deadline --zone`, "
                "such as --zone Europe/Berlin, or add an offset, as in 23:59+01:00."
            )
        if not tz.datetime_exists(when, zone):
            raise CourseError(f"{text} does not exist in {zone}: the clocks go forward then.")
        if tz.datetime_ambiguous(when, zone):
            offset = when.replace(tzinfo=zone).strftime("%z")
            raise CourseError(
                f"{text} comes twice in {zone}: the clocks go back then. "
                f"Add the offset, which is {offset} the first time."
            )
    return as_stored(when, zone)


def read_span(text: str) -> timedelta:
    spelled = text.strip().lower()
    if spelled != "0" and (not spelled or _SPAN.sub("", spelled)):
        raise CourseError(f"{text!r} is not a length of time. Write it as 15m, 36h, 2d or 1w.")
    parts = (timedelta(**{_UNITS[unit[0]]: float(n)}) for n, unit in _SPAN.findall(spelled))
    span = sum(parts, timedelta())
    if span > _LONGEST_SPAN:
        raise CourseError(f"{text!r} is over the limit of {_LONGEST_SPAN.days} days.")
    return span


def parse_timestamp(content: bytes) -> datetime | None:
    """In UTC without a zone, as nbgrader stores times."""
    try:
        text = content[:100].decode("utf-8-sig").strip()
        stamp, _, place = text.rpartition(" ")
        if re.fullmatch(r"[A-Z]\w+(/[\w+-]+)+", place) and (
            zone := tz.gettz(place)
        ):  # From nbgrader's `Exchange.timezone`.
            return as_stored(parser.parse(stamp).replace(tzinfo=zone))
        when = parser.parse(text, tzinfos=lambda name, offset: offset or tz.gettz(name or "UTC"))
    except ValueError, OverflowError:
        return None
    return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
