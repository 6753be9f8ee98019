"""Reads a roster, a Canvas gradebook or a Moodle worksheet, also after a spreadsheet saved it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from autograder.errors import CourseError

MAX_BYTES = 50 * 2**20
_HEADER_WITHIN = 50
_MOODLE_COLUMNS = 7
PARTICIPANT = re.compile(r"(\D+?) ?([0-9]{1,18})")
ID_TITLES = ("student_id", "id", "username", "login")
LAST_NAME_TITLES = ("last_name", "surname", "family name")

Kind = Literal["canvas", "moodle", "plain"]


def squeezed(text: str) -> str:
    """What is left of a title or a name without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


@dataclass
class Row:
    line: int
    cells: list[str]
    """As they were saved, with any spaces and line ends."""

    def get(self, column: int | None) -> str:
        return "" if column is None else " ".join(self.cells[column].split())


@dataclass
class Sheet:
    name: str
    kind: Kind
    header: list[str]
    rows: list[Row]

    def column(self, *titles: str) -> int | None:
        """The place of the first of these titles that the sheet has."""
        present = [squeezed(title) for title in self.header]
        for title in titles:
            if present.count(squeezed(title)) > 1:
                raise CourseError(f"{self.name} has two columns called {title!r}. Keep one.")
            if squeezed(title) in present:
                return present.index(squeezed(title))
        return None

    def place(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"


@dataclass
class Header:
    """What tells the header row of a sheet that is no roster."""

    columns: tuple[tuple[str, ...], ...]
    """For each column that it needs, the titles that it may have."""
    advice: str

    def kind(self, row: Row, _: list[Row]) -> Kind | None:
        present = set(map(squeezed, row.cells))
        fits = all(present.intersection(map(squeezed, titles)) for titles in self.columns)
        return "plain" if fits else None


def read_sheet(path: Path, wanted: Header | None = None) -> Sheet:
    csv.field_size_limit(MAX_BYTES)  # Moodle puts a whole online text into one cell.
    lines = _read_lines(path)
    for delimiter in ",;\t":
        top = list(islice(_rows(path, lines, delimiter, strict=False), _HEADER_WITHIN))
        for number, header in enumerate(top):
            header.cells = _stripped(header.cells)
            if kind := (wanted.kind if wanted else _kind)(header, top[number + 1 :]):
                rows = islice(_rows(path, lines, delimiter, strict=True), number + 1, None)
                return _tidy(path.name, kind, header, list(rows))
    if wanted:
        raise CourseError(f"{path.name} has no header row that fits. {wanted.advice}")
    raise CourseError(
        f"{path.name} has no header row that names the students. Use a Canvas gradebook (Student, "
        "ID, Section), a Moodle grading worksheet (Identifier), or a list with a student_id or "
        "email column."
    )


def _read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MB.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return file.readlines()
    except UnicodeDecodeError:
        raise CourseError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".') from None


def _rows(path: Path, lines: list[str], delimiter: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                # Spaces at a cell's start are skipped only where they come before a quote.
                exact = next(csv.reader(lines[line - 1 : reader.line_num], delimiter=delimiter))
                yield Row(line, exact if _stripped(exact) == _stripped(cells) else cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise CourseError(f"{path.name}, line {line}: check the quotes ({error}).") from None


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _kind(header: Row, below: list[Row]) -> Kind | None:
    titles = set(map(squeezed, header.cells))
    if len(header.cells) == 1 and ";" in header.cells[0]:
        return None  # "id;;" would pass for one column.
    if {"id", "section"} <= titles and ("student" in titles or _has_canvas_names(header, titles)):
        return "canvas"
    if "identifier" in titles:
        return "moodle"
    if not titles & {*map(squeezed, ("student_id", *LAST_NAME_TITLES))} and _is_foreign_worksheet(
        header, below
    ):
        return "moodle"
    return "plain" if titles & {*map(squeezed, ID_TITLES), "email", "emailaddress"} else None


def _has_canvas_names(header: Row, titles: set[str]) -> bool:
    """Canvas can split the name in two. So can a plain roster, but not in these spellings."""
    return "sisloginid" in titles or header.cells[:2] == ["LastName", "FirstName"]


def _is_foreign_worksheet(header: Row, below: list[Row]) -> bool:
    """Its rows start with one word and a number, and "-" or a time says when they were changed."""
    found = [PARTICIPANT.fullmatch(row.get(0)) for row in below]
    words = {match and match[1] for match in found}
    dated = all(any(re.search(r"^\s*-\s*$|\d:\d\d", cell) for cell in row.cells) for row in below)
    is_wide = sum(map(bool, header.cells)) >= _MOODLE_COLUMNS
    return is_wide and dated and len(words) == 1 and None not in words


def _tidy(name: str, kind: Kind, header: Row, rows: list[Row]) -> Sheet:
    """Every row gets one cell for each title."""
    titled = [place for place, title in enumerate(header.cells) if title]
    for row in rows:
        if any(_stripped(row.cells[len(header.cells) :])):
            raise CourseError(
                f"{name}, line {row.line} has more cells than the header. "
                "A name or a number with a comma needs quotes."
            )
        row.cells = [row.cells[place] if place < len(row.cells) else "" for place in titled]
    titles = [header.cells[place] for place in titled]
    return Sheet(name, kind, titles, [row for row in rows if _stripped(row.cells) != titles])
