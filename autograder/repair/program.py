"""Cells as functions, statements and expressions, each with its place in the text."""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from autograder.repair.contract import Sources

# Code past these limits is left as it is.
MAX_CELL_CHARACTERS = 100_000
MAX_STATEMENTS = 400
_MAX_FUNCTION_STATEMENTS = 120
_MAX_STATEMENT_TERMS = 150
_MAX_DEPTH = 30

BUILTINS = frozenset(vars(builtins))
_MAGIC = re.compile(r"^([ \t]*)((?:%%?[A-Za-z]|![^=]|\?).*|[\w.]+\?\??[ \t]*)$", re.MULTILINE)
_TOKEN = re.compile(
    r"""#.*|"[^"\n]*"|'[^'\n]*'|\d+\.?\d*(?:e-?\d+)?|\.\d+|\w+|(?:\*\*|//|[-+*/@%<>=!&|^])=?|\S"""
)

# How tightly each kind of expression binds.
LOOSE, CHOICE, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = 0, 1, 4, 5, 7, 8, 9, 10, 11
OPERATORS: dict[type, tuple[str, int]] = {
    ast.Or: ("or", 2),
    ast.And: ("and", 3),
    ast.Not: ("not", NOT),
    ast.BitOr: ("|", 6),
    ast.BitXor: ("^", 6),
    ast.BitAnd: ("&", 6),
    ast.LShift: ("<<", 6),
    ast.RShift: (">>", 6),
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: ("%", PRODUCT),
    ast.MatMult: ("@", PRODUCT),
    ast.USub: ("-", SIGN),
    ast.UAdd: ("+", SIGN),
    ast.Invert: ("~", SIGN),
    ast.Pow: ("**", POWER),
}


def tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "#"]


def parse(text: str) -> ast.Module | None:
    """None if it is not Python. IPython's magics count as statements that do nothing."""
    if len(text) > MAX_CELL_CHARACTERS:
        return None
    with warnings.catch_warnings(action="ignore"):
        for _ in range(2):
            try:
                return ast.parse(text)
            except SyntaxError, ValueError, RecursionError, MemoryError:
                text = _MAGIC.sub(lambda found: found[1] + "0".ljust(len(found[2])), text)
    return None


class Cell:
    def __init__(self, number: int, text: str, tree: ast.Module) -> None:
        self.number, self.text, self.tree = number, text, tree
        self.starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text)), len(text)]
        self._is_ascii = text.isascii()

    def line(self, number: int) -> str:
        return self.text[self.starts[number - 1] : self.starts[number]]

    def span(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword) -> tuple[int, int]:
        end = self._offset(node.end_lineno or 0, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def _offset(self, line: int, column: int) -> int:
        if not self._is_ascii:
            column = len(self.line(line).encode()[:column].decode(errors="ignore"))
        return self.starts[line - 1] + column


@lru_cache(maxsize=64)
def read_cell(number: int, text: str) -> Cell | None:
    tree = parse(text)
    return Cell(number, text, tree) if tree else None


class Term:
    """An expression. `self.name` and a negative number each count as one, with no parts."""

    def __init__(self, node: ast.expr, parent: Term | None, statement: Statement) -> None:
        self.node, self.parent, self.statement = node, parent, statement
        self.start, self.end = statement.cell.span(node)
        self.text = statement.cell.text[self.start : self.end]
        self.parts: list[Term] = []
        self.variable = _variable(node)
        self.number = _number(node)
        self.is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        self.is_callee = bool(parent and getattr(parent.node, "func", None) is node)
        self.is_value = (
            self.is_read
            and not self.is_callee
            and not isinstance(node, ast.Slice | ast.Starred)
            and not any(isinstance(item, ast.Slice) for item in getattr(node, "elts", ()))
        )
        self.binding = _binding(node, self.text)

    def part(self, node: ast.AST) -> Term:
        return next(part for part in self.parts if part.node is node)

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def operand(self, binding: int) -> str:
        """The text, in brackets if it binds more loosely than this."""
        return self.text if self.binding >= binding else f"({self.text})"

    @cached_property
    def needs(self) -> int:
        """How tightly something must bind to stand here with no new brackets."""
        if not self.parent:
            return LOOSE
        text, outer = self.statement.cell.text, self.parent.node
        if text[self.start - 1] == "(" and text[self.end : self.end + 1] == ")":
            return CHOICE
        if isinstance(outer, ast.BinOp):
            return self.parent.binding + (
                (outer.right is self.node) != (self.parent.binding == POWER)
            )
        if isinstance(outer, ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp):
            return self.parent.binding + 1
        is_base = isinstance(outer, ast.Attribute | ast.Subscript) and outer.value is self.node
        return ATOM if is_base or self.is_callee else CHOICE

    @property
    def callee(self) -> str:
        """The last word of what a call calls, or "" if this is no call."""
        function = getattr(self.node, "func", None)
        return getattr(function, "attr", None) or getattr(function, "id", "")


def _variable(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
        return f"self.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _number(node: ast.expr) -> float | None:
    sign = 1
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        sign, node = -1, node.operand
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, int | float) and not isinstance(value, bool) and value < 1e18:
        return sign * value
    return None


def _binding(node: ast.expr, text: str) -> int:
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp):
        return OPERATORS[type(node.op)][1]
    if isinstance(node, ast.Tuple):
        first = node.elts[0] if node.elts else node
        return ATOM if text == "()" or first.col_offset > node.col_offset else LOOSE
    if isinstance(node, ast.IfExp | ast.Lambda | ast.NamedExpr):
        return CHOICE
    return COMPARE if isinstance(node, ast.Compare) else ATOM


def _parts(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        elif isinstance(child, ast.keyword | ast.comprehension | ast.withitem | ast.arguments):
            yield from _parts(child)


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class Statement:
    """Of a compound statement, `terms` and `head` cover only the header."""

    def __init__(
        self, node: ast.stmt, function: Function, parent: Statement | None, block: list[Statement]
    ) -> None:
        self.node, self.function, self.parent, self.block = node, function, parent, block
        self.cell, self.index = function.cell, len(block)
        self.blocks: list[list[Statement]] = []
        self.is_loop = isinstance(node, ast.For | ast.While)
        self.loops: int = parent.loops + parent.is_loop if parent else 0
        self.start, self.end = self.cell.span(node)
        self.line, self.last_line = node.lineno, node.end_lineno or node.lineno
        self.terms: list[Term] = []
        try:
            self.roots = [self._read(part, None, 0) for part in _parts(node)]
        except OverflowError:
            self.roots, self.terms = [], []
        self.head_end = self.end
        if hasattr(node, "body") or isinstance(node, ast.Match):
            line_end = self.cell.starts[self.line - 1] + len(self.cell.line(self.line).rstrip())
            self.head_end = max([line_end, *(root.end for root in self.roots)])
        self.head = self.cell.text[self.start : self.head_end]
        self.head_lines = range(self.line, self.line + self.head.count("\n") + 1)
        self.indent = self.cell.text[self.cell.starts[self.line - 1] : self.start]
        after = self.cell.text[self.end : self.cell.starts[self.last_line]].strip()
        self.is_elif = self.head.startswith("elif")
        self.stands_alone = not self.indent.strip() and after[:1] in ("", "#")
        """Whether it has its lines to itself."""

    def _read(self, node: ast.expr, parent: Term | None, depth: int) -> Term:
        if depth > _MAX_DEPTH or len(self.terms) > _MAX_STATEMENT_TERMS:
            raise OverflowError
        term = Term(node, parent, self)
        self.terms.append(term)
        if not (term.variable or term.number is not None or isinstance(node, ast.JoinedStr)):
            term.parts = [self._read(part, term, depth + 1) for part in _parts(node)]
        return term

    @cached_property
    def value(self) -> Term | None:
        node = getattr(self.node, "value", None)
        return next((root for root in self.roots if root.node is node), None)

    @cached_property
    def reads(self) -> set[str]:
        return {term.variable for term in self.terms if term.variable and term.is_read}

    @cached_property
    def writes(self) -> set[str]:
        """The variables that it sets, or changes by an index or a method."""
        names = {term.variable for term in self.terms if not term.is_read}
        for root in self.roots:
            if not root.is_read or (isinstance(self.node, ast.Expr) and root.callee):
                names.add(next((term.variable for term in root.walk() if term.variable), ""))
        return names - {""}

    def walk(self) -> Iterator[Statement]:
        yield self
        for block in self.blocks:
            for statement in block:
                yield from statement.walk()

    @property
    def last(self) -> Statement:
        """The last statement inside it, or itself."""
        return self.blocks[-1][-1].last if self.blocks else self

    def neighbour(self, step: int) -> Statement | None:
        index = self.index + step
        return self.block[index] if 0 <= index < len(self.block) else None


class Function:
    """A function or method. With no `node`, the constants of a cell."""

    def __init__(
        self, cell: Cell, node: ast.FunctionDef | None, owner: str, body: list[ast.stmt]
    ) -> None:
        self.cell, self.node, self.owner = cell, node, owner
        self.name = node.name if node else ""
        self.statements: list[Statement] = []
        self.header = Statement(node, self, None, []) if node else None
        self.body = self._read(body, None, 0)
        self.parameters = parameters(node) if node else []
        self.reads = {name for statement in self.statements for name in statement.reads}
        self.definitions: dict[str, list[tuple[Term, bool]]] = defaultdict(list)
        """What each variable is made from, and whether it simply takes that value."""
        for statement in self.statements:
            self._note_definitions(statement)
        stored = (t.variable for s in self.statements for t in s.terms if not t.is_read)
        names = [*self.parameters, *(name for name in stored if name and "." not in name)]
        self.locals = list(dict.fromkeys(names))

    def _read(self, nodes: list[ast.stmt], parent: Statement | None, depth: int) -> list[Statement]:
        block: list[Statement] = []
        for node in nodes:
            if is_docstring(node) or len(self.statements) >= MAX_STATEMENTS:
                continue
            statement = Statement(node, self, parent, block)
            block.append(statement)
            self.statements.append(statement)
            inner = [getattr(node, field, []) for field in ("body", "orelse", "finalbody")]
            inner += [handler.body for handler in getattr(node, "handlers", [])]
            if depth < _MAX_DEPTH:
                blocks = (self._read(nodes, statement, depth + 1) for nodes in inner)
                statement.blocks = list(filter(None, blocks))
        return block

    def _note_definitions(self, statement: Statement) -> None:
        node, roots = statement.node, statement.roots
        if isinstance(node, ast.Assign | ast.AugAssign | ast.For) and roots:
            for target in roots[:-1]:
                self._define(target, roots[-1], isinstance(node, ast.Assign))
        for term in statement.terms:
            for loop in getattr(term.node, "generators", ()):
                self._define(term.part(loop.target), term.part(loop.iter), False)

    def _define(self, target: Term, value: Term, is_plain: bool) -> None:
        if target.variable:
            self.definitions[target.variable].append((value, is_plain))
        elif isinstance(target.node, ast.Tuple | ast.List):
            values = value.parts[1:] if value.callee == "zip" else value.parts
            paired = value.callee == "zip" or isinstance(value.node, ast.Tuple)
            for index, part in enumerate(target.parts):
                if paired and index < len(values):
                    self._define(part, values[index], is_plain)
                else:
                    self._define(part, value, False)

    @cached_property
    def returns(self) -> bool:
        """Whether it ever gives a result."""
        return any(isinstance(s.node, ast.Return) and s.value for s in self.statements)

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been written in it."""
        blank = ("pass", "return", "return None", "return self")
        return all(s.head in blank or isinstance(s.node, ast.Raise) for s in self.statements)


def parameters(node: ast.FunctionDef) -> list[str]:
    arguments = node.args
    return [item.arg for item in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


class Program:
    def __init__(self, sources: Sources) -> None:
        self.cells = [cell for item in sources.items() if (cell := read_cell(*item))]
        self.functions: list[Function] = []
        self.imports: dict[str, str] = {}
        """For each imported name, a statement that imports it alone."""
        self.bound: set[str] = set()
        """Every name and `self.name` that is given a value anywhere, local variables aside."""
        self._room = MAX_STATEMENTS
        for cell in self.cells:
            self._read(cell, cell.tree.body, "")
        self.reads = {name for function in self.functions for name in function.reads}
        for cell in self.cells:
            constants: list[ast.stmt] = [
                node
                for node in cell.tree.body
                if isinstance(node, ast.Assign) and _variable(node.targets[0]) in self._free
            ]
            if constants:
                self._add(Function(cell, None, "", constants))
        self.statements = [s for function in self.functions for s in function.statements]
        self.attributes = list(
            dict.fromkeys(
                term.variable
                for statement in self.statements
                for term in statement.terms
                if "." in term.variable and not term.is_read
            )
        )
        self.bound |= {*self.attributes, *self.imports}
        for statement in self.statements:
            self._note_import(statement.node)
            self.bound.add(getattr(statement.node, "name", ""))

    @cached_property
    def _free(self) -> set[str]:
        return {name for f in self.functions for name in f.reads.difference(f.locals)}

    def _add(self, function: Function) -> None:
        self.functions.append(function)
        self._room -= len(function.statements) + 1

    def _read(self, cell: Cell, body: list[ast.stmt], owner: str) -> None:
        prefix = "self." if owner else ""
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                self.bound.add(prefix + node.name)
            if isinstance(node, ast.FunctionDef):
                size = sum(isinstance(inner, ast.stmt) for inner in ast.walk(node))
                if size <= min(self._room, _MAX_FUNCTION_STATEMENTS):
                    self._add(Function(cell, node, owner, node.body))
            elif isinstance(node, ast.ClassDef):
                self._read(cell, node.body, node.name)
            else:
                for inner in ast.walk(node):
                    self._note_import(inner)
                    if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                        self.bound.add(prefix + inner.id)

    def _note_import(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                self.imports[name] = f"{start}import {ast.unparse(alias)}"
                self.bound.add(name)

    def holders(self, function: Function, name: str) -> list[Function]:
        """Where a variable can be set or used: an attribute anywhere, a local in its function."""
        return self.functions if "." in name else [function]

    def undefined(self, function: Function) -> set[str]:
        return function.reads - self.bound - BUILTINS - {*function.locals}

    def reach(self, function: Function) -> list[Function]:
        """The function, and those that it calls, however indirectly."""
        found = [function]
        for caller in found:
            found += [
                other
                for other in self.functions
                if other not in found and caller.reads & {other.name, f"self.{other.name}"}
            ]
        return found
