"""File plumbing that several packages need."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

Files = dict[str, bytes]
"""File contents by relative POSIX path."""


def visible_files(folder: Path) -> Iterator[Path]:
    """The files below `folder`, without dot-files, checkpoints and caches."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def read_tree(folder: Path, relative_to: Path | None = None) -> Files:
    base = relative_to or folder
    return {path.relative_to(base).as_posix(): path.read_bytes() for path in visible_files(folder)}


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or the run after a crash, finds the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def digest(*parts: str | bytes) -> str:
    return _digest(parts)


def _digest(parts: Iterable[str | bytes]) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="replace") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "big"))
        state.update(data)
    return state.hexdigest()[:32]


def digest_tree(files: Mapping[str, bytes]) -> str:
    """Asks for one file at a time, since a mapping may read them from disk."""
    return _digest(itertools.chain.from_iterable((name, files[name]) for name in sorted(files)))
