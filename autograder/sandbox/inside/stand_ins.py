"""Puts the reference's answers to earlier exercises in the place of the student's faulty ones.

Only a child of its own is given them, and nothing that it says is shown to the student.
"""

import contextlib
import copy
from typing import Any

from autograder.sandbox.protocol import StandIns


class Replacer:
    def __init__(self, namespace: dict[str, Any], stand_ins: StandIns) -> None:
        self._namespace, self._last_cells, self._cell = namespace, stand_ins.last_cells, 0
        self._bound: dict[str, Any] = {}
        own: dict[str, Any] = {"__name__": "__main__"}
        with contextlib.suppress(Exception):  # A file that was handed in may break an import.
            exec(compile(stand_ins.source, "<given>", "exec", optimize=2), own)
        self._values = {name: own[name] for name in stand_ins.last_cells if name in own}

    def before_statement(self, cell: int) -> None:
        """A variable is replaced until its own cells have ended. Later ones may change it."""
        for name, value in self._values.items():
            is_rebound = self._namespace.get(name, self) is not self._bound.get(name)
            if self._cell <= self._last_cells[name] and (is_rebound or cell != self._cell):
                self._namespace[name] = self._bound[name] = _copied(value)
        self._cell = cell
        self.bind_definitions()

    def bind_definitions(self) -> None:
        self._namespace.update(
            (name, each) for name, each in self._values.items() if callable(each)
        )


def _copied(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:
        return value
