"""The three-way merge of lines."""

import ast
import codecs
import difflib
import textwrap
from collections.abc import Sequence
from typing import Any

from merge3 import Merge3

from autograder.upgrade.conflicts import FileMerge
from autograder.upgrade.contents import lines_of


class _Matcher(difflib.SequenceMatcher[bytes]):
    """By default, frequent lines match nothing in a long file, which makes needless conflicts."""

    def __init__(self, isjunk: Any, a: Sequence[bytes], b: Sequence[bytes]) -> None:
        super().__init__(isjunk, a, b, autojunk=False)


def merge_text(merge: FileMerge, old: bytes, own: bytes, new: bytes) -> bytes:
    lines = merge_lines(merge, "", *map(lines_of, (old, own, new)))
    return saved_like(own, b"".join(line + b"\n" for line in lines))


def saved_like(own: bytes, content: bytes) -> bytes:
    """`content`, with the line ends and the byte order mark of the instructor's file."""
    mark = codecs.BOM_UTF8 if own.startswith(codecs.BOM_UTF8) else b""
    end = b"\r\n" if b"\r\n" in own else b"\n"
    return mark + b"".join(line + end for line in lines_of(content))


def merge_lines(
    merge: FileMerge, within: str, old: list[bytes], own: list[bytes], new: list[bytes]
) -> list[bytes]:
    """`within` begins the place of each conflict."""
    merged: list[bytes] = []
    for region in Merge3(old, own, new, sequence_matcher=_Matcher).merge_regions():  # type: ignore[arg-type]
        match region:
            case "conflict", old_start, old_end, own_start, own_end, new_start, new_end:
                ours, theirs = own[own_start:own_end], new[new_start:new_end]
                if old_start == old_end and merge.path.endswith(".py") and _coexist(ours, theirs):
                    merged += theirs + ours
                else:
                    shown = _text(ours), _text(theirs)
                    merged += merge.settle(f"{within}line {own_start + 1}", ours, theirs, shown)
            case side, start, end:
                merged += {"unchanged": old, "a": own, "same": own, "b": new}[side][start:end]
    return merged


def _text(lines: list[bytes]) -> str:
    return b"\n".join(lines).decode(errors="replace")


def _coexist(one: list[bytes], other: list[bytes]) -> bool:
    """Whether two additions at one place are independent, as two tests or two mistakes are."""
    first, second = _definitions(one), _definitions(other)
    return bool(first and second) and first.isdisjoint(second)


def _definitions(lines: list[bytes]) -> set[str]:
    """The names of whole functions, classes, imports and list items that have an `id`. Empty if
    the lines hold anything else, since its order or its context may matter."""
    try:
        body = ast.parse(textwrap.dedent(_text(lines))).body
    except SyntaxError:
        return set()
    names = set()
    for node in body:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.Import() | ast.ImportFrom():
                names |= {alias.asname or alias.name for alias in node.names}
            case ast.Expr(ast.Tuple([ast.Call(keywords=[ast.keyword("id", value), *_])])):
                names.add(ast.unparse(value))
            case _:
                return set()
    return names
