"""Puts a copy of the course into the wheel. An editable install uses the checkout's own."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ("source", "release", "solutions", "tests/hidden", "autograder.toml", "nbgrader_config.py")


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {part: f"autograder/bundled/{part}" for part in COURSE}
