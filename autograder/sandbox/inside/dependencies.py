"""Works out which top-level statements each exercise's names can depend on.

The other statements are experiments, which can be left out when time is short.
"""

import ast
import symtable
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder.sandbox.inside.syntax import DEFINITIONS, IMPORTS, identifiers

_MUTATORS = ("add", "append", "extend", "fill", "fit", "insert", "register", "set", "update")
# What these change has no name of its own: the import path, the folder, any global.
_UNTRACEABLE = {"exec", "eval", "globals", "chdir", "sys.path", "sys.modules", "*"}
_ANYTHING = "(anything)"


class Effects(NamedTuple):
    reads: set[str]
    """Globals that it uses, now or when a function in it is called."""
    writes: set[str]
    """Globals that it binds, or assigns into."""
    deferred_writes: set[str]
    """What a call to the function that it defines would write."""


def effects(statement: ast.stmt) -> Effects:
    found = Effects(set(), set(), set())
    try:
        module = symtable.symtable(ast.unparse(statement), "", "exec")
    except SyntaxError, ValueError, RecursionError:
        return Effects(identifiers(statement), {_ANYTHING}, set())
    later = found.deferred_writes if isinstance(statement, DEFINITIONS) else found.writes
    for table in _tables(module):
        for symbol in table.get_symbols():
            if table is module or symbol.is_global():
                if symbol.is_referenced():
                    found.reads.add(symbol.get_name())
                if symbol.is_assigned() or symbol.is_imported():
                    (found.writes if table is module else later).add(symbol.get_name())
    later.update(found.reads.intersection(_assigned_into(statement)))
    for decorator in getattr(statement, "decorator_list", ()):  # As in `@method_of(Model)`.
        found.writes.update(_root(each) for each in getattr(decorator, "args", ()))
    found.writes.discard("")
    return found


def needed_by(statements: list[ast.stmt], graded: dict[str, list[str]]) -> list[list[str]]:
    """For each statement, the exercises that it can affect."""
    all_effects = [effects(statement) for statement in statements]
    pairs = list(zip(statements, all_effects, strict=True))
    # Calling a method of a class or a module, such as `Model.fit(…)`, is use rather than change.
    code = {n for s, each in pairs if isinstance(s, (*DEFINITIONS, *IMPORTS)) for n in each.writes}
    functions = {
        s.name: each.deferred_writes | (each.reads.intersection(_mutated(s)) - code)
        for s, each in pairs
        if isinstance(s, ast.FunctionDef)
    }
    patchers = {s.name for s in statements if isinstance(s, ast.FunctionDef) and _patches(s)}
    writers = defaultdict(list)
    for number, (statement, each) in enumerate(pairs):
        writes = set(each.writes)
        if not isinstance(statement, DEFINITIONS):
            writes |= set(_mutated(statement)) - code
            writes.update(*(functions.get(name, ()) for name in each.reads))
            writes.update(_passed_to(patchers, statement))
            writes.update([_ANYTHING] if _is_untraceable(statement) else [])
        for name in writes:
            writers[name].append(number)

    needs: list[list[str]] = [[] for _ in statements]
    for exercise, names in graded.items():
        pending, seen = {*names, _ANYTHING}, set()
        while pending:
            seen.add(name := pending.pop())
            for number in writers[name]:
                if exercise not in needs[number]:
                    needs[number].append(exercise)
                    pending |= all_effects[number].reads - seen
    return needs


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[c].d`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _calls(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def _assigned_into(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield _root(node)
    for call in _calls(tree):
        if _root(call.func) == "setattr":
            yield from map(_root, call.args[:1])


def _mutated(tree: ast.AST) -> Iterator[str]:
    for call in _calls(tree):
        if isinstance(call.func, ast.Attribute) and call.func.attr.startswith(_MUTATORS):
            yield _root(call.func)


def _patches(function: ast.FunctionDef) -> bool:
    parameters = {parameter.arg for parameter in function.args.args}
    return not parameters.isdisjoint([*_assigned_into(function), *_mutated(function)])


def _passed_to(functions: set[str], tree: ast.AST) -> Iterator[str]:
    for call in _calls(tree):
        if _root(call.func) in functions:
            yield from map(_root, call.args)


def _is_untraceable(statement: ast.stmt) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute):
            names = {node.attr, f"{_root(node)}.{node.attr}"}
        else:
            names = {getattr(node, "id", ""), getattr(node, "name", "")}
        if names & _UNTRACEABLE:
            return True
    return False
