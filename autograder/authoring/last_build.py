"""Remembers all that a build rested on and made, so that the next can tell that nothing changed.

Only contents count, never dates. A record that is missing or unreadable costs one full build.
"""

import contextlib
import os
import sys
from collections.abc import Collection
from pathlib import Path

import msgspec

from autograder.files import digest, digest_tree, visible_files, write_atomically
from autograder.gradebook.known_cells import known_cells
from autograder.layout import Assignment, kit_files

FORMAT = 1
_FOLDER = ".autograder-built"


class _Record(msgspec.Struct):
    format: int
    files: dict[str, str]
    """Digests, by path in the course."""
    tools: str
    gradebook: str


class LastBuild:
    """Make it before the build reads anything."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._path = assignment.course.root / _FOLDER / f"{assignment.name}.json"
        self._files, self._tools = _files(assignment), _tools(assignment)
        self._record = _Record(FORMAT, {}, "", "")
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._record = msgspec.json.decode(self._path.read_bytes(), type=_Record)

    @property
    def is_current(self) -> bool:
        record = self._record
        is_same = (record.format, record.files, record.tools) == (FORMAT, self._files, self._tools)
        return is_same and self.gradebook_is_intact

    @property
    def gradebook_is_intact(self) -> bool:
        return self._record.gradebook == digest(repr(known_cells(self._assignment)))

    def made(self, path: str, content: bytes) -> bool:
        """Whether the last build left the file so."""
        return self._record.files.get(path) == digest(content)

    def was_changed(self, path: str) -> bool:
        """Whether the file is new or different since the last build, if there was one."""
        return bool(self._record.files) and self._record.files.get(path) != self._files.get(path)

    def save(self, written: Collection[str]) -> None:
        """Nothing is saved if a file that the build did not write changed while it ran."""
        files = _files(self._assignment)
        changed = {path for path, _ in files.items() ^ self._files.items()}
        if changed <= set(written):
            cells = digest(repr(known_cells(self._assignment)))
            record = _Record(FORMAT, files, self._tools, cells)
            write_atomically(self._path, msgspec.json.encode(record))


def _files(assignment: Assignment) -> dict[str, str]:
    course = assignment.course
    folders = (assignment.source, assignment.release, assignment.solutions, assignment.suite)
    paths = [path for folder in folders for path in visible_files(folder)]
    # The settings, nbgrader's configuration with its plugins and autotests, and shared notebooks.
    paths += [path for kind in ("toml", "py", "yml") for path in course.root.glob(f"*.{kind}")]
    paths += [*course.suites.glob("*.py"), *course.folder("source").glob("*.*")]
    paths += [course.root / str(p) for p in course.nbgrader_config.IncludeHeaderFooter.values()]
    return {course.shown(path): digest(path.read_bytes()) for path in paths if path.is_file()}


def _tools(assignment: Assignment) -> str:
    """The kit, Python, each installed library's version, and nbgrader's merged configuration."""
    course = assignment.course
    libraries = {each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")}
    sections = {name: values for name, values in course.nbgrader_config.items() if values}
    config = repr(sections).replace(repr(os.fspath(course.root))[1:-1], "")
    return digest(digest_tree(kit_files()), sys.version, config, *sorted(libraries))
