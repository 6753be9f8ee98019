"""Reads the cells of a notebook of any format version, trusting nothing about its shape.

nbformat is not used here: it refuses much that can be graded, and takes 0.7 s to import.
"""

import itertools
import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Raw, Struct

from autograder.intake import lazy_json, size_limits
from autograder.intake.lazy_json import NULL, fields, items
from autograder.intake.loader import without_loader
from autograder.intake.size_limits import Room, Unreadable
from autograder.text import printable

_OUTPUTS_PER_CELL = 6
_OUTPUT_CHARACTERS = 2000
_PLOT_CHARACTERS = 500_000
_PICTURES_PER_CELL = 10
_ID_CHARACTERS = 300
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")
_PICTURE = re.compile(rb'image/(png|jpeg|gif|webp)(?:;base64,|"\s*:\s*")([A-Za-z0-9+/=]+)["\\)]')
_INLINE_PICTURE = re.compile(rb"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+(?=[\"\\)])")
_PICTURE_NAME = re.compile(rb'("[^"]*")\s*:\s*\{\s*"\Z')
_PASTED = "pasted"
_OTHER_FILES = {
    b"%PDF": "a PDF, not a notebook or a Python file",
    b"version https://git-lfs": "a Git LFS pointer, not the file itself",
    b"bplist00": "an iCloud placeholder, not the file itself",
    b"[InternetShortcut]": "a link to OneDrive or another site, not the file itself",
    bytes(100): "filled with zeros, as is a cloud drive's placeholder for a file not downloaded",
}
_SLICE = 2**16


def squeeze(text: str) -> str:
    """Text as compared by content: editors change white space freely."""
    if len(text) > _SLICE:  # A list of a million words is large.
        return "".join(squeeze(text[at : at + _SLICE]) for at in range(0, len(text), _SLICE))
    return "".join(text.split())


class Output(NamedTuple):
    text: str = ""
    png: str = ""
    """In base64."""


class _NamedPicture(str):
    name: str


def name_of(picture: str) -> str:
    """What its cell's text calls it, after `attachment:`."""
    return picture.name if isinstance(picture, _NamedPicture) else ""


@dataclass
class Cell:
    kind: str
    source: str
    grade_id: str = ""
    cell_id: str = ""
    outputs: list[Output] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    """Those pasted into a text cell, as data URLs. One that there is no room for is empty."""
    is_loader: bool = False
    """It set up the assignment's files and holds nothing else. Its source is blank."""

    @cached_property
    def squeezed(self) -> str:
        return squeeze(self.source)


class _Sheet(Struct):
    cells: Raw = NULL
    worksheets: Raw = NULL  # Format 3 had these.


class _Cell(Struct):
    cell_type: Raw = NULL
    id: Raw = NULL
    metadata: Raw = NULL
    source: Raw = NULL
    input: Raw = NULL
    outputs: Raw = NULL
    attachments: Raw = NULL


class _Metadata(Struct):
    id: Raw = NULL
    nbgrader: Raw = NULL
    grade_id: Raw = NULL


class _Output(Struct, rename={"png": "image/png", "plain": "text/plain"}):
    text: Raw = NULL
    data: Raw = NULL
    png: Raw = NULL
    plain: Raw = NULL


def other_kind_of_file(name: str, head: bytes) -> str | None:
    kinds = (kind for start, kind in _OTHER_FILES.items() if head.startswith(start))
    return next((f"{name} is {kind}." for kind in kinds), None)


def has_conflict_markers(text: str) -> bool:
    return "<<<<<<< " in text and bool(re.search(r"^>{7} ", text, re.M))


def read_text_file(name: str, stream: BinaryIO, most: int) -> bytes:
    if stream.read(len(BOM_UTF8)) != BOM_UTF8:
        stream.seek(0)
    content = stream.read(most)  # Without a size, a buffered file is copied twice.
    if problem := other_kind_of_file(name, content):
        raise Unreadable(problem)
    if not content or content.isspace():
        raise Unreadable(f"{name} is empty.")
    if b"\0" in content[:1000]:
        raise Unreadable(f"{name} is not UTF-8 text. It may be a binary file, or UTF-16.")
    return content


def read_notebook(name: str, stream: BinaryIO, room: Room) -> list[Cell]:
    try:
        return _cells(name, _document(name, stream), room)
    except RecursionError:
        raise Unreadable(f"{name} is damaged: its JSON is nested too deeply.") from None


def _document(name: str, stream: BinaryIO) -> Raw:
    content = read_text_file(name, stream, size_limits.MAX_FILE_BYTES)
    try:
        return msgspec.json.decode(content, type=Raw)
    except msgspec.DecodeError:
        has_markers = re.search(rb"[\r\n](?:<{7}|>{7})\s", content) or content[:8] == b"<<<<<<< "
        cause = "damaged or cut short" if re.match(rb"\s*{", content) else "not a notebook"
    if has_markers:
        raise Unreadable(f"{name} holds Git conflict markers (<<<<<<<): a merge was not finished.")
    stream.seek(stream.tell() - len(content))
    del content
    strict = bytearray()
    for part in lazy_json.made_strict(stream):
        strict += part
        if len(strict) > 1.2 * size_limits.MAX_FILE_BYTES:
            raise Unreadable(f"{name} is damaged: it is full of control characters.")
    try:
        return msgspec.json.decode(strict, type=Raw)
    except msgspec.DecodeError as error:
        raise Unreadable(f"{name} is {cause}: its JSON cannot be read ({error}).") from None


def _cells(name: str, document: Raw, room: Room) -> list[Cell]:
    most, top = size_limits.MAX_CELLS, fields(document, _Sheet)
    raw: list[Raw] = []
    for sheet in (top, *(fields(sheet, _Sheet) for sheet in items(top.worksheets, most + 1))):
        raw += items(sheet.cells, most + 1)
        if len(raw) > most:
            raise Unreadable(f"{name} has at least {len(raw)} cells, over the limit of {most}.")
    if not raw:
        raise Unreadable(f"{name} holds no notebook cells.")
    cells, lengths = [], {"code": 0, "markdown": 0}
    for value in raw:
        cell = _cell(fields(value, _Cell), room)
        lengths[cell.kind] += len(cell.source)
        check_length(name, lengths["code"], lengths["markdown"])
        cells.append(cell)
    return cells


def check_length(name: str, code: int, text: int = 0) -> None:
    for length, most, what in (
        (code, size_limits.MAX_SOURCE_CHARACTERS, "code"),
        (text, size_limits.MAX_ALL_TEXT_CHARACTERS, "text"),
    ):
        if length > most:
            raise Unreadable(f"{name} is over the limit of {most:,} characters of {what}.")


def _cell(raw: _Cell, room: Room) -> Cell:
    metadata = fields(raw.metadata, _Metadata)
    is_text = _text(raw.cell_type, _ID_CHARACTERS) in ("markdown", "heading", "raw")
    source = raw.input if raw.source is NULL else raw.source
    outputs = (_output(fields(output, _Output)) for output in items(raw.outputs, _OUTPUTS_PER_CELL))
    # A pasted image can be megabytes of text, and is no reason to refuse the work.
    most = size_limits.MAX_TEXT_CHARACTERS if is_text else size_limits.MAX_SOURCE_CHARACTERS + 1
    if rest := without_loader(memoryview(source), rb"\n"):
        source = Raw(rest)
    text = _text(_without_pictures(source) if is_text else source, most)
    return Cell(
        kind="markdown" if is_text else "code",
        source=text,
        is_loader=bool(rest) and not text.strip(),
        grade_id=_text(fields(metadata.nbgrader, _Metadata).grade_id, _ID_CHARACTERS),
        cell_id=_text(raw.id, _ID_CHARACTERS) or _text(metadata.id, _ID_CHARACTERS),
        outputs=[output for output in outputs if any(output) and room.for_output(*output)],
        pictures=_pictures(raw.attachments, room) + _pictures(source, room) if is_text else [],
    )


def _output(raw: _Output) -> Output:
    data = fields(raw.data, _Output)
    png = _text(data.png, _PLOT_CHARACTERS + 1)
    if len(png) <= _PLOT_CHARACTERS and _BASE64.fullmatch(png):
        return Output(png=png)
    text = _text(raw.text, _OUTPUT_CHARACTERS + 1) or _text(data.plain, _OUTPUT_CHARACTERS + 1)
    cut = "\n[output cut]" if len(text) > _OUTPUT_CHARACTERS else ""
    return Output(text[:_OUTPUT_CHARACTERS] + cut)


def _pictures(value: Raw, room: Room) -> list[str]:
    if value is NULL:
        return []
    return [
        _named(found) if room.for_picture(found.end() - found.start()) else ""
        for found in itertools.islice(_PICTURE.finditer(memoryview(value)), _PICTURES_PER_CELL)
    ]


def _named(found: re.Match[bytes]) -> str:
    picture = _NamedPicture(f"data:image/{found[1].decode()};base64,{found[2].decode()}")
    key = _PICTURE_NAME.search(found.string, max(0, found.start() - _ID_CHARACTERS), found.start())
    picture.name = _text(Raw(bytes(key[1])), _ID_CHARACTERS) if key else _PASTED
    return picture


def _without_pictures(source: Raw) -> Raw:
    """Colab pastes a picture into the text, where it would push what follows past the limit."""
    if not _INLINE_PICTURE.search(memoryview(source)):
        return source
    name = f"attachment:{_PASTED}".encode()
    return Raw(_INLINE_PICTURE.sub(name, memoryview(source), count=_PICTURES_PER_CELL))


def _text(value: Raw, most: int) -> str:
    if value is NULL:
        return ""
    return _tidy(lazy_json.text(value, 2 * most + 2))[:most]  # Line ends may shrink by half.


def text_of(value: object) -> str:
    """Notebooks store text as a string or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return _tidy(printable(text))


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
