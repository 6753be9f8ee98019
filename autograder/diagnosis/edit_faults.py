"""Finds the variations that no longer do to a solution what they were written to do.

A change to a solution can drop an edit, or break it, without a sign. What the edit
was meant to do is read from the solutions as they were last built.
"""

import ast
import builtins
import contextlib
import io
import re
import symtable
import tokenize
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from autograder.diagnosis.edits import Edit
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.diagnosis.syntax.tree_edits import TreeEdit
from autograder.diagnosis.variations import Convention, Variation

_ALWAYS_DEFINED = {*dir(builtins), "observed"}
_JUMPS = re.compile(r"break|continue|return|yield|await|while|for|def")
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
        module = [symbol for _, symbol in self._symbols if symbol.is_global()]
        if "import *" in self.text:
            return set()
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


class _Solution(_Code):
    """One exercise's solution, now or as it was last built."""

    def __init__(self, solutions: Solutions, exercise: str) -> None:
        super().__init__(solutions.texts[exercise])
        self._solutions, self._exercise = solutions, exercise
        self.jumps = _JUMPS.findall(self.text)

    def edited(self, edit: Edit) -> str | None:
        return self._solutions.edited(self._exercise, [edit])

    def places(self, edit: Edit) -> list[Counter[str]]:
        """For each thing that the edit looks for."""
        if isinstance(edit, TreeEdit):
            return [Counter({_IN_CODE: n}) for n in self._solutions.places(self._exercise, edit)]
        return [self.matches(key) for key in edit]


def _is_set(symbol: symtable.Symbol) -> bool:
    return symbol.is_assigned() or symbol.is_imported() or symbol.is_parameter()


def edit_faults(every: list[Variation], solutions: Solutions, built: Solutions) -> Iterator[str]:
    """A line for each fault. `built` has the same exercises, as they were last built."""
    now = {name: _Solution(solutions, name) for name in solutions.texts}
    then = now | {n: _Solution(built, n) for n in now if built.texts[n] != now[n].text}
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


def _fits(edit: Edit, *codes: _Solution) -> bool:
    return any(code.edited(edit) for code in codes)


def _faults(
    variation: Variation, exercise: str, now: _Solution, built: Mapping[str, _Solution]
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


def _broken(edit: Edit, code: _Solution) -> str | None:
    edited = _Code(code.edited(edit) or "")
    # Finding the names parses the code. Only a misplaced jump takes the compiler to see.
    with contextlib.suppress(SyntaxError):
        if _JUMPS.findall(edited.text) == code.jumps or not _syntax_error(edited.text):
            return _lacks(edited.undefined - code.undefined)
    return f"does not compile: {_syntax_error(edited.text)}"


def _changed(edit: Edit, now: _Solution, then: _Solution) -> str | None:
    """How an edit that fits both texts acts differently on the new one."""
    if then is now or not _fits(edit, then) or _broken(edit, then):
        return None
    for found, meant in zip(now.places(edit), then.places(edit), strict=True):
        for place in (_IN_PROSE, _IN_NAME, _IN_CODE):
            if found[place] > meant[place] or (place == _IN_CODE and found[place] < meant[place]):
                return f"matches {found[place]} time(s) {place}, and no longer {meant[place]}"
    edited = _Code(now.edited(edit) or "")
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
        plain = [name.decode() in ids for name in re.findall(rb'\.blame\(\s*"([^"]*)"', content)]
        is_sure = sum(plain) == content.count(b".blame(")  # That saves parsing the file.
        for node in () if is_sure else ast.walk(ast.parse(content)):
            match node:
                case ast.Call(ast.Attribute(attr="blame"), [ast.Constant(name), *_]):
                    if name not in ids:
                        yield f"{name!r} is not defined, but {path.name} blames it."
