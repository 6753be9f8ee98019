"""Notices which variables of a solution were renamed, so that its variations can follow them."""

import ast
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.errors import CourseError, require_format

FILE_NAME = "renamed.json"
FORMAT = 1
Function = ast.FunctionDef | ast.AsyncFunctionDef
Renames = dict[str, dict[str, str]]
"""By scope, the former name of each variable that has another now. A scope is an outermost
function, or "" for the rest. That one also has the attributes and methods, each after a dot."""
Naming = dict[str, Renames]
"""The names that the solutions had at one time, by exercise."""
NAME_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.Attribute: "attr",
    ast.FunctionDef: "name",
    ast.ClassDef: "name",
}


class _Stored(msgspec.Struct):
    format: int
    namings: list[Naming]


class _Variable(NamedTuple):
    scope: str
    name: str


def read_namings(solutions: Path) -> list[Naming]:
    """The earlier names of the solutions as they were last built, oldest first."""
    path = solutions / FILE_NAME
    if not path.is_file():
        return []
    shown = f"solutions/{solutions.name}/{FILE_NAME}"
    try:
        stored = json.loads(path.read_bytes())
        require_format(stored["format"], FORMAT, shown)
        return msgspec.convert(stored, _Stored).namings
    except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        raise CourseError(f"{shown} cannot be read, so restore it: {error}") from None


def as_file(namings: list[Naming]) -> bytes:
    document = {"format": FORMAT, "namings": namings}
    return json.dumps(document, indent=1, sort_keys=True).encode() + b"\n"


def follow(namings: list[Naming], built: Mapping[str, str], now: Mapping[str, str]) -> list[Naming]:
    """`namings` are for the solutions as they were `built`. The result is for those of `now`."""
    followed = [dict(naming) for naming in (*namings, {})]
    for exercise in built.keys() & now.keys():
        try:
            origins = _origins(ast.parse(built[exercise]), ast.parse(now[exercise]))
        except SyntaxError:
            continue  # Loading the solution reports it.
        for naming in followed:
            earlier, renames = naming.pop(exercise, {}), defaultdict[str, dict[str, str]](dict)
            for new, old in origins.items():
                if (former := earlier.get(old.scope, {}).get(old.name, old.name)) != new.name:
                    renames[new.scope][new.name] = former
            naming |= {exercise: dict(renames)} if renames else {}
    distinct = [naming for n, naming in enumerate(followed) if naming not in followed[:n]]
    return distinct if distinct[-1] else distinct[:-1]


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """The outermost functions and methods, in order, each with the name of its scope."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from functions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from functions(child, prefix)


def _origins(old: ast.Module, new: ast.Module) -> dict[_Variable, _Variable]:
    """Each variable's earlier self: the one in its place in all statements of the same shape."""
    before, after = _statements(old), _statements(new)
    a, b = ([shape for shape, _ in statements] for statements in (before, after))
    sources, targets = defaultdict(set), defaultdict(set)
    for i, j, size in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
        for (_, olds), (_, news) in zip(before[i : i + size], after[j : j + size], strict=True):
            for was, becomes in zip(olds, news, strict=True):
                sources[becomes].add(was)
                targets[was].add(becomes)
    origins = {
        becomes: was
        for becomes, (was, *others) in sources.items()
        if not others and len(targets[was]) == 1
    }
    left = {each for _, variables in before for each in variables} - set(origins.values())
    return {each: each for _, variables in after for each in variables if each in left} | origins


def _statements(module: ast.Module) -> list[tuple[tuple[object, ...], list[_Variable]]]:
    """Each statement without its body: its shape, and the variables that fill the shape."""
    scopes = {
        node: scope
        for scope, function in functions(module)
        for node in ast.walk(function)
        if node is not function
    }
    members = {
        member
        for node in ast.walk(module)
        if isinstance(node, ast.ClassDef) and node not in scopes
        for statement in node.body
        for member in (statement, *getattr(statement, "targets", ()))
    }

    def variable(node: ast.AST) -> _Variable:
        name = (node.asname or node.name) if isinstance(node, ast.alias) else _name(node)
        if isinstance(node, ast.Attribute) or node in members:
            return _Variable("", f".{name}")
        return _Variable(scopes.get(node, ""), name)

    named = [node for node in ast.walk(module) if type(node) in (*NAME_FIELDS, ast.alias)]
    own = {variable(n) for n in named if not isinstance(getattr(n, "ctx", None), ast.Load)}
    found = []
    for statement in _in_order(module):
        shape, variables = list[object](), []
        for node in _head(statement):
            shape.append(type(node))
            if type(node) in (*NAME_FIELDS, ast.alias):
                local = variable(node)
                known = [each for each in (local, local._replace(scope="")) if each in own]
                variables += known[:1]
                shape.append(node.name if isinstance(node, ast.alias) else not known and local.name)
            elif isinstance(node, ast.Constant):
                shape.append(repr(node.value))
        found.append((tuple(shape), variables))
    return found


def _name(node: ast.AST) -> str:
    return str(getattr(node, NAME_FIELDS[type(node)]))


def _in_order(node: ast.AST) -> Iterator[ast.stmt]:
    """Docstrings are left out."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.expr() | ast.Expr(ast.Constant()):
                continue
            case ast.stmt():
                yield child
        yield from _in_order(child)


def _head(node: ast.AST) -> Iterator[ast.AST]:
    """Type hints are left out."""
    yield node
    hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt) and child not in hints:
            yield from _head(child)
