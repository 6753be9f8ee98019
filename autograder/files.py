"""File plumbing that several packages need."""

import csv
import hashlib
import io
import itertools
import os
import stat
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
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


def write_zip(
    path: Path, files: Iterable[tuple[str, bytes]], executable: Collection[str] = ()
) -> Path:
    """No dates go in, so the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix: unzip ignores the modes of other systems.
            member.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, content.getvalue())
    return path


def write_table(path: Path, table: Iterable[Iterable[object]]) -> None:
    """As CSV, cell for cell."""
    text = io.StringIO()
    csv.writer(text).writerows(table)
    write_atomically(path, text.getvalue().encode())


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
