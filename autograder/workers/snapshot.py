"""An assignment packed for a worker: everything that can change a grade, and nothing else."""

import sys
from functools import cache
from importlib import metadata

import msgspec

from autograder.files import Files, digest, digest_tree, read_tree
from autograder.layout import LAST_BUILT, PACKAGE, Assignment
from autograder.settings import AssignmentSettings

_ENGINE_PACKAGES = ("intake", "sandbox", "harness", "repair", "diagnosis", "grading", "ordinary")
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn", "ipython")


class Snapshot(msgspec.Struct):
    name: str
    files: Files
    settings: AssignmentSettings
    course_root: str
    """Never readable in the sandbox, wherever it lies. Empty for a container, which lacks it."""

    @classmethod
    def of(cls, assignment: Assignment) -> Snapshot:
        extras = _source_notebooks if assignment.is_ordinary else _last_built
        files = assignment.grading_files() | extras(assignment)
        return cls(assignment.name, files, assignment.settings, str(assignment.course.root))

    def grading_files(self) -> Files:
        return {path: data for path, data in self.files.items() if not path.startswith(LAST_BUILT)}

    def fingerprint(self) -> str:
        settings = msgspec.json.encode(self.settings, order="sorted")
        return digest(digest_tree(self.grading_files()), settings, *versions().values())


def _source_notebooks(assignment: Assignment) -> Files:
    """Their solutions guide the search for a repair, and change no score."""
    paths = (assignment.source / name for name in assignment.notebook_names)
    return {f"{LAST_BUILT}/{path.name}": path.read_bytes() for path in paths if path.is_file()}


def _last_built(assignment: Assignment) -> Files:
    texts = assignment.last_built().items()
    return assignment.wording.files({f"{LAST_BUILT}/{n}.py": text.encode() for n, text in texts})


@cache
def versions() -> dict[str, str]:
    """What, besides the snapshot, could change a grade."""
    engine = (digest_tree(read_tree(PACKAGE / name)) for name in _ENGINE_PACKAGES)
    return {
        "the grading engine": digest(*engine)[:12],
        "Python": "{}.{}".format(*sys.version_info),
        **{name: metadata.version(name) for name in _NUMERICAL_LIBRARIES},
    }
