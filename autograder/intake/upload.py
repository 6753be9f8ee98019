"""Reads a submission's files into memory, within the limits and without following links."""

import io
import os
import re
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

import msgspec

from autograder.files import Files, digest, digest_tree
from autograder.intake.limits import MAX_FILES, Allowance, Unreadable

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages", "venv"}
_ARCHIVE_DEPTH = 2
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


class Upload(msgspec.Struct):
    files: Files = {}
    notes: list[str] = []
    refusal: str | None = None

    def fingerprint(self) -> str:
        return digest(digest_tree(self.files), *self.notes, self.refusal or "")


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def printable(text: str) -> str:
    """File names and JSON strings can hold lone surrogates, which cannot be stored or shown."""
    return text.encode(errors="replace").decode()


def read_upload(path: Path) -> Upload:
    """`path` is a submission's folder, or one loose file."""
    upload = Upload()
    try:
        _read(path, "" if path.is_dir() else printable(path.name), upload, Allowance())
    except Unreadable as refusal:
        return Upload(refusal=str(refusal))
    except (OSError, RecursionError) as error:
        return Upload(refusal=printable(f"The files cannot be read: {error}"))
    return upload


def read_loose(path: Path) -> Upload:
    """A file that the instructor names, with the modules beside it that it imports."""
    upload = read_upload(path.resolve())
    pending = [] if path.is_dir() else list(upload.files.values())
    while pending:
        for module in re.findall(rb"\b(?:from|import|run) +(\w+)", pending.pop()):
            name = f"{module.decode()}.py"
            if name not in upload.files and len(upload.files) < MAX_FILES:
                beside = read_upload(path.parent / name).files
                upload.files |= beside
                pending += beside.values()
    return upload


def _read(path: Path, name: str, upload: Upload, allowance: Allowance) -> None:
    status = os.lstat(path)
    is_file = stat.S_ISREG(status.st_mode)
    allowance.spend(name, status.st_size if is_file else 0)
    if is_file:
        upload.files[name] = path.read_bytes()
    elif stat.S_ISDIR(status.st_mode):
        for child in sorted(path.iterdir()):
            if not is_clutter(child.name):
                _read(child, f"{name}/{printable(child.name)}".lstrip("/"), upload, allowance)
    else:
        upload.notes.append(f"{name or path.name} is a link or a special file: not followed.")


def expand_archives(files: Files, notes: list[str]) -> Files:
    allowance = Allowance()
    for _ in range(_ARCHIVE_DEPTH):
        expanded: Files = {}
        for name, content in files.items():
            # Word and Excel files are zip archives too, so the name has a say.
            if content.startswith(b"PK") and name.lower().endswith((".zip", ".ipynb")):
                members = read_archive(name, content, notes, allowance)
                expanded |= {f"{name}/{member}": data for member, data in members.items()}
            else:
                expanded[name] = content
        files = expanded
    return files


def read_archive(name: str, content: bytes, notes: list[str], allowance: Allowance) -> Files:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            wanted = {}
            for member in archive.infolist():
                path = member_path(member)
                if path is None:
                    allowance.spend(name, 0)
                    notes.append(f"{member.filename} in {name} leads outside it: not followed.")
                elif not (member.is_dir() or any(map(is_clutter, path.parts))):
                    allowance.spend(f"{path} in {name}", member.file_size)
                    wanted[str(path)] = member
            return {path: read_member(archive, member) for path, member in wanted.items()}
    except ARCHIVE_ERRORS as error:
        notes.append(f"The archive {name} cannot be opened: {error}.")
        return {}


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never unpacks more than the stated size, which zipfile can promise only for these methods."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed by a method whose output cannot be limited")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def member_path(member: zipfile.ZipInfo) -> PurePosixPath | None:
    """None for a link, or a path that leaves the archive."""
    path = PureWindowsPath(member.filename)  # It reads both kinds of slash.
    if path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
        return None
    return PurePosixPath(*path.parts)
