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
        self._called = set(graded_names)
        self._dotted: set[str] = set()
        self._usable: dict[str, Any] = {}
        """The last module or callable that each name held."""
        self._cells: dict[str, int] = {}
        self._borrowed: dict[str, Any] = {}

    def observe(self, statement: ast.stmt, cell: int) -> None:
        """Call it after each top-level statement."""
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            for node in ast.walk(statement):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                    self._called.add(node.func.id)
                elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                    self._dotted.add(node.value.id)
        from_library = isinstance(statement, ast.ImportFrom) and not _is_own(statement.module or "")
        for name, value in list(self._namespace.items()):
            if value is self._usable.get(name) or value is self._borrowed.get(name, self):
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
            needed = name in (self._dotted if isinstance(earlier, ModuleType) else self._called)
            if earlier is not None and needed and self._namespace.get(name) is not earlier:
                self._namespace[name], restored[name] = earlier, cell
        return restored


def _is_own(module: str) -> bool:
    package = module.partition(".")[0]
    return Path(package).is_dir() or Path(f"{package}.py").exists()
