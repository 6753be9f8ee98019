"""Answers that are variables. Unlike a function, they leave no trace in the stub."""

import ast
import re
from collections.abc import Collection

from autograder.layout import Assignment
from autograder.sandbox.inside.dependencies import effects
from autograder.sandbox.inside.syntax import DEFINITIONS, IMPORTS

_AT_TOP_LEVEL = re.compile(r"^#+ *BEGIN SOLUTION.*?END SOLUTION", re.M | re.S)


def graded_variables(assignment: Assignment, exercise: str) -> list[str]:
    """Those that the solution sets between its markers, and that the suite names."""
    if not (assignment.solutions / f"{exercise}.py").is_file():
        return []
    text = assignment.solution_text(exercise)
    hidden = [
        range(text.count("\n", 0, found.start()) + 1, text.count("\n", 0, found.end()) + 1)
        for found in _AT_TOP_LEVEL.finditer(text)
    ]
    if "BEGIN SOLUTION" not in text:  # nbgrader then hides the whole cell.
        hidden = [range(text.count("\n") + 2)]
    names = {
        name
        for node in (ast.parse(text).body if hidden else ())
        if any(node.lineno in lines for lines in hidden)
        and not isinstance(node, (*DEFINITIONS, *IMPORTS))
        for name in effects(node).writes
    }
    paths = assignment.suite.rglob("*.py") if names else ()
    suite = "\n".join(path.read_text(encoding="utf-8-sig") for path in paths)
    return sorted(names.intersection(re.findall(r"""(?:\.|\[["'])(\w+)""", suite)))


def assigns(source: str, names: Collection[str]) -> bool:
    targets = re.findall(r"^(\w[\w, ]*)(?::[^=\n]*)?=(?!=)", source, re.M) if names else ()
    return any(name.strip() in names for target in targets for name in target.split(","))
