"""Reads the cells of a notebook of any format version, trusting nothing about its shape.

nbformat is not used here: it refuses much that can be graded, and takes 0.7 s to import.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.intake.limits import (
    MAX_CELLS,
    MAX_SOURCE_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    Unreadable,
)
from autograder.intake.upload import printable


@dataclass
class Cell:
    kind: str
    source: str
    grade_id: str = ""
    cell_id: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)


def decode(name: str, content: bytes) -> str:
    if content.startswith(b"%PDF"):
        raise Unreadable(f"{name} is a PDF, not a notebook or a Python file.")
    text = content.decode("utf-8-sig", errors="replace")
    if not text.strip():
        raise Unreadable(f"{name} is empty.")
    if "\0" in text[:1000]:
        raise Unreadable(f"{name} is not UTF-8 text. It may be a binary file, or UTF-16.")
    return text


def read_notebook(name: str, content: bytes) -> list[Cell]:
    text = decode(name, content)
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = "damaged or cut short" if text.lstrip()[0] == "{" else "not a notebook"
        raise Unreadable(f"{name} is {cause}: its JSON cannot be read ({error}).") from None
    sheets = [document, *_list(_field(document, "worksheets"))]  # Format 3 had worksheets.
    raw = [cell for sheet in sheets for cell in _list(_field(sheet, "cells"))]
    if not raw:
        raise Unreadable(f"{name} holds no notebook cells.")
    if len(raw) > MAX_CELLS:
        raise Unreadable(f"{name} has {len(raw)} cells, over the limit of {MAX_CELLS}.")
    cells = [_cell(cell) for cell in raw if isinstance(cell, dict)]
    check_length(name, sum(len(cell.source) for cell in cells if cell.kind == "code"))
    return cells


def check_length(name: str, characters: int) -> None:
    if characters > MAX_SOURCE_CHARACTERS:
        raise Unreadable(
            f"{name} is over the limit of {MAX_SOURCE_CHARACTERS:,} characters of code."
        )


def _cell(raw: dict[str, Any]) -> Cell:
    kind = raw.get("cell_type")
    metadata = raw.get("metadata")
    is_text, source = kind in ("markdown", "heading", "raw"), raw.get("source", raw.get("input"))
    return Cell(
        kind="markdown" if is_text else "code",
        # A pasted image can be megabytes of text, and is no reason to refuse the work.
        source=text_of(source)[: MAX_TEXT_CHARACTERS if is_text else None],
        grade_id=text_of(_field(_field(metadata, "nbgrader"), "grade_id")),
        cell_id=text_of(raw.get("id") or _field(metadata, "id")),
        outputs=[output for output in _list(raw.get("outputs")) if isinstance(output, dict)],
    )


def text_of(value: object) -> str:
    """Notebooks store text as a string or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return printable(text).replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, dict) else None


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
