"""Text for people, and for spreadsheets."""

import re
from collections.abc import Iterator


def named(students: list[str], most: int = 10) -> str:
    """For a message that may concern a whole class."""
    more = f" and {len(students) - most} more" if len(students) > most else ""
    return ", ".join(students[:most]) + more


def printable(text: str) -> str:
    """File names and JSON strings can hold lone surrogates, which cannot be stored or shown."""
    return text.encode(errors="replace").decode()


def as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. A number or a dash is none."""
    is_formula = isinstance(value, str) and re.match(r"\s*[=+@-](?![\d.,]*$)", value)
    return f"'{value}" if is_formula else value


def aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip()
