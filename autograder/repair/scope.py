"""What an edit inside one function can use, and the static signs of a fault there."""

import ast
from functools import cached_property

from autograder.repair.contract import Raised
from autograder.repair.likeness import Likeness
from autograder.repair.program import Statement

_MOST_VARIABLES = 30


class Scope:
    def __init__(self, likeness: Likeness, raised: Raised | None) -> None:
        self.likeness, self.raised = likeness, raised
        self.function = function = likeness.function
        self.program = program = likeness.own.program
        self.model_terms = [t for f in likeness.models for s in f.statements for t in s.terms]
        self.attributes = program.attributes[:_MOST_VARIABLES] if function.owner else []
        self.arguments = [name for name in function.parameters if name != "self"][:_MOST_VARIABLES]
        message = raised.message if raised else ""
        self.undefined = {
            name for name in program.undefined(function) if f"'{name.split('.')[-1]}'" in message
        }
        """Only names that the error bears out, since a cell that is not here may set others."""
        unread = {name for name in function.locals if name not in function.reads}
        counters = {n for s in function.statements if s.is_loop for n in s.writes}
        self.unused = unread - counters - {"self", "_"}
        self.unused |= {name for name in self.attributes if name not in program.reads} & (
            likeness.reference.program.reads
        )
        self.numpy = next((n for n, how in program.imports.items() if "import numpy" in how), "")
        self.numpy = self.numpy or "np" * ("np" in program.reads)
        self._visible: dict[Statement, list[str]] = {}

    def visible(self, statement: Statement) -> list[str]:
        """The local variables that have been set by the time of a statement, the latest first."""
        if statement not in self._visible:
            names = list(self.arguments)
            for other in self.function.statements[: self._order.get(statement, 0) + 1]:
                for term in (t for t in other.terms if t.variable and not t.is_read):
                    is_inner = not any(
                        term in root.walk() for root in other.roots if not root.is_read
                    )
                    if is_inner == (other is statement):
                        names.append(term.variable)
            latest = dict.fromkeys(n for n in reversed(names) if "." not in n and n != "_")
            self._visible[statement] = list(latest)[:_MOST_VARIABLES]
        return self._visible[statement]

    @cached_property
    def _order(self) -> dict[Statement, int]:
        return {statement: index for index, statement in enumerate(self.function.statements)}

    @cached_property
    def numbers(self) -> list[str]:
        """Those of the reference."""
        return list(dict.fromkeys(t.text for t in self.model_terms if t.number is not None))

    @cached_property
    def sizes(self) -> list[str]:
        """Ways to say how many items an argument has."""
        named = [
            name
            for name, values in self.function.definitions.items()
            if any(value.callee == "len" or ".shape" in value.text for value, _ in values[:1])
            and isinstance(values[0][0].statement.node, ast.Assign)
            and values[0][0].callee in ("len", "")
        ]
        return [*named, *(f"len({name})" for name in self.arguments[:2])]

    @cached_property
    def settings(self) -> list[str]:
        """The attributes that the constructor sets."""
        makers = [f for f in self.program.functions if f.name == "__init__"]
        return [name for name in self.attributes if any(name in f.definitions for f in makers)]
