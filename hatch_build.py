"""Adds to the wheel a copy of the course, and the self-check runner as a top-level module.

An editable install uses the checkout's own.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ("source", "release", "solutions", "tests/hidden", "autograder.toml", "nbgrader_config.py")
FIRST_RELEASE = "first-release.zip"
RUNNER = "autograder/student/selfcheck.py"


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version != "editable":
            parts = (*COURSE, FIRST_RELEASE)
            build_data["force_include"] |= {part: f"autograder/bundled/{part}" for part in parts}
            # Hatch would move the file itself out of the package, where `build` reads it.
            copy = shutil.copy(Path(self.root, RUNNER), self._scratch.name)
            build_data["force_include"][copy] = "selfcheck.py"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
