"""Reduces code and prose to fingerprints that survive the usual disguises of a copy."""

import ast
import builtins
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import Any

Fingerprints = dict[int, int]
"""Each fingerprint, with one bit for each line that has it. They hold within one process only."""

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_BUILTINS = frozenset(dir(builtins))
_COMMUTATIVE = {ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.Eq, ast.NotEq}
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_SILENT = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)


class CodeReader:
    """Each statement gives two fingerprints. One is its shape, without the names that its author
    chose. The other puts in the place of each variable what it was first set to, so it stays the
    same when a part of the statement is given a name.

    Layout, comments, strings, annotations and the order of statements count for nothing, and nor
    does `a += b` for `a = a + b`, `b * a` for `a * b`, or `b > a` for `a < b`.
    """

    def __init__(self, source: str, fixed_names: Collection[str]) -> None:
        """`fixed_names` are the attributes that the handout asks for."""
        defined = re.findall(r"\bdef +(\w+)|\bself\.(\w+)", source)
        self._own = {name for names in defined for name in names} - set(fixed_names)
        self._found: Fingerprints = {}
        self._origins: dict[str, int] = {}
        self._bound: list[str] = []
        self._value = 0
        """The second fingerprint of what the last assignment assigned."""

    def read(self, statement: ast.stmt) -> Fingerprints:
        self._found = defaultdict(int)
        self._statement(statement, {})
        return self._found

    def _statement(self, node: Any, origins: dict[str, int]) -> None:
        if isinstance(node, ast.FunctionDef):
            origins = {name.arg: place for place, name in enumerate(node.args.args)}
        elif isinstance(node, _SILENT) or _is_text(node):
            return
        elif not isinstance(node, ast.ClassDef | ast.Try | ast.match_case):
            self._origins, self._bound = origins, []
            shape, flow = self._prints(node)
            if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
                origins.setdefault(target.id, self._value)
            for place, name in enumerate(self._bound):
                origins.setdefault(name, hash((shape, place)))
            for fingerprint in (shape, hash((flow, "flow"))):
                self._found[fingerprint] |= 1 << (node.lineno - 1)
        for part in _BODIES:
            for child in getattr(node, part, ()):
                self._statement(child, origins)

    def _prints(self, node: Any) -> tuple[int, int]:
        """The shape, and the shape with the variables' origins."""
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Store:
                self._bound.append(node.id)
            elif node.id in _BUILTINS and node.id not in self._origins:
                return hash(node.id), hash(node.id)
            return 0, self._origins.get(node.id, -1)
        if kind is ast.Attribute:
            name, (shape, flow) = (
                "" if node.attr in self._own else node.attr,
                self._prints(node.value),
            )
            return hash((name, shape)), hash((name, flow))
        if kind is ast.Constant:
            value = hash(str if isinstance(node.value, str | bytes) else (node.value,))
            return value, value
        label, children = _in_standard_form(node)
        if not children:
            return hash(label), hash(label)
        shapes, flows = zip(*map(self._prints, children), strict=True)
        if label is ast.Assign:
            self._value = flows[-1]
        if label in _COMMUTATIVE:
            return hash((label, *sorted(shapes))), hash((label, *sorted(flows)))
        return hash((label, shapes)), hash((label, flows))


def _in_standard_form(node: Any) -> tuple[type, list[ast.AST]]:
    """What a node does, and to what. A statement's body is not part of it."""
    kind: Any = type(node)
    if kind is ast.BinOp:
        return type(node.op), [node.left, node.right]
    if kind is ast.AugAssign:
        return ast.Assign, [node.target, ast.BinOp(node.target, node.op, node.value)]
    if kind is ast.AnnAssign and node.value:
        return ast.Assign, [node.target, node.value]
    if kind is ast.Compare and len(node.ops) == 1:
        operator, sides = type(node.ops[0]), [node.left, node.comparators[0]]
        return (_MIRRORED[operator], sides[::-1]) if operator in _MIRRORED else (operator, sides)
    children = []
    for name in _fields(kind):
        value = getattr(node, name, None)
        if type(value) is list:
            children += [child for child in value if isinstance(child, ast.AST)]
        elif isinstance(value, ast.AST):
            children.append(value)
    return kind, children


@cache
def _fields(kind: type[ast.AST]) -> list[str]:
    left_out = ("ctx", "annotation", *(() if issubclass(kind, ast.expr) else _BODIES))
    return [name for name in kind._fields if name not in left_out]


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def of_prose(text: str) -> Fingerprints:
    """Each run of three words, whatever their case, accents and punctuation."""
    words, bits = [], []
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
    for number, line in enumerate(plain.split("\n")):
        words += (found := _WORD.findall(line))
        bits += [1 << number] * len(found)
    phrases = zip(words, words[1:], words[2:], strict=False)
    return dict(zip(map(hash, phrases), bits[1:], strict=False))
