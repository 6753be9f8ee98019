"""Reads the wanted parts of a large JSON document, without building the rest.

Values stay `Raw` views of the document until they are asked for. One of the wrong shape is empty.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, BinaryIO, TypeVar, cast

import msgspec
from msgspec import Raw

Shape = TypeVar("Shape")

NULL = Raw(b"null")
_DECODED_WHOLE = 2**20
_TEXT = msgspec.json.Decoder(str | list[str])
_WINDOW = 2**20
_CONTROLS = re.compile(rb"[\0-\x1f]")
_HIGH, _LOW = rb"\\u[dD][89abAB]\w\w", rb"\\u[dD][c-fC-F]\w\w"
_SURROGATES = re.compile(b"(%b%b)|%b|%b" % (_HIGH, _LOW, _HIGH, _LOW))
_OPEN_END = re.compile(rb"(?:%b)?(?:\\(?:u\w{0,3})?)?\Z|[-A-Za-z]{1,9}\Z" % _HIGH)


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


def fields[Shape](value: Raw, shape: type[Shape]) -> Shape:
    try:
        return shape() if value is NULL else cast(Shape, _decoder(cast(Any, shape)).decode(value))
    except msgspec.ValidationError:
        return shape()


def items(value: Raw, most: int) -> list[Raw]:
    """The first items of an array."""
    if value is NULL:
        return []
    if len(value) <= _DECODED_WHOLE:
        return fields(value, list[Raw])[:most]
    return [item for item in msgspec.structs.astuple(fields(value, _first(most))) if len(item)]


@cache
def _first(count: int) -> Any:
    """A struct that is decoded from an array skips the items that it has no field for."""
    slots = [(f"item{number}", Raw, Raw()) for number in range(count)]
    return msgspec.defstruct("First", slots, array_like=True)


def text(value: Raw, most: int) -> str:
    """The first characters of a string, or of an array of strings."""
    if len(value) <= _DECODED_WHOLE:
        try:
            found = _TEXT.decode(value)
            return (found if isinstance(found, str) else "".join(found))[:most]
        except msgspec.DecodeError, UnicodeDecodeError:
            pass
    if memoryview(value)[0] not in b'["':
        return ""
    # Either a run of empty strings, or the start of one string. A character may take two escapes.
    pattern = rb'(?:""[^"]*)++|"((?:[^"\\][\x80-\xbf]{0,3}|\\u....|\\.){1,%d}+)"?' % (2 * most)
    joined, size = bytearray(), 0
    for string in re.finditer(pattern, memoryview(value)):
        line = json.loads(f'"{(string[1] or b"").decode(errors="replace")}"')
        joined += line.encode(errors="replace")
        if (size := size + len(line)) >= most:
            break
    return joined.decode()[:most]


def made_strict(stream: BinaryIO) -> Iterator[bytes]:
    """The document, less what Python's `json` lets pass but the standard does not.

    Control characters in strings are escaped, a lone surrogate becomes `?`, and NaN becomes 0.
    """
    in_string, rest = False, b""
    while (window := stream.read(_WINDOW)) or rest:
        # Bytes that UTF-8 never holds stand in for escapes, so that each quote left is a real one.
        part = rest + window.replace(b"\xfe", b"\xfd").replace(b"\xff", b"\xfd")
        part = part.replace(b"\\\\", b"\xfe").replace(b'\\"', b"\xff")
        open_end = _OPEN_END.search(part, max(0, len(part) - 12)) if window else None
        end = open_end.start() if open_end else len(part)
        part, rest = part[:end], part[end:]
        pieces = _SURROGATES.sub(lambda found: found[1] or b"?", part).split(b'"')
        strings, others = slice(not in_string, None, 2), slice(in_string, None, 2)
        if pieces[strings]:
            joined = b'"'.join(pieces[strings])
            for control in set(_CONTROLS.findall(joined)):
                joined = joined.replace(control, b"\\u%04x" % control[0])
            pieces[strings] = joined.split(b'"')
        if pieces[others]:
            joined = b'"'.join(pieces[others]).replace(b"NaN", b"0").replace(b"Infinity", b"0")
            pieces[others] = joined.split(b'"')
        in_string ^= len(pieces) % 2 == 0
        yield b'"'.join(pieces).replace(b"\xfe", b"\\\\").replace(b"\xff", b'\\"')
