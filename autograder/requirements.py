"""The libraries to install on Gradescope or in a container, in the instructor's own versions."""

import contextlib
import json
import re
from collections.abc import Iterator
from importlib import metadata

from autograder.errors import CourseError
from autograder.files import Files

_KIT = "perceptron-autograder"
# A confined worker needs no gradebook, audit, Jupyter kernel, web server or merge.
_LEFT_OUT = {"nbgrader", "cosmic-ray", "jupyter-client", "tornado", "merge3", "tomlkit"}

Libraries = dict[str, metadata.Distribution]
"""By their normalised names."""


def libraries(course_files: Files, extra: list[str]) -> Libraries:
    """Those of the kit, those that the files import, and `extra`. The kit travels as files."""
    own = _always_needed(metadata.distribution(_KIT))
    needed = {*own, *map(_name, _imported(course_files))} - _LEFT_OUT
    found = map(_installed, [*needed, *extra])
    return {name: library for library in found if (name := _name(library.name)) != _KIT}


def requirements(wanted: Libraries) -> str:
    # These depend on the system, so the instructor may not have them. The kit pins them itself.
    declared = metadata.requires(_KIT) or []
    conditional = (line for line in declared if ";" in line and "extra ==" not in line)
    return _pins(wanted) + "".join(f"{line}\n" for line in conditional)


def constraints(wanted: Libraries) -> str:
    """The versions of what these libraries need in turn, on every system."""
    known, pending = dict(wanted), list(wanted.values())
    while pending:
        for name in _always_needed(pending.pop()) - known.keys():
            with contextlib.suppress(metadata.PackageNotFoundError):
                known[name] = metadata.distribution(name)
                pending.append(known[name])
    return _pins(known)


def unpublished(wanted: Libraries) -> list[str]:
    """Those that were installed from a folder or a repository. Conda's all seem to be."""
    return [
        name
        for name, library in sorted(wanted.items())
        if json.loads(library.read_text("direct_url.json") or "{}").keys()
        & {"dir_info", "vcs_info"}
        and (library.read_text("INSTALLER") or "").strip() != "conda"
    ]


def _pins(wanted: Libraries) -> str:
    # A local build, such as 2.1.0+mkl, is published under its plain version.
    return "".join(f"{name}=={wanted[name].version.partition('+')[0]}\n" for name in sorted(wanted))


def _always_needed(library: metadata.Distribution) -> set[str]:
    return {_name(line) for line in library.requires or [] if ";" not in line}


def _name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0].lower())


def imported_modules(files: Files) -> set[str]:
    code = b"\n".join(data for name, data in files.items() if name.endswith((".py", ".ipynb")))
    return set(
        map(bytes.decode, re.findall(rb'(?m)^[ \t"]*(?:lazy +)?(?:from|import) +(\w+)', code))
    )


def _imported(files: Files) -> Iterator[str]:
    """The installed libraries that the solutions, the suite and the handout import."""
    if modules := imported_modules(files):
        providers = metadata.packages_distributions()
        yield from (library for module in modules for library in providers.get(module, []))


def _installed(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError, ValueError:
        raise CourseError(
            f"The library {name!r} is not installed here. Install it beside the kit, and give its "
            "name alone: student code gets the version that you have."
        ) from None
