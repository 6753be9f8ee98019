"""Names that the stub fixes, and that an answer has under other names."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from autograder.repair.contract import ALONE, Neighbours, Sources
from autograder.repair.edits import Edit, Splice
from autograder.repair.likeness import Flow, overlap, words
from autograder.repair.program import Cell, Function, Program, parameters

Definition = ast.FunctionDef | ast.ClassDef
_MOST_COMPARED = 30


class Rename(NamedTuple):
    old: str
    new: str
    cell: Cell
    within: ast.stmt
    """The class or function whose name it is, or that uses it."""
    is_definition: bool = False

    @property
    def sentence(self) -> str:
        return f"Rename `{self.old}` to `{self.new}`."


def misnamed(
    sources: Sources, reference: str, stub: str, neighbours: Neighbours = ALONE
) -> list[str]:
    """A sentence for each name that the task fixes, and that the answer has under another."""
    found = renames(Program(sources), Program({0: reference}), stub, neighbours)
    return list(dict.fromkeys(rename.sentence for rename in found))


def renames(
    program: Program, reference: Program, stub: str, neighbours: Neighbours
) -> list[Rename]:
    if "*" in program.imports:  # That may bring in any name.
        return []
    wanted, rivals = _defined_in(stub), _defined_in(neighbours.unanswered)
    own = {node.name: (cell, node) for cell in program.cells for node in _definitions(cell.tree)}
    names = {*neighbours.names, *(node.name for node in wanted)}
    bases = {
        ast.unparse(b)
        for _, n in own.values()
        for b in getattr(n, "bases", ())
        if isinstance(b, ast.Name)
    }
    spare = [node for name, (_, node) in own.items() if name not in names | bases | program.reads]
    found = []
    for model in wanted:
        if model.name in own:
            cell, node = own[model.name]
        elif model.name not in program.bound and (other := _stand_in(model, spare)):
            if any(_resemblance(other, rival) > _resemblance(other, model) for rival in rivals):
                continue
            spare.remove(other)
            cell, node = own[other.name]
            found.append(Rename(node.name, model.name, cell, node, is_definition=True))
        else:
            continue
        if isinstance(model, ast.ClassDef) and isinstance(node, ast.ClassDef):
            found += _members(cell, node, model, program)
            found += _attributes(cell, node, model, program, reference)
    return list({(rename.old, rename.new, rename.within): rename for rename in found}.values())


def _definitions(parent: ast.Module | ast.ClassDef) -> list[Definition]:
    return [node for node in parent.body if isinstance(node, Definition)]


def _defined_in(stub: str) -> list[Definition]:
    return [node for cell in Program({0: stub}).cells for node in _definitions(cell.tree)]


def _resemblance(node: Definition, model: Definition) -> tuple[float, float]:
    """By the methods, attributes and arguments that each mentions, and then by name."""
    ours, theirs = (frozenset(_mentioned(item)) for item in (node, model))
    return overlap(ours, theirs), _spelt_alike(node.name, model.name)


def _mentioned(definition: Definition) -> Iterator[str]:
    for node in ast.walk(definition):
        match node:
            case ast.FunctionDef(name) | ast.arg(name) | ast.Attribute(ast.Name("self"), name):
                yield name


def _spelt_alike(first: str, second: str) -> float:
    return SequenceMatcher(None, first.lower()[:50], second.lower()[:50]).ratio()


def _stand_in(model: Definition, spare: list[Definition]) -> Definition | None:
    """The definition that is most like the model, if it is like enough."""

    def likeness(node: Definition) -> float:
        ours, theirs = (
            frozenset(
                parameters(item)
                if isinstance(item, ast.FunctionDef)
                else [inner.name for inner in _definitions(item)]
            )
            for item in (node, model)
        )
        return overlap(ours, theirs) + _spelt_alike(node.name, model.name)

    same_kind = [node for node in spare[-_MOST_COMPARED:] if type(node) is type(model)]
    best = max(same_kind, key=likeness, default=None)
    return best if best and likeness(best) >= 0.75 else None


def _members(
    cell: Cell, node: ast.ClassDef, model: ast.ClassDef, program: Program
) -> Iterator[Rename]:
    own = {item.name: item for item in _definitions(node)}
    wanted = {item.name: item for item in _definitions(model)}
    spare = [item for name, item in own.items() if name not in wanted]
    for name, method in wanted.items():
        mine = own.get(name)
        is_absent = not mine and f"self.{name}" not in program.bound
        if is_absent and not _may_inherit(node, program) and (mine := _stand_in(method, spare)):
            spare.remove(mine)
            yield Rename(mine.name, name, cell, node)
        if name == "__init__" and isinstance(mine, ast.FunctionDef) and not mine.args.kwarg:
            assert isinstance(method, ast.FunctionDef)
            ours, theirs = parameters(mine)[1:], parameters(method)[1:]
            extra = [item for item in ours if item not in theirs][:_MOST_COMPARED]
            lacking = [item for item in theirs if item not in ours]
            pairs = [
                (_spelt_alike(old, new) + 0.5 * (ours.index(old) == theirs.index(new)), old, new)
                for old in extra
                for new in lacking
            ]
            is_forced = len(extra) == len(lacking)
            for old, new in _paired(pairs, 0.0 if is_forced else 0.5):
                yield Rename(old, new, cell, node)


def _may_inherit(node: ast.ClassDef, program: Program) -> bool:
    """Whether the class may get members from somewhere that cannot be seen here."""
    seen = {item.name for cell in program.cells for item in _definitions(cell.tree)} | {"object"}
    return any(getattr(base, "id", "") not in seen for base in node.bases) or any(
        (isinstance(inner, ast.Name) and inner.id in ("setattr", "vars"))
        or getattr(inner, "attr", getattr(inner, "name", "")) in ("__dict__", "__getattr__")
        for inner in ast.walk(node)
    )


def _attributes(
    cell: Cell, node: ast.ClassDef, model: ast.ClassDef, program: Program, reference: Program
) -> Iterator[Rename]:
    """Those that the stub's docstrings name."""
    notes = " ".join(ast.get_docstring(item) or "" for item in (model, *_definitions(model)))
    named = list(dict.fromkeys(re.findall(r"self\.\w+", notes)))
    lacking = [name for name in named if name not in program.bound]
    if not lacking or not reference.functions or _may_inherit(node, program):
        return
    stored = {
        inner.attr
        for other in program.cells
        for inner in ast.walk(other.tree)
        if isinstance(inner, ast.Attribute) and isinstance(inner.ctx, ast.Store)
    }
    methods = [f for f in program.functions if f.owner == node.name]
    given = {f"self.{name}" for f in methods if f.name == "__init__" for name in f.parameters}
    extra = [
        name
        for name in program.attributes[:_MOST_COMPARED]
        if name not in {*named, *reference.attributes, *given}
        and any(name in method.definitions for method in methods)
    ]
    own, theirs = Flow(program), Flow(reference)
    pairs = [
        (
            overlap(own.signature(methods[0], old), theirs.signature(reference.functions[0], new))
            + 0.5 * _spelt_alike(old[5:], new[5:]),
            old[5:],
            new[5:],
        )
        for old in extra
        for new in lacking
        if new[5:] not in stored
    ]
    for old, new in _paired(pairs, 0.4):
        yield Rename(old, new, cell, node)


def _paired(pairs: list[tuple[float, str, str]], least: float) -> Iterator[tuple[str, str]]:
    taken: set[str] = set()
    for likeness, old, new in sorted(pairs, reverse=True):
        if likeness >= least and not taken & {old, new}:
            taken |= {old, new}
            yield old, new


def rename_edit(rename: Rename, program: Program) -> Edit | None:
    """Rename every use. None if the class or function has no statement to stand for it."""
    old, new, cell = rename.old, rename.new, rename.cell
    spans = []
    takes_it = False
    for node in ast.walk(cell.tree if rename.is_definition else rename.within):
        if isinstance(node, Definition) and node.name == old:
            start = cell.span(node)[0]
            if found := re.compile(rf"(?:def|class)\s+({re.escape(old)})").match(cell.text, start):
                spans.append(found.span(1))
        elif isinstance(node, ast.Attribute) and node.attr == old and not rename.is_definition:
            if getattr(node.value, "id", "") == "self":
                spans.append((cell.span(node)[1] - len(old), cell.span(node)[1]))
        elif isinstance(node, ast.Name) and node.id == old and rename.is_definition:
            spans.append(cell.span(node))
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            takes_it = old in parameters(node) and not rename.is_definition
            for inner in ast.walk(node) if takes_it else ():
                if isinstance(inner, ast.arg | ast.Name) and old in words(ast.unparse(inner))[:1]:
                    spans.append((cell.span(inner)[0], cell.span(inner)[0] + len(old)))
    inside: list[Function] = [
        f
        for f in program.functions
        if f.node is rename.within or f.owner == getattr(rename.within, "name", None)
    ]
    header = next((f.header for f in inside if f.cell is cell), None)
    if not spans or not header:
        return None
    splices = tuple(Splice(cell.number, start, end, new) for start, end in sorted(set(spans)))
    return Edit(0.0, rename.sentence, header, splices, splices[0].start, is_rename=True)
