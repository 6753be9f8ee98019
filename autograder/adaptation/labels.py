"""Rewords an assignment for other labels, by the table `labels.toml` among its solutions."""

import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from autograder.errors import CourseError, require_format
from autograder.files import Files

FILE_NAME = "labels.toml"
FORMAT = 1
_WORD = re.compile(r"\w+|\S")
_GAP, _GAP_IN_CODE = r"\s*", r"(?:\s|#.*\n)*"


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    written_for: tuple[int, int]
    also_for: tuple[int, int]
    replace: dict[str, dict[str, str]]
    """The old and new text, by a pattern for the names of files."""
    format: int = FORMAT


@dataclass(frozen=True)
class Wording:
    """The replacements that the setting calls for. With the usual labels there are none."""

    replacements: dict[str, dict[str, str]]
    shown: str

    @classmethod
    def read(cls, solutions: Path, labels: tuple[int, int] | None) -> Wording:
        path, shown = solutions / FILE_NAME, f"solutions/{solutions.name}/{FILE_NAME}"
        if labels is None:
            return cls({}, shown)
        if not path.is_file():
            raise CourseError(
                f"{solutions.name} has no other form for the setting `labels`: {shown} is missing."
            )
        try:
            stated = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            require_format(stated.get("format", FORMAT), FORMAT, shown)
            table = msgspec.convert(stated, _Table)
        except (ValueError, msgspec.ValidationError) as error:
            raise CourseError(f"{shown} cannot be read: {error}") from None
        if labels not in (table.written_for, table.also_for):
            raise CourseError(
                f"The `labels` of {solutions.name} can be {list(table.written_for)} or "
                f"{list(table.also_for)}, not {list(labels)}."
            )
        return cls(table.replace if labels == table.also_for else {}, shown)

    def text(self, path: str, text: str, *, found: set[tuple[str, str]] | None = None) -> str:
        """One pass, so that no replacement is replaced again. `found` collects what was used."""
        keys = [
            (files, old)
            for files, pairs in self.replacements.items()
            if fnmatchcase(path.rpartition("/")[2], files)
            for old in pairs
        ]
        gap = _GAP_IN_CODE if path.endswith(".py") else _GAP

        def new(match: re.Match[str]) -> str:
            files, old = keys[(match.lastindex or 1) - 1]
            if found is not None:
                found.add((files, old))
            return self.replacements[files][old]

        either = "|".join(f"({_pattern(old, gap)})" for _, old in keys)
        return re.sub(either, new, text) if keys else text

    def files(self, files: Files, *, found: set[tuple[str, str]] | None = None) -> Files:
        """Python files only: a notebook is reworded cell by cell."""
        if not self.replacements:
            return files
        return files | {
            path: self.text(path, content.decode(errors="surrogateescape"), found=found).encode(
                errors="surrogateescape"
            )
            for path, content in files.items()
            if path.endswith(".py")
        }

    def require_all(self, found: set[tuple[str, str]], kinds: str) -> None:
        """Text that kept the other labels would mislead, and code would grade wrongly."""
        if missing := [
            f"  {files}: {old}\n"
            for files, pairs in self.replacements.items()
            for old in pairs
            if files.endswith(kinds) and (files, old) not in found
        ]:
            raise CourseError(
                f"For the setting `labels`, {self.shown} replaces text that is no longer there:\n"
                f"{''.join(missing)}Change those entries to your wording, or take them out."
            )


def _pattern(old: str, gap: str) -> str:
    """The same words and signs, however they are spaced, and not as part of a longer word."""
    start = r"(?<!\w)" if re.match(r"\w", old) else ""
    end = r"(?!\w|\.\d)" if re.search(r"\w\Z", old) else ""
    return start + gap.join(map(re.escape, _WORD.findall(old))) + end
