"""The three-way merge of an assignment's files, which either side may have renamed."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.files import Files
from autograder.upgrade.conflicts import FileMerge
from autograder.upgrade.contents import is_binary, is_notebook, is_same, lines_of
from autograder.upgrade.merge_notebook import merge_notebook
from autograder.upgrade.merge_text import merge_text, saved_like

_RENAMED_IF_ALIKE = 0.5


@dataclass
class _Paths:
    """One file's path in each version that has it."""

    old: str | None
    own: str | None
    new: str | None


def merge_files(old: Files, own: Files, new: Files, start: Callable[[str], FileMerge]) -> Files:
    """`start` is given each file's path, in the course if it is there, and keeps the outcome."""
    merged = {}
    for paths in _match(old, own, new):
        path = paths.own or paths.new
        if path is None:
            continue
        content = _merge_file(
            start(path),
            old.get(paths.old or ""),
            own.get(paths.own or ""),
            new.get(paths.new or ""),
        )
        if content is not None:
            follows_kit = paths.new and paths.own == paths.old and paths.new not in own
            merged[paths.new if follows_kit and paths.new else path] = content
    return merged


def _match(old: Files, own: Files, new: Files) -> Iterator[_Paths]:
    ours, theirs = _follow(old, own), _follow(old, new)
    # A name that both sides took is one file, whatever each side made it from.
    shared = (own.keys() & new.keys()) - old.keys()
    for path in old:
        found = _Paths(path, ours.get(path), theirs.get(path))
        if found.own == found.new:
            shared.discard(found.own or "")
        elif found.own in shared or found.new in shared:
            for side in (ours, theirs):
                if side.get(path) in shared:
                    del side[path]
        yield _Paths(path, ours.get(path), theirs.get(path))
    added_own, added_new = own.keys() - ours.values(), new.keys() - theirs.values()
    for path in sorted(added_own | added_new):
        yield _Paths(None, path if path in added_own else None, path if path in added_new else None)


def _follow(old: Files, side: Files) -> dict[str, str]:
    """Where each old file is on this side. One that is gone became the most similar new file."""
    places = {path: path for path in old if path in side}
    pairs = (
        (_likeness(old[gone], side[added]), gone, added)
        for gone in old.keys() - side.keys()
        for added in side.keys() - old.keys()
        if gone.partition("/")[0] == added.partition("/")[0]
    )
    for likeness, gone, added in sorted(pairs, reverse=True):
        if likeness >= _RENAMED_IF_ALIKE and gone not in places and added not in places.values():
            places[gone] = added
    return places


def _likeness(one: bytes, other: bytes) -> float:
    """The share of their text that is in common lines. By length, since short lines recur."""
    shared = Counter(lines_of(one)) & Counter(lines_of(other))
    lengths = (sum(map(len, lines)) for lines in (lines_of(one), lines_of(other)))
    return sum(map(len, shared.elements())) / max(*lengths, 1)


def _merge_file(
    merge: FileMerge, old: bytes | None, own: bytes | None, new: bytes | None
) -> bytes | None:
    path = merge.path
    if is_notebook(path) and own is not None and new is not None and new not in (old, own):
        try:
            return merge_notebook(merge, old or b"", own, new)
        except ValueError as error:
            raise CourseError(f"{path} cannot be read, so nothing was changed: {error}") from None
    if is_same(path, new, old) or is_same(path, new, own):
        return own
    if own is None:
        if old is not None:
            merge.notes.append("the kit changed this file, which you removed. It stays out.")
        return new if old is None else None
    is_untouched = is_same(path, old, own)
    if new is None:
        return None if is_untouched else merge.settle("", own, None, ("(edited)", "(removed)"))
    if is_binary(own) or is_binary(new):
        return new if is_untouched else merge.settle("", own, new, ("(edited)", "(changed)"))
    return saved_like(own, new) if is_untouched else merge_text(merge, old or b"", own, new)
