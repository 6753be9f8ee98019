"""Traces a failure back to a package that is missing or unreadable here, if that is its cause."""

import ast
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from autograder.sandbox.inside.dependencies import effects
from autograder.sandbox.inside.syntax import is_own
from autograder.sandbox.inside.unreadable import unreadable_package


class MissingPackages:
    """It stands last among the import system's finders, so it hears only of what none found."""

    def __init__(self, namespace: dict[str, Any], is_free: Callable[[str], bool]) -> None:
        """`is_free` tells whether a name is undefined, or defined by its stub alone."""
        self._namespace, self._is_free = namespace, is_free
        self._not_found: list[str] = []
        self._unbound: dict[str, tuple[str, object]] = {}
        """Each name that a missing package left unset: the package, and what the name held then."""
        self._star = ""
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        # A part that an installed package lacks is a slip, unless it is a namespace package.
        if not isinstance(path, list):
            self._not_found.append(name)

    def observe(self, statement: ast.stmt, error: BaseException | None) -> None:
        """Call it after each top-level statement."""
        if error:
            package = self.behind(error)
        elif isinstance(statement, ast.Try) and self._not_found:  # It may hide a failed import.
            package = next(iter(_imported(statement) & set(self._not_found)), "")
        else:
            package = ""
        self._not_found.clear()
        if not package:
            return
        if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(statement)):
            self._star = package
        # A library's class of the same name, imported for comparison, would not have been graded.
        spares_values = not error or "." in (getattr(statement, "module", "") or "")
        for name in effects(statement).writes:
            if not spares_values or self._is_free(name) or self._namespace[name] is None:
                self._unbound[name] = (package, self._namespace.get(name))

    def behind_name(self, name: str) -> str:
        """The package for want of which a global is not what the student meant it to be, or ""."""
        package, value = self._unbound.get(name, ("", None))
        if self._is_free(name):
            return package or self._star
        return package if self._namespace[name] is value else ""

    def behind(self, error: BaseException) -> str:
        return next(filter(None, map(self._behind_one, _causes(error))), "")

    def _behind_one(self, error: BaseException) -> str:
        if package := unreadable_package(error):
            return package
        if isinstance(error, ImportError):
            # A library that lacks an optional dependency may raise an error of its own.
            name = error.name or "".join(self._not_found[-1:])
            return name if name in self._not_found else ""
        if isinstance(error, NameError) and error.name:
            return self.behind_name(error.name)
        if self._unbound and "NoneType" in str(error):  # After `except ImportError: name = None`.
            words = re.findall(r"\w+", _own_line(error))
            unset = (word for word in words if self._namespace.get(word, word) is None)
            return next(filter(None, map(self.behind_name, unset)), "")
        return ""


def _causes(error: BaseException) -> Iterator[BaseException]:
    """An error that was handled by a fallback is no cause of what then fails in the fallback."""
    yield error
    cause = error.__cause__
    if isinstance(error, ImportError) or _own_line(error).startswith("raise"):
        cause = cause or error.__context__
    if cause and cause is not error:
        yield from _causes(cause)


def _own_line(error: BaseException) -> str:
    places = [
        (f.f_code.co_filename, line or 0) for f, line in traceback.walk_tb(error.__traceback__)
    ]
    return next((linecache.getline(*at).strip() for at in reversed(places) if is_own(at[0])), "")


def _imported(statement: ast.stmt) -> set[str]:
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.alias | ast.ImportFrom))
    names = (node.name if isinstance(node, ast.alias) else node.module or "" for node in nodes)
    return {name.partition(".")[0] for name in names}
