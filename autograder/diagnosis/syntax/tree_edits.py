"""What an author writes a variation with: `replace`, `insert_before` and `insert_after`."""

import ast
import builtins
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from textwrap import dedent
from typing import Literal, NamedTuple

from autograder.adaptation.renames import NAME_FIELDS
from autograder.diagnosis.syntax.bracketed import CLOSE, OPEN, bracketed, expression_at

_ANYTHING = f"{OPEN}...{CLOSE}"


class Step(NamedTuple):
    how: Literal["replace", "before", "after"]
    old: str
    new: str


@dataclass(frozen=True, eq=False)
class TreeEdit:
    """One spelling of a variation. It fits a solution in which each step finds its place."""

    steps: tuple[Step, ...]
    exercises: tuple[str, ...] = ()

    def __or__(self, other: TreeEdit) -> TreeEdit:
        """Both edits, one after the other."""
        if not isinstance(other, TreeEdit):
            return NotImplemented
        return TreeEdit(self.steps + other.steps, self.exercises or other.exercises)

    def __iter__(self) -> Iterator[str]:
        """What it looks for, like the keys of a text edit."""
        return (step.old for step in self.steps)

    def only(self, *exercises: str) -> TreeEdit:
        """This spelling, for these exercises alone."""
        return TreeEdit(self.steps, exercises)

    def borrowed_names(self) -> set[str]:
        """The names that it takes from the solution: all but those that it sets and then reads."""
        nodes = [n for step in self.steps for code in step[1:] for n in _as_run(_parse(code))]
        names = [(n.id, isinstance(n.ctx, ast.Load)) for n in nodes if isinstance(n, ast.Name)]
        is_first_read = dict(reversed(names))
        own = {name for name, is_read in names if is_read and not is_first_read[name]}
        return is_first_read.keys() - own - vars(builtins).keys()


def replace(old: str, new: str) -> TreeEdit:
    """Put `new` wherever the solution has the expression or statement `old`.

    One `...` in `old` stands for any expression, and in `new` for that expression.
    """
    return _edit(Step("replace", old, new))


def insert_before(statement: str, code: str) -> TreeEdit:
    """`statement` may be the head of a block, such as `if x:`. It may hold one `...`."""
    return _edit(Step("before", statement, code))


def insert_after(statement: str, code: str) -> TreeEdit:
    """As `insert_before`. After the head of a block, the code goes inside it."""
    return _edit(Step("after", statement, code))


def _edit(step: Step) -> TreeEdit:
    for code in step[1:]:
        try:
            _written(code)
        except SyntaxError:
            raise ValueError(f"`{code}` is not a whole expression or statement.") from None
    if "\n" in _written(step.old)[0] or not step.old.strip():
        raise ValueError(f"An edit looks for one expression or statement, not for `{step.old}`.")
    if _written(step.old)[0].count(_ANYTHING) > 1:
        raise ValueError(f"`{step.old}` has more than one `...`.")
    return TreeEdit((step,))


class Rewrite:
    """A step, ready for bracketed code whose variables go by `names`."""

    def __init__(self, step: Step, names: Mapping[str, str]) -> None:
        pairs = tuple(pair for pair in names.items() if pair[0].lstrip(".") in step.old + step.new)
        (old, old_is_value), (self._new, new_is_value) = (_written(c, pairs) for c in step[1:])
        self._how = step.how
        self._is_value = step.how == "replace" and old_is_value and new_is_value
        self._start, self._wildcard, self._end = old.partition(_ANYTHING)

    def apply(self, code: str) -> tuple[str, int]:
        """The new code, and the number of places that were found."""
        if self._end not in code:
            return code, 0
        pieces, done, at = [], 0, code.find(self._start)
        while at >= 0:
            if found := self._at(code, at):
                pieces += [code[done:at], found[0]]
                done = found[1]
            at = code.find(self._start, max(done, at + 1))
        return "".join([*pieces, code[done:]]), len(pieces) // 2

    def _at(self, code: str, start: int) -> tuple[str, int] | None:
        """What takes the place of the code at `start`, and where that code ends."""
        new, end = self._new, start + len(self._start)
        if self._wildcard:
            value = expression_at(code, end)
            if not value or not code.startswith(self._end, end + len(value)):
                return None
            end += len(value) + len(self._end)
            new = new.replace(_ANYTHING, value) if self._how == "replace" else new
        if self._is_value:
            return new, end
        indent, statement = code[code.rfind("\n", 0, start) + 1 : start], code[start:end]
        if indent.strip() or code[end : end + 1] not in ("\n", ""):
            return None
        indent += "    " * (self._how == "after" and statement.endswith(":"))
        lines = {"replace": [new], "before": [new, statement], "after": [statement, new]}
        return "\n".join(lines[self._how]).replace("\n", f"\n{indent}"), end


@cache
def _written(code: str, names: tuple[tuple[str, str], ...] = ()) -> tuple[str, bool]:
    """The bracketed code, and whether it is one expression."""
    tree, renamed = _parse(code), dict(names)
    for node in ast.walk(tree) if names else ():
        if field := NAME_FIELDS.get(type(node)):
            name = "." * isinstance(node, ast.Attribute) + getattr(node, field)
            setattr(node, field, renamed.get(name, name).lstrip("."))
    is_value = [type(statement) for statement in tree.body] == [ast.Expr]
    text = bracketed(tree)
    return text.rpartition("\n")[0] if _is_head(code) else text, is_value


def _is_head(code: str) -> bool:
    return code.rstrip().endswith(":")


def _parse(code: str) -> ast.Module:
    return ast.parse(dedent(code).strip() + " pass" * _is_head(code) or "pass")


def _as_run(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes in the order in which they are evaluated, as far as names go."""
    yield node
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield ast.Name(node.target.id, ast.Load())
    children = list(ast.iter_child_nodes(node))
    is_backwards = isinstance(node, ast.Assign) or hasattr(node, "generators")
    for child in reversed(children) if is_backwards else children:
        yield from _as_run(child)
