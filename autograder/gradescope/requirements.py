"""The libraries to install on Gradescope, each in the version that the instructor grades with."""

import re
from collections.abc import Iterator
from importlib import metadata

from autograder.errors import CourseError
from autograder.files import Files

_KIT = "perceptron-autograder"
# The kit travels in the zip. Grading one file needs no gradebook, audit or Jupyter kernel.
_LEFT_OUT = {_KIT, "nbgrader", "cosmic-ray", "jupyter-client"}
# The kit gets it through scikit-learn, and its version can change a number.
_INDIRECT = ["scipy"]


def requirements(course_files: Files, extra: list[str]) -> str:
    declared = [line for line in metadata.requires(_KIT) or [] if "extra ==" not in line]
    # These depend on the system, so the instructor may not have them. The kit pins them itself.
    conditional = [line for line in declared if ";" in line]
    names = [re.split(r"[^\w.-]", line)[0] for line in declared if line not in conditional]
    versions = dict(map(_installed, [*names, *_INDIRECT, *_imported(course_files), *extra]))
    pins = [f"{name}=={versions[name]}" for name in sorted(versions.keys() - _LEFT_OUT)]
    return "".join(f"{line}\n" for line in (*pins, *conditional))


def _imported(files: Files) -> Iterator[str]:
    """The installed libraries that the solutions, the suite and the handout import."""
    code = b"\n".join(data for name, data in files.items() if name.endswith((".py", ".ipynb")))
    providers = metadata.packages_distributions()
    for module in set(re.findall(rb'(?m)^[ \t"]*(?:from|import) +(\w+)', code)):
        yield from providers.get(module.decode(), [])


def _installed(name: str) -> tuple[str, str]:
    try:
        found = metadata.distribution(name)
    except (metadata.PackageNotFoundError, ValueError):
        raise CourseError(
            f"The library {name!r} is not installed here. Install it beside the kit, and give its "
            "name alone: Gradescope gets the version that you have."
        ) from None
    # A local build, such as 2.1.0+mkl, is published under its plain version.
    return re.sub(r"[_.]", "-", found.name.lower()), found.version.partition("+")[0]
