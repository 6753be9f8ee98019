"""The image that workers run in: this kit and the instructor's libraries, and nothing of a course.

Its name is a digest of what it is built from, so it is built again only when that changes.
"""

import re
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

from autograder import settings
from autograder.container.engine import Engine
from autograder.errors import ContainerError, CourseError
from autograder.files import Files, digest, digest_tree, write_tree
from autograder.layout import PACKAGE, Course, kit_files
from autograder.requirements import constraints, libraries, requirements, unpublished

REPOSITORY = "localhost/perceptron-autograder"
_PYTHON = "{}.{}".format(*sys.version_info)
_PROGRESS = re.compile(r"\b(Collecting \S+==\S+|Installing collected|Compiling the libraries$)")
_SHOWN_LINES = 15


class Recipe:
    def __init__(self, course: Course | None) -> None:
        """All assignments of a course share an image."""
        chosen = course.settings.container if course else settings.ContainerSettings()
        code = course.grading_files() if course else {}
        self.base = chosen.base or f"python:{_PYTHON}-slim"
        try:
            wanted = libraries(code, chosen.libraries)
        except CourseError as fault:
            raise ContainerError(str(fault)) from None
        if own := unpublished(wanted):
            # pip would fetch whatever a stranger has published under the same name.
            raise ContainerError(
                f"The library {own[0]!r} was installed from a folder or a repository, so the "
                "container cannot get it. Install a released version, or put its modules beside "
                "the notebook in source/."
            )
        self.context: Files = {
            "Containerfile": (PACKAGE / "container" / "Containerfile").read_bytes(),
            "requirements.txt": requirements(wanted).encode(),
            "constraints.txt": constraints(wanted).encode(),
            **{f"kit/autograder/{name}": content for name, content in kit_files().items()},
        }
        self.image = f"{REPOSITORY}:{digest(self.base, _PYTHON, digest_tree(self.context))[:16]}"


def provide_image(engine: Engine, recipe: Recipe) -> str:
    """Builds it if the engine does not have it. Returns its name."""
    if not engine.succeeds("image", "inspect", recipe.image):
        _tell(
            f"Student code will run in a container. Building its image from {recipe.base} with "
            f"{engine.name.title()}. This needs the network and a few minutes, and is done once."
        )
        with tempfile.TemporaryDirectory(prefix="autograder-image-") as folder:
            write_tree(Path(folder), recipe.context)
            _build(engine, recipe, Path(folder))
        _tell(f"Built {recipe.image}.")
    return recipe.image


def _build(engine: Engine, recipe: Recipe, folder: Path) -> None:
    command = [
        *engine.command,
        "build",
        f"--file={folder / 'Containerfile'}",
        f"--tag={recipe.image}",
        f"--build-arg=BASE={recipe.base}",
        f"--build-arg=PYTHON=python{_PYTHON}",
        "--network=host",  # pip then reaches what it reaches outside, such as through a VPN.
        *engine.ulimits,
        str(folder),
    ]
    last_lines: deque[str] = deque(maxlen=_SHOWN_LINES)
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as build:
        assert build.stdout
        for line in map(str.rstrip, build.stdout):
            last_lines.append(f"  {line[:300]}")
            if step := _PROGRESS.search(line):
                _tell(f"  {step[1].replace('Installing collected', 'Installing the libraries')}")
    if build.returncode:
        remedy = (
            f"Check the network. The base image, {recipe.base}, needs sh and python{_PYTHON} with "
            f"venv. To use another, set `base` under [container] in {settings.FILE_NAME}."
        )
        failure = f"The image could not be built, so nothing was run. {engine.name.title()} said:"
        raise ContainerError("\n".join([failure, *last_lines, remedy]))


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
