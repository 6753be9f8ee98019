"""Where in the course a test or an error is, as `file:line`."""

import inspect
import os
import re
import traceback
from pathlib import Path
from typing import Any

from autograder.cells import SETUP_ID
from autograder.harness.hypothesis_adapter import is_property, written_function
from autograder.layout import Assignment
from autograder.sandbox.protocol import Raised

_MESSAGE_CHARACTERS = 600


def written_test(test: Any) -> Any:
    """The function as its author defined it."""
    return written_function(test) if is_property(test) else getattr(test, "__func__", test)


def place_of_test(test: Any) -> str:
    """The path is from the working directory, which in a worker is the course."""
    lines, first = inspect.getsourcelines(function := written_test(test))
    offset = next((n for n, line in enumerate(lines) if line.lstrip().startswith("def ")), 0)
    return f"{Path(os.path.relpath(inspect.getfile(function))).as_posix()}:{first + offset}"


def located(error: BaseException, assignment: Assignment, otherwise: str) -> tuple[str, str]:
    """The last place in the course's own files that it passed through, and what it says."""
    root = assignment.course.root
    places = [(f.filename, f.lineno, f.line) for f in traceback.extract_tb(error.__traceback__)]
    kind, message = type(error).__name__, str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno, ""))
        message = error.msg
    if isinstance(raised := getattr(error, "raised", None), Raised):
        kind, message = raised.kind, raised.message
        if found := re.fullmatch(r"(\w+\.py), line (\d+)", raised.where):
            places.append((str(assignment.solutions / found[1]), int(found[2]), ""))
    place, code = otherwise, ""
    for file, line, text in places:
        if file == f"<{SETUP_ID}>":
            place = f"source/{assignment.name}/{assignment.notebook_name}, cell {SETUP_ID!r}:{line}"
        elif (path := root / file).is_relative_to(root) and path.is_file():
            place, code = f"{assignment.course.shown(path)}:{line}", text or ""
    message = message.strip().replace(f"{root}/", "")[:_MESSAGE_CHARACTERS]
    if isinstance(error, AssertionError) and not raised:
        return place, message or f"`{code}` does not hold."
    return place, f"{kind}: {message}".removesuffix(": ")
