"""Brings the kit's changes to an assignment's settings into `autograder.toml`."""

import json
import tomllib
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit

from autograder.errors import CourseError
from autograder.upgrade.conflicts import FileMerge
from autograder.upgrade.contents import lines_of
from autograder.upgrade.merge_text import saved_like

Keys = tuple[str, ...]


def merge_settings(
    merge: FileMerge, name: str, old: dict[str, Any], own: bytes, new: dict[str, Any]
) -> bytes:
    """`old` and `new` are the assignment's table. `own` is the whole file, comments and all."""
    document = tomlkit.parse(b"".join(line + b"\n" for line in lines_of(own)))
    prefix = ("assignments", name)
    olds, news = dict(_flat(old, prefix)), dict(_flat(new, prefix))
    owns = dict(_flat(document.unwrap(), ()))
    merged = {
        keys: merge.pick(".".join(keys), olds.get(keys), owns.get(keys), news.get(keys))
        for keys in olds | news
    }
    changes = {keys: value for keys, value in merged.items() if value != owns.get(keys)}
    for keys, value in changes.items():
        _put(document, keys, value)
    text, wanted = tomlkit.dumps(document), owns | changes
    # Among dotted keys, a new table would swallow the lines after it.
    if dict(_flat(tomllib.loads(text), ())) != {k: v for k, v in wanted.items() if v is not None}:
        told = (f"{'.'.join(keys)} = {json.dumps(value)}" for keys, value in changes.items())
        raise CourseError(
            f"The kit's new settings do not fit the layout of {merge.path}, so nothing was "
            f"changed. Set them yourself, removing any that is null: {'; '.join(told)}"
        )
    return saved_like(own, text.encode()) if changes else own


def _flat(table: dict[str, Any], above: Keys) -> Iterator[tuple[Keys, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, (*above, key))
        else:
            yield (*above, key), value


def _put(table: MutableMapping[str, Any], keys: Keys, value: Any) -> None:
    key, *below = keys
    if below and key in table:
        _put(table[key], tuple(below), value)
    elif value is None:
        del table[key]
    else:
        for inner in reversed(below):
            value = {inner: value}
        table[key] = value
