"""The syntax trees of the student's own code, by the file name that its frames carry."""

import ast
import linecache
import os
from collections.abc import Iterator
from functools import cache
from types import FrameType

CELL_PREFIX = "<your "
DEFINITIONS = (ast.ClassDef, ast.FunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
WRAPPING_MAGICS = ("time", "timeit", "capture", "prun")
"""The cell magics whose body is Python."""
_HOME = os.environ.get("HOME", "") + os.sep

cell_statements: dict[str, list[ast.stmt]] = {}
"""Filled as cells are parsed, because a cell with magics is not plain Python."""
course_files: set[str] = set()


def is_own(file: str) -> bool:
    """In a child: whether it is a cell, or lies in the scratch folder, which is its home."""
    in_scratch = file.startswith(_HOME) and file not in course_files
    return in_scratch or file.startswith(CELL_PREFIX)


@cache
def nodes_of(file: str) -> list[ast.AST]:
    try:
        body = cell_statements.get(file) or ast.parse("".join(linecache.getlines(file))).body
    except SyntaxError, ValueError:
        return []
    return [node for statement in body for node in ast.walk(statement)]


@cache
def function_at(file: str, line: int) -> ast.FunctionDef | None:
    """The innermost function that holds the line."""
    functions = (node for node in nodes_of(file) if isinstance(node, ast.FunctionDef))
    around = [node for node in functions if node.lineno <= line <= (node.end_lineno or 0)]
    return max(around, key=lambda node: node.lineno, default=None)


def without_docstring(definition: ast.ClassDef | ast.FunctionDef) -> list[ast.stmt]:
    return definition.body[ast.get_docstring(definition, clean=False) is not None :]


def outline(tree: ast.AST) -> str:
    """Equal for two trees that differ only in layout, comments and docstrings."""
    try:
        return repr(_without_strings(tree))
    except RecursionError, ValueError:
        return ""


def _without_strings(part: object) -> object:
    if isinstance(part, list):
        return [_without_strings(item) for item in part if not _is_string_statement(item)]
    if isinstance(part, ast.AST):
        return type(part).__name__, _without_strings([value for _, value in ast.iter_fields(part)])
    return part


def _is_string_statement(part: object) -> bool:
    value = part.value if isinstance(part, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def identifiers(tree: ast.AST) -> set[str]:
    """Every variable and attribute that is mentioned."""
    return {getattr(node, "id", "") or getattr(node, "attr", "") for node in ast.walk(tree)} - {""}


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
