"""An assignment packed for a worker: everything that can change a grade, and nothing else."""

import sys
from functools import cache
from importlib import metadata

import msgspec

from autograder.files import Files, digest, digest_tree, read_tree
from autograder.layout import PACKAGE, Assignment
from autograder.settings import AssignmentSettings

_ENGINE_PACKAGES = ("intake", "sandbox", "grading")
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "ipython")


class Package(msgspec.Struct):
    name: str
    files: Files
    settings: AssignmentSettings
    course_root: str
    """Never readable in the sandbox, wherever it lies."""

    @classmethod
    def of(cls, assignment: Assignment) -> "Package":
        files, root = assignment.grading_files(), str(assignment.course.root)
        return cls(assignment.name, files, assignment.settings, root)

    def fingerprint(self) -> str:
        settings = msgspec.json.encode(self.settings, order="sorted")
        return digest(digest_tree(self.files), settings, *versions().values())


@cache
def versions() -> dict[str, str]:
    """What, besides the package, could change a grade."""
    engine = (digest_tree(read_tree(PACKAGE / name)) for name in _ENGINE_PACKAGES)
    return {
        "the grading engine": digest(*engine)[:12],
        "Python": "{}.{}".format(*sys.version_info),
        **{name: metadata.version(name) for name in _NUMERICAL_LIBRARIES},
    }
