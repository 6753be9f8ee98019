"""The course's settings, `autograder.toml`."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from autograder.errors import CourseError, require_format

FILE_NAME = "autograder.toml"
FORMAT = 1


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Annotated[float, msgspec.Meta(gt=0)] = 2.0
    """For one call into the student's code, or one top-level statement of a cell."""
    memory_mb: Annotated[int, msgspec.Meta(ge=64)] = 1024


class AssignmentSettings(msgspec.Struct, forbid_unknown_fields=True):
    accept: dict[str, bool] = {}
    """False switches a convention off. True promotes a mistake to a convention."""
    limits: Limits = Limits()


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    assignments: dict[str, AssignmentSettings] = {}


def read_settings(root: Path) -> Settings:
    try:
        table = tomllib.loads((root / FILE_NAME).read_text(encoding="utf-8-sig"))
        require_format(table.get("format", FORMAT), FORMAT, FILE_NAME)
        return msgspec.convert(table, Settings)
    except (ValueError, msgspec.ValidationError) as error:
        raise CourseError(f"{FILE_NAME} cannot be read: {error}") from None
