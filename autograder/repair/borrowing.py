"""Edits that take a piece of the reference, and put the student's names into it."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from autograder.repair.contract import Advice
from autograder.repair.edits import Edit, Splice, insertion, replace, rewrite
from autograder.repair.expressions import add_argument
from autograder.repair.likeness import Words, overlap, role, words
from autograder.repair.program import BUILTINS, Statement, Term, tokens
from autograder.repair.scope import Scope
from autograder.repair.statements import JUMPS, gaps, guarded

_MOST_WORDS = 20
_MOST_OVERWRITING = 10
_DEEPEST_INLINING = 4
_HOLE = "\0"
_APART = ("For ", "Expr ")
"""Roles whose expressions are of no use in any other."""


class Piece(NamedTuple):
    text: str
    binding: int
    made_of: Words
    role: str
    source: Statement
    hole: Term | None = None
    """The part of the reference's expression that is left for one of the student's."""


class Borrower:
    def __init__(self, scope: Scope, spoilt: set[Statement]) -> None:
        """`spoilt` are the statements of the reference that the student is known to have wrong."""
        self._scope, self._likeness, self._spoilt = scope, scope.likeness, spoilt
        self._own, self._reference = scope.likeness.own, scope.likeness.reference

    @cached_property
    def _results(self) -> set[str]:
        """The variables that the student worked out."""
        function = self._scope.function
        return {*function.locals} - {*function.parameters}

    def edits_of(self, statement: Statement) -> Iterator[Edit]:
        for edit in (*self._in_terms(statement), *self._headers(statement)):
            yield self._with_imports(edit)

    # The student's names

    def _spellings(self, whole: Term | Statement, hole: Term | None = None) -> list[str]:
        """With the student's variables where they have a match, and with fewer of them."""
        texts = (self._translate(whole, inline, 0, hole) for inline in (0, 1, _DEEPEST_INLINING))
        spelt = (each for text in texts if text for each in (text, self._shortened(text)))
        return [text for text in dict.fromkeys(spelt) if len(words(text)) <= _MOST_WORDS]

    def _shortened(self, text: str) -> str:
        """With the student's variables in place of the calls whose results they hold."""
        for name, ((value, is_plain), *others) in self._scope.function.definitions.items():
            if is_plain and not others and value.callee and value.text != text:
                text = re.sub(rf"(?<![\w.]){re.escape(value.text)}", name, text)
        return text

    def _translate(
        self, whole: Term | Statement, inline: int, depth: int, hole: Term | None = None
    ) -> str | None:
        terms = list(whole.walk()) if isinstance(whole, Term) else whole.terms
        text = whole.text if isinstance(whole, Term) else whole.head
        skipped = set(hole.walk()) if hole else set()
        own = {t.variable for t in terms if not t.is_read} if isinstance(whole, Term) else set()
        leaves = [t for t in terms if t is hole or (t.variable and t not in skipped)]
        for term in sorted(leaves, key=lambda leaf: -leaf.start):
            if term is hole or term.variable not in own:
                new = _HOLE if term is hole else self._variable(term, inline, depth)
                if new is None:
                    return None
                text = text[: term.start - whole.start] + new + text[term.end - whole.start :]
        return None if "#" in text else " ".join(line.strip() for line in text.split("\n"))

    def _variable(self, term: Term, inline: int, depth: int) -> str | None:
        name, function = term.variable, term.statement.function
        match = self._likeness.names[function].get(name)
        if name not in function.locals:
            known = name in BUILTINS or name in self._reference.program.imports
            is_shared = known or name in self._scope.program.bound or not term.is_read
            return match or (name if is_shared else None)
        values = function.definitions.get(name, [])
        is_plain = len(values) == 1 and values[0][1] and term.is_read and depth < _DEEPEST_INLINING
        is_plain = (is_plain and not isinstance(values[0][0].node, ast.List)) or (
            is_plain and bool(values[0][0].parts)
        )
        if is_plain and name not in function.parameters and (depth < inline or not match):
            value = values[0][0]
            if text := self._translate(value, inline, depth + 1):
                return text if value.binding >= term.needs else f"({text})"
        return match or (name if name == "_" or name in self._scope.undefined else None)

    def _with_imports(self, edit: Edit) -> Edit:
        program, imports = self._scope.program, self._reference.program.imports
        needed = [
            imports[name]
            for name in dict.fromkeys(w for splice in edit.splices for w in tokens(splice.text))
            if name in imports and name not in program.bound and name not in program.reads
        ]
        if not needed:
            return edit
        first = self._scope.function.body[0]
        return edit._replace(splices=(insertion(first, "\n".join(needed), False), *edit.splices))

    # Expressions

    @cached_property
    def _pieces(self) -> list[Piece]:
        pieces = []
        for term in self._scope.model_terms:
            if not term.is_value or term.text in self._reference.program.imports:
                continue
            use = role(term, self._likeness.names[term.statement.function])
            made_of = self._reference.made_of(term)
            for text in self._spellings(term):
                pieces.append(Piece(text, term.binding, made_of, use, term.statement))
            for hole in _operands(term):
                if hole.number is None and hole.text not in self._reference.program.imports:
                    made_of = self._reference.made_of(hole)
                    for text in self._spellings(term, hole)[:3]:
                        pieces.append(Piece(text, term.binding, made_of, use, term.statement, hole))
        return list(dict.fromkeys(pieces))

    def _in_terms(self, statement: Statement) -> Iterator[Edit]:
        unset = {*self._scope.function.locals} - {"self", *self._scope.visible(statement)}
        alignment, present = self._likeness.alignment(statement), set(words(statement.head))
        pieces = [p for p in self._pieces if unset.isdisjoint(words(p.text)) or " for " in p.text]
        for term in statement.terms:
            if term.callee:
                yield from self._keywords(term)
            if not term.is_value or term.text in self._scope.program.imports:
                continue
            made_of, use, old = self._own.made_of(term), role(term, {}), set(words(term.text))
            fit, advice = 0.5 if use[0] == "~" else 1.5, _advice(term)
            for piece in pieces:
                fits = piece.role == use
                if not fits and (use.startswith(_APART) or piece.role.startswith(_APART)):
                    continue
                shared = len(made_of & piece.made_of)
                likeness = shared and shared / (len(made_of) + len(piece.made_of) - shared + 1)
                merit = 2.5 * likeness + fit * fits + 2.0 * alignment[piece.source]
                merit += 1.0 * (piece.source in self._spoilt)
                if merit < 1.6 or not (shared or fits):
                    continue
                new, text = words(piece.text), piece.text
                if piece.hole:
                    added = set(new) - {_HOLE}
                    if not added - present:
                        continue
                    cost = 9.3 + 0.2 * len(added) + 0.8 * len(added & present)
                    cost += 1.0 * (not added & self._likeness.missing)
                    is_object = f"{term.text}." in statement.cell.text
                    cost += 3.0 * (f"{_HOLE}." in text and not is_object and not term.callee)
                    cost += 3.0 * (added <= made_of)  # The student has taken that step already.
                    text = text.replace(_HOLE, term.operand(piece.hole.needs))
                elif new == words(term.text):
                    continue
                else:
                    cost = 9.7 + 0.25 * sum(word not in old for word in new) + 0.03 * len(new)
                    cost += 0.1 * len(old.difference(new)) + 0.5 * len(old & self._results - {*new})
                    cost += 0.5 * len(present.intersection(new) - old)
                yield replace(cost - merit, advice, term, text, piece.binding)

    def _keywords(self, call: Term) -> Iterator[Edit]:
        assert isinstance(call.node, ast.Call)
        given = {keyword.arg for keyword in call.node.keywords}
        for model in self._scope.model_terms:
            if model.callee == call.callee and isinstance(model.node, ast.Call):
                lacking = [
                    f"{keyword.arg}={text}"
                    for keyword in model.node.keywords
                    if keyword.arg and keyword.arg not in given and keyword.arg != "strict"
                    for text in self._spellings(model.part(keyword.value))[:1]
                ]
                if len(model.node.args) > len(call.node.args) and not given:
                    for text in self._spellings(model.part(model.node.args[len(call.node.args)])):
                        yield add_argument(6.0, Advice.ARGUMENTS, call, text)
                for argument in lacking:
                    yield add_argument(4.0, Advice.ARGUMENTS, call, argument)
                if len(lacking) > 1:
                    yield add_argument(6.0, Advice.ARGUMENTS, call, ", ".join(lacking))

    # Statements

    def _headers(self, statement: Statement) -> Iterator[Edit]:
        """A whole statement or loop header in place of this, or a condition around it."""
        made_of = self._own.of_statement(statement)
        for model, texts in self._statements:
            likeness = overlap(made_of, self._reference.of_statement(model))
            is_simple = not (model.blocks or statement.blocks)
            is_simple &= isinstance(model.node, JUMPS) == isinstance(statement.node, JUMPS)
            if likeness > 0.3 and (is_simple or (model.is_loop and statement.is_loop)):
                advice = Advice.FORMULA if is_simple else Advice.LOOP
                for text in texts:
                    cost = (
                        10.5 - 3 * likeness + 0.25 * len({*words(text)} - {*words(statement.head)})
                    )
                    yield rewrite(
                        cost, advice, statement, statement.start, statement.head_end, text
                    )
            if isinstance(model.node, ast.If) and statement.stands_alone and not statement.is_elif:
                inner = self._reference.of_statement(model.blocks[0][0])
                cost = 8.5 - 3 * overlap(made_of, inner) - 2 * self._lack(model)
                yield from (guarded(cost, statement, text) for text in texts)

    @cached_property
    def _statements(self) -> list[tuple[Statement, list[str]]]:
        return [(model, self._spellings(model)) for model in self._likeness.wording]

    def _lack(self, model: Statement) -> float:
        """The share of a statement's wording that the student has nowhere."""
        wording = self._likeness.wording[model]
        return len(wording & self._likeness.missing) / max(len(wording), 1)

    def insertions(self) -> Iterator[Edit]:
        function, spelt = self._scope.function, dict(self._statements)
        for model, texts in self._statements:
            if isinstance(model.node, ast.If) and len(list(model.walk())) == 2:
                texts = [f"{a}\n    {b}" for a in texts[:1] for b in spelt[model.blocks[0][0]][:1]]
            elif model.blocks:
                continue
            names = self._likeness.names[model.function]
            written = {names.get(name, name) for name in model.writes}
            if written & self._results:  # Much more would go round the student's way to a value.
                texts = [text for text in texts if len(words(text)) <= _MOST_OVERWRITING]
            is_set = any(written & s.writes and s.loops == model.loops for s in function.statements)
            base = 9.3 - 2.0 * self._lack(model) - 1.5 * bool(written and not is_set)
            base += 2.5 * max(self._likeness.alignment(s)[model] for s in function.statements) - 1
            base -= 3.0 * bool(written & self._scope.undefined) + 1.5 * (model in self._spoilt)
            is_return = isinstance(model.node, JUMPS)
            for anchor, after in gaps(function.statements) if texts else ():
                # A new way out with the reference's result would go round the student's work.
                if is_return and (not after or (anchor.parent and len(words(texts[0])) > 3)):
                    continue
                before = anchor if after else anchor.neighbour(-1)
                cost = base + 1.2 * min(abs(anchor.loops - model.loops), 2)
                cost += 0.7 * bool(anchor.parent and not anchor.parent.is_loop)
                cost -= 2.5 * (
                    is_return and not anchor.parent and model.function is self._likeness.twin
                )
                cost -= self._alike(before, model.neighbour(-1))
                cost -= self._alike(None if after else anchor, model.neighbour(1))
                known = {"self", *self._scope.visible(anchor), *written}
                unset = {*function.locals} - known - (anchor.writes if after else set())
                advice = Advice.RETURN if is_return else Advice.MISSING
                position = (
                    before.last if before and (after or not before.blocks) else anchor
                ).start
                for text in texts:
                    if unset.isdisjoint(words(text)):
                        splices = (insertion(anchor, text, after),)
                        lines = text.count("\n") + 1
                        yield self._with_imports(
                            Edit(cost, advice, anchor, splices, position, lines)
                        )

    def _alike(self, own: Statement | None, model: Statement | None) -> float:
        if own and model:
            return overlap(self._own.of_statement(own), self._reference.of_statement(model))
        return 0.5 * (own is model)

    def imports(self) -> Iterator[Edit]:
        for statement in self._scope.function.statements:
            for name in sorted(statement.reads & self._scope.undefined):
                known = self._reference.program.imports.get(name)
                if known or (f"{name}." in statement.head and "." not in name):
                    line = known or f"import {name}"
                    splice = Splice(statement.cell.number, 0, 0, line + "\n")
                    if statement.cell.text.startswith("%%") or "__future__" in statement.cell.text:
                        splice = insertion(self._scope.function.body[0], line, False)
                    cost = -1.0 if known else 2.5
                    yield Edit(cost, Advice.UNDEFINED, statement, (splice,), statement.start)


def _operands(term: Term) -> list[Term]:
    parts = [*term.parts[0].parts, *term.parts[1:]] if term.callee else term.parts
    is_composed = isinstance(term.node, ast.Call | ast.BinOp | ast.IfExp | ast.Subscript)
    return [part for part in parts if part.is_value] if is_composed else []


def _advice(term: Term) -> str:
    node = term.statement.node
    if isinstance(node, ast.For):
        return Advice.LOOP
    return Advice.COMPARISON if isinstance(node, ast.If | ast.While) else Advice.FORMULA
