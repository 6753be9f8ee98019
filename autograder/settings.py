"""The course's settings, `autograder.toml`."""

import json
import tomllib
from collections.abc import Callable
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


ORDINARY_LIMITS = Limits(cpu_seconds=30.0, memory_mb=2048)
"""Here `cpu_seconds` is for one cell, as nbgrader's timeout is."""


class AssignmentSettings(msgspec.Struct, forbid_unknown_fields=True):
    accept: dict[str, bool] = {}
    """False switches a convention off. True promotes a mistake to a convention."""
    limits: Limits = Limits()
    # While unset, the rest are no part of any result's basis.
    skip: list[str] | msgspec.UnsetType = msgspec.UNSET
    """The ids of exercises and written questions to leave out."""
    labels: tuple[int, int] | msgspec.UnsetType = msgspec.UNSET
    # These two are for ordinary assignments.
    run_unconfined: bool | msgspec.UnsetType = msgspec.UNSET
    show_hidden_tests: bool | msgspec.UnsetType = msgspec.UNSET


class ContainerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    base: Annotated[str, msgspec.Meta(pattern=r"^\w[\w./:@-]*\Z")] | None = None
    """The image to build on. By default, the official slim one of this Python."""
    libraries: list[str] = []
    """For students to import, besides those that the kit and the course use."""


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    container: ContainerSettings = msgspec.field(default_factory=ContainerSettings)
    assignments: dict[str, AssignmentSettings] = {}


def as_toml(name: str, settings: AssignmentSettings) -> str:
    """One assignment's table."""

    def value(part: object) -> str:
        if not isinstance(part, dict):
            return json.dumps(part)
        return "{" + ", ".join(f"{json.dumps(key)} = {value(part[key])}" for key in part) + "}"

    stated = {key: part for key, part in msgspec.to_builtins(settings).items() if part}
    lines = (f"{key} = {value(part)}\n" for key, part in stated.items())
    return "".join([f"[assignments.{json.dumps(name, ensure_ascii=False)}]\n", *lines])


def read_settings(root: Path, limits_of: Callable[[str], Limits] = lambda _: Limits()) -> Settings:
    """`limits_of` gives the limits that an assignment has unless the file sets them."""
    try:
        table = tomllib.loads((root / FILE_NAME).read_text(encoding="utf-8-sig"))
        require_format(table.get("format", FORMAT), FORMAT, FILE_NAME)
        settings = msgspec.convert(table, Settings)
    except (ValueError, msgspec.ValidationError) as error:
        raise CourseError(f"{FILE_NAME} cannot be read: {error}") from None
    for name, own in settings.assignments.items():
        stated = {
            key: getattr(own.limits, key) for key in table["assignments"][name].get("limits", ())
        }
        own.limits = msgspec.structs.replace(limits_of(name), **stated)
    return settings
