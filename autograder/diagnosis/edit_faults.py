"""Finds the variations that no longer do to a solution what they were written to do.

An edit is plain text, so a change to a solution can drop it or break it without a sign. What it
was meant to do is read from the solutions as they were last built.
"""

import ast
import builtins
import io
import re
import symtable
import tokenize
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from autograder.diagnosis.edits import Edit, apply_edit
from autograder.diagnosis.variations import Convention, Variation

_ALWAYS_DEFINED = {*dir(builtins), "observed"}
_IN_CODE, _IN_NAME, _IN_PROSE = "in code", "within a longer name", "in a comment or docstring"


class _Code:
    """A solution's text, plain or edited."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _symbols(self) -> list[tuple[str, symtable.Symbol]]:
        """Each with its scope. A lambda or comprehension counts as part of its function."""

        def walk(table: symtable.SymbolTable, scope: str) -> Iterator[tuple[str, symtable.Symbol]]:
            yield from ((scope, symbol) for symbol in table.get_symbols())
            for child in table.get_children():
                is_named = child.get_name() in table.get_identifiers()
                yield from walk(child, f"{scope}.{child.get_name()}" if is_named else scope)

        return list(walk(symtable.symtable(self.text, "<solution>", "exec"), ""))

    @cached_property
    def names(self) -> set[tuple[str, str]]:
        """Every name with its scope, and every attribute of `self`."""
        attributes = {("self", name) for name in re.findall(r"\bself\.(\w+)", self.text)}
        return attributes | {(scope, symbol.get_name()) for scope, symbol in self._symbols}

    @cached_property
    def own_names(self) -> set[tuple[str, str]]:
        """Those that the code itself defines."""
        defined = {(scope, s.get_name()) for scope, s in self._symbols if _is_set(s)}
        return defined | {name for name in self.names if name[0] == "self"}

    @cached_property
    def undefined(self) -> set[str]:
        if re.search(r"\bimport \*", self.text):
            return set()
        module = [symbol for _, symbol in self._symbols if symbol.is_global()]
        defined = {symbol.get_name() for symbol in module if _is_set(symbol)}
        return {symbol.get_name() for symbol in module} - defined - _ALWAYS_DEFINED

    @cached_property
    def _prose(self) -> set[tuple[int, int]]:
        """The line and column of each character of a comment or docstring."""
        tokens = tokenize.generate_tokens(io.StringIO(self.text).readline)
        spans = [(token.start, token.end) for token in tokens if token.type == tokenize.COMMENT]
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                end = (node.end_lineno or 0, node.end_col_offset or 0)
                spans.append(((node.lineno, node.col_offset), end))
        lines = self.text.split("\n")
        return {
            (number, column)
            for start, end in spans
            for number in range(start[0], end[0] + 1)
            for column in range(len(lines[number - 1]))
            if start <= (number, column) < end
        }

    def matches(self, key: str) -> Counter[str]:
        """How often the key is found, by the kind of place."""
        found: Counter[str] = Counter()
        for number, line in enumerate(self.text.split("\n"), start=1):
            for match in re.finditer(re.escape(key), line):
                cuts = any(re.fullmatch(r"\w\w", line[at - 1 : at + 1]) for at in match.span())
                is_prose = (number, match.start()) in self._prose
                found[_IN_PROSE if is_prose else _IN_NAME if cuts else _IN_CODE] += 1
        return found


def _is_set(symbol: symtable.Symbol) -> bool:
    return symbol.is_assigned() or symbol.is_imported() or symbol.is_parameter()


def edit_faults(
    every: list[Variation], sources: Mapping[str, str], built: Mapping[str, str]
) -> Iterator[str]:
    """A line for each fault. `built` holds the earlier text of the `sources` that have changed."""
    now = {exercise: _Code(text) for exercise, text in sources.items()}
    then = now | {exercise: _Code(text) for exercise, text in built.items() if exercise in now}
    for exercise, code in now.items():
        if error := _syntax_error(code.text):
            yield f"{exercise}.py does not compile: {error}."
            return
    for variation in every:
        exercises = [name for name in now if name in (variation.only or now)]
        faults = [
            f"{variation.id!r} in {name}.py {fault}. It looks for: {list(edit)}."
            for name in exercises
            for edit, fault in _faults(variation, name, now[name], then)
        ]
        yield from dict.fromkeys(faults)
        for edit in variation.edits or [{}]:
            is_used = edit and _fits(edit, *(now[name] for name in exercises))
            if not is_used and not any(str(list(edit)) in fault for fault in faults):
                yield f"An edit of {variation.id!r} fits no solution. It looks for: {list(edit)}."


def _fits(edit: Edit, *codes: _Code) -> bool:
    return any(apply_edit(code.text, edit) for code in codes)


def _faults(
    variation: Variation, exercise: str, now: _Code, built: Mapping[str, _Code]
) -> Iterator[tuple[Edit, str]]:
    then, fitting = built[exercise], [edit for edit in variation.edits if _fits(edit, now)]
    if then is not now:
        worked = [e for e in variation.edits if _fits(e, then) and not _broken(e, then)]
        if len(fitting) < len(worked):  # A new edit may take the place of an old one.
            yield from ((edit, "no longer fits") for edit in worked if edit not in fitting)
        if not worked and not variation.only:
            others = [code for code in built.values() if code is not then]
            strays = [edit for edit in fitting if _fits(edit, *others) and not _fits(edit, then)]
            yield from ((edit, "fits now, but was for other exercises") for edit in strays)
    if fitting and isinstance(variation, Convention) and variation.follows:
        if _fits(variation.follows, now):
            fitting.append(variation.follows)
        else:
            yield variation.follows, "has a `follows` that does not fit"
    for edit in fitting:
        if fault := _changed(edit, now, then) or _broken(edit, now):
            yield edit, fault


def _syntax_error(text: str) -> str | None:
    try:
        compile(text, "<solution>", "exec")
    except SyntaxError as error:
        return f"{error.msg}, in `{(error.text or '').strip()}`".removesuffix(", in ``")
    return None


def _broken(edit: Edit, code: _Code) -> str | None:
    edited = _Code(apply_edit(code.text, edit) or "")
    if error := _syntax_error(edited.text):
        return f"does not compile: {error}"
    return _lacks(edited.undefined - code.undefined)


def _changed(edit: Edit, now: _Code, then: _Code) -> str | None:
    """How an edit that fits both texts acts differently on the new one."""
    if then is now or not _fits(edit, then) or _broken(edit, then):
        return None
    for key in edit:
        found, meant = now.matches(key), then.matches(key)
        for place in (_IN_PROSE, _IN_NAME, _IN_CODE):
            if found[place] > meant[place] or (place == _IN_CODE and found[place] < meant[place]):
                return f"matches {found[place]} time(s) {place}, and no longer {meant[place]}"
    edited = _Code(apply_edit(now.text, edit) or "")
    if _syntax_error(edited.text):
        return None
    return _lacks({name for _, name in edited.names & (then.own_names - now.own_names)})


def _lacks(names: set[str]) -> str | None:
    listed = ", ".join(f"`{name}`" for name in sorted(names))
    return f"uses {listed}, which the solution does not have" if names else None


def blame_faults(every: list[Variation], suite: Path) -> Iterator[str]:
    """A line for each `work.blame("id", ...)` of the suite that names no variation."""
    ids = {variation.id for variation in every}
    for path in sorted(suite.rglob("*.py")):
        content = path.read_bytes()
        for node in ast.walk(ast.parse(content)) if b".blame(" in content else ():
            match node:
                case ast.Call(ast.Attribute(attr="blame"), [ast.Constant(name), *_]):
                    if name not in ids:
                        yield f"{name!r} is not defined, but {path.name} blames it."
