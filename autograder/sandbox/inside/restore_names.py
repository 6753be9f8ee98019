"""Undoes what a later experiment did to the names that an answer needs.

A class that passed its self-check can be broken further down, by `sum = 0`, by
`Perceptron = Perceptron()`, or by importing scikit-learn's class of the same name.
"""

import ast
import builtins
from pathlib import Path
from types import ModuleType
from typing import Any


class Overwrites:
    def __init__(self, namespace: dict[str, Any], graded_names: list[str]) -> None:
        self._namespace, self._graded = namespace, set(graded_names)
        self._definitions: list[ast.stmt] = []
        self._usable: dict[str, Any] = {}
        """The last module or callable that each name held."""
        self._cells: dict[str, int] = {}
        self._borrowed: dict[str, Any] = {}

    def observe(self, statement: ast.stmt, cell: int) -> None:
        """Call it after each top-level statement."""
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            self._definitions.append(statement)
        from_library = imports_from_library(statement)
        for name, value in list(self._namespace.items()):
            known = (self._usable.get(name, self), self._borrowed.get(name, self))
            if name.startswith("__") or any(value is each for each in known):
                continue
            if from_library and name in self._graded and name in self._usable:
                self._borrowed[name] = value
            elif callable(value) or isinstance(value, ModuleType):
                self._usable[name] = value
                self._cells.pop(name, None)
                continue
            self._cells.setdefault(name, cell)

    def undo(self) -> dict[str, int]:
        """Returns each restored name, with the cell that overwrote it."""
        restored = {}
        for name, cell in self._cells.items():
            earlier = self._usable.get(name, getattr(builtins, name, None))
            changed = earlier is not None and self._namespace.get(name) is not earlier
            if changed and self._is_needed(name, earlier):
                self._namespace[name], restored[name] = earlier, cell
        return restored

    def _is_needed(self, name: str, earlier: object) -> bool:
        """Whether a class or function uses the name as what it was: a module, or a callable."""
        kind, part = (
            (ast.Attribute, "value") if isinstance(earlier, ModuleType) else (ast.Call, "func")
        )
        nodes = (node for definition in self._definitions for node in ast.walk(definition))
        uses = (getattr(node, part) for node in nodes if isinstance(node, kind))
        return name in self._graded or any(getattr(use, "id", None) == name for use in uses)


def imports_from_library(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.ImportFrom):
        return False
    package = (statement.module or "").partition(".")[0]
    return not (Path(package).is_dir() or Path(f"{package}.py").exists())
