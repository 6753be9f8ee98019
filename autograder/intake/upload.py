"""Reads a submission's files within the limits and without following links."""

import os
import re
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, BinaryIO

import msgspec

from autograder.files import digest, digest_tree
from autograder.intake import size_limits
from autograder.intake.contents import IN_MEMORY_BYTES, Contents
from autograder.intake.size_limits import Allowance, Unreadable
from autograder.text import printable

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages", "venv"}
_ARCHIVE_DEPTH = 2
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


class Upload(msgspec.Struct):
    files: Mapping[str, bytes] = {}
    notes: list[str] = []
    refusal: str | None = None

    def fingerprint(self) -> str:
        return digest(digest_tree(self.files), *self.notes, self.refusal or "")

    def portable(self) -> Upload:
        """For a machine that cannot see this one's files."""
        return Upload(dict(self.files), self.notes, self.refusal)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def read_upload(path: Path) -> Upload:
    """`path` is a submission's folder, or one loose file."""
    files, notes = Contents(), list[str]()
    try:
        _read(
            path.absolute(),
            "" if path.is_dir() else printable(path.name),
            files,
            notes,
            Allowance(),
        )
    except Unreadable as refusal:
        return Upload(refusal=str(refusal))
    except (OSError, RecursionError) as error:
        return Upload(refusal=printable(f"The files cannot be read: {error}"))
    return Upload(files, notes)


def read_loose(path: Path) -> Upload:
    """A file that the instructor names, with the modules beside it that it imports."""
    upload = read_upload(path.resolve())
    if path.is_dir() or upload.refusal:
        return upload
    files, beside = Contents(upload.files), {module.name for module in path.parent.glob("*.py")}
    pending = list(files)
    while pending:
        for found in re.finditer(rb"\b(?:from|import|run) +(\w{1,255})", files[pending.pop()]):
            name = f"{found[1].decode()}.py"
            if name in beside and name not in files and len(files) < size_limits.MAX_FILES:
                module = Contents(read_upload(path.parent / name).files)
                files.places |= module.places
                pending += module
    return Upload(files, upload.notes)


def _read(path: Path, name: str, files: Contents, notes: list[str], allowance: Allowance) -> None:
    status = os.lstat(path)
    is_file = stat.S_ISREG(status.st_mode)
    allowance.spend(name, status.st_size if is_file else 0)
    if is_file:
        with path.open("rb") as stream:  # Also for a large file, to learn that it can be read.
            files.places[name] = stream.read() if allowance.bytes <= IN_MEMORY_BYTES else path
    elif stat.S_ISDIR(status.st_mode):
        for child in sorted(path.iterdir()):
            if not is_clutter(child.name):
                _read(child, f"{name}/{printable(child.name)}".lstrip("/"), files, notes, allowance)
    else:
        notes.append(f"{name or path.name} is a link or a special file: not followed.")


@contextmanager
def expanded(files: Contents, notes: list[str]) -> Iterator[Contents]:
    """With each archive replaced by its members. Large ones are in temporary files meanwhile."""
    allowance = Allowance()
    with ExitStack() as stack:
        for _ in range(_ARCHIVE_DEPTH):
            packed, files = files, Contents()
            for name, place in packed.places.items():
                # Word and Excel files are zip archives too, so the name has a say.
                if name.lower().endswith((".zip", ".ipynb")) and packed.head(name, 2) == b"PK":
                    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                    files.places |= _unpack(packed, name, folder, notes, allowance)
                else:
                    files.places[name] = place
        yield files


def _unpack(
    files: Contents, name: str, folder: Path, notes: list[str], allowance: Allowance
) -> dict[str, bytes | Path]:
    members: dict[str, bytes | Path] = {}
    try:
        with open_archive(files, name) as archive:
            for path, member in _wanted(archive, name, notes, allowance).items():
                if allowance.bytes <= IN_MEMORY_BYTES:
                    members[f"{name}/{path}"] = read_member(archive, member)
                else:
                    members[f"{name}/{path}"] = target = folder / str(len(members))
                    _extract(archive, member, target)
    except ARCHIVE_ERRORS as error:
        notes.append(f"The archive {name} cannot be opened: {error}.")
        return {}
    return members


class NoScratchSpace(Exception):
    """The grading machine's fault, not the archive's."""


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    with open_member(archive, member) as stream:
        while True:
            chunk = stream.read(2**20)
            try:
                with target.open("ab") as file:
                    file.write(chunk)
            except OSError as error:
                raise NoScratchSpace(f"An archive cannot be unpacked: {error}") from None
            if not chunk:
                return


def _wanted(
    archive: zipfile.ZipFile, name: str, notes: list[str], allowance: Allowance
) -> dict[str, zipfile.ZipInfo]:
    wanted = {}
    for member in archive.infolist():
        if len(member.filename) > size_limits.MAX_PATH_CHARACTERS:
            most = size_limits.MAX_PATH_CHARACTERS
            raise Unreadable(f"A path in {name} is over the limit of {most:,} characters.")
        path = member_path(member)
        if path is None:
            allowance.spend(name, 0)
            notes.append(f"{member.filename} in {name} leads outside it: not followed.")
        elif not (member.is_dir() or any(map(is_clutter, path.parts))):
            allowance.spend(f"{path} in {name}", member.file_size)
            wanted[str(path)] = member
    return wanted


class _ArchiveFile:
    """zipfile reads an archive's whole index in one call, and makes an object of each entry."""

    def __init__(self, name: str, stream: BinaryIO) -> None:
        self._name, self._stream = name, stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.at_index = True

    def read(self, size: int = -1) -> bytes:
        if self.at_index and size > size_limits.MAX_ARCHIVE_INDEX_BYTES:
            most = size_limits.MAX_ARCHIVE_INDEX_BYTES >> 20
            raise Unreadable(f"The list of files in {self._name} is over the limit of {most} MB.")
        return self._stream.read(size)


@contextmanager
def open_archive(files: Contents, name: str) -> Iterator[zipfile.ZipFile]:
    with files.open(name) as stream, zipfile.ZipFile(file := _ArchiveFile(name, stream)) as archive:
        file.at_index = False
        yield archive


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Never unpacks more than the stated size, which zipfile can promise only for these methods."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed by a method whose output cannot be limited")
    return archive.open(member)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with open_member(archive, member) as stream:
        return stream.read(member.file_size + 1)


def member_path(member: zipfile.ZipInfo) -> PurePosixPath | None:
    """None for a link, or a path that leaves the archive."""
    path = PureWindowsPath(member.filename)  # It reads both kinds of slash.
    if path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
        return None
    return PurePosixPath(*path.parts)
