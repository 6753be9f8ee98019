"""Tells whether a stored result was computed from the assignment as it is now."""

from functools import cached_property

import msgspec

from autograder.files import digest, digest_tree
from autograder.layout import Assignment
from autograder.results import Result
from autograder.workers.snapshot import Snapshot, versions

_FORMAT_1_ENGINE = "d4f363154731"


class Basis:
    """The suite, solutions, handout and settings that grades come from."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._with_versions = snapshot, snapshot.fingerprint()
        settings = msgspec.json.encode(snapshot.settings, order="sorted")
        self.digest = digest(digest_tree(snapshot.grading_files()), settings)

    @classmethod
    def of(cls, assignment: Assignment) -> Basis:
        return cls(Snapshot.of(assignment))

    def fingerprint(self, upload: str) -> str:
        """It also covers the versions of the kit and its libraries. `grade` redoes a result whose
        fingerprint differs, but an upgrade alone takes no final grade back."""
        return digest(self._with_versions, upload)

    def gave(self, result: Result, fingerprint: str | None) -> bool:
        if result.basis:
            return result.basis == self.digest
        return fingerprint == digest(self._format_1, result.upload)

    @cached_property
    def _format_1(self) -> str:
        """Results of format 1 have only a fingerprint, which the first release computed so."""
        settings, limits = self._snapshot.settings, self._snapshot.settings.limits
        limited = {"cpu_seconds": limits.cpu_seconds, "memory_mb": limits.memory_mb}
        encoded = msgspec.json.encode(
            {"accept": settings.accept, "limits": limited}, order="sorted"
        )
        libraries = (versions()[n] for n in ("Python", "numpy", "scipy", "scikit-learn", "ipython"))
        return digest(
            digest_tree(self._snapshot.grading_files()), encoded, _FORMAT_1_ENGINE, *libraries
        )
