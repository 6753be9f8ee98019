"""Edits that add to an expression what may have been left out of it."""

import ast
from collections.abc import Iterator

from autograder.repair.contract import Advice
from autograder.repair.edits import Edit, replace
from autograder.repair.likeness import overlap, words
from autograder.repair.program import ATOM, CHOICE, NOT, POWER, PRODUCT, SIGN, SUM, Term
from autograder.repair.scope import ARRAY, COUNT, ITEMS, NUMBER, OBJECT, Scope, clash

_VALUED = (ast.Assign, ast.AugAssign, ast.Return)
_COMBINATIONS = (("*", 1.8, PRODUCT), ("/", 2.8, PRODUCT), ("+", 2.8, SUM), ("-", 3.2, SUM))


def edits_of(term: Term, scope: Scope) -> Iterator[Edit]:
    node, parent, statement = term.node, term.parent, term.statement.node
    if not term.is_value or term.text == "self" or term.text in scope.program.imports:
        return
    if isinstance(node, ast.Constant | ast.Tuple | ast.Dict) or term.number is not None:
        return
    yield from _own_results(term, scope)
    is_module = term.text.partition(".")[0] in scope.program.imports and isinstance(
        node, ast.Attribute
    )
    if is_module or scope.kind(term) == OBJECT or (not parent and isinstance(statement, ast.Expr)):
        return
    if isinstance(node, ast.Compare | ast.BoolOp) or (
        not parent and isinstance(statement, ast.If | ast.While)
    ):
        yield from _conditions(term, scope)
    elif not parent and isinstance(statement, ast.For):
        for form in ("range({})", "range(len({}))", "enumerate({})"):
            yield replace(5.0 if scope.raised else 10.0, Advice.LOOP, term, form.format(term.text))
    else:
        yield from _shapes(term, scope)
        is_base = (
            parent
            and isinstance(parent.node, ast.Subscript | ast.Attribute)
            and parent.parts[0] is term
        )
        if not (is_base and term.variable) and not (parent and parent.callee in ("len", "zip")):
            yield from _arithmetic(term, scope)


def combinations_of(term: Term, scope: Scope) -> Iterator[Edit]:
    """With any other value as a factor or a summand. These are many, and seldom right."""
    parent, node = term.parent, term.statement.node
    if not term.is_value or scope.kind(term) in (ITEMS, OBJECT) or term.number is not None:
        return
    if parent and not (
        isinstance(parent.node, ast.Call | ast.Compare | ast.Tuple) or parent.binding == SUM
    ):
        return
    if _is_index(term) or term.text == "self" or not (parent or isinstance(node, _VALUED)):
        return
    if parent and parent.callee in ("len", "zip", "range"):
        return
    base = _base_cost(term)
    indexed = [other.text for other in scope.phrases if not other.callee]
    for name in (*scope.visible(term.statement), *scope.attributes, *indexed):
        if name not in term.statement.head and scope.kind_of(name) not in (ITEMS, OBJECT):
            for symbol, cost, binding in _COMBINATIONS:
                is_lacking = words(f"{symbol} {name}") in scope.likeness.missing
                text = f"{term.operand(binding)} {symbol} {name}"
                yield replace(base + cost - 2 * is_lacking, Advice.FORMULA, term, text, binding)


def _own_results(term: Term, scope: Scope) -> Iterator[Edit]:
    """In place of an expression, something like it that the student has elsewhere."""
    if term.variable:
        return
    flow, kind = scope.likeness.own, scope.kind(term)
    made_of, visible = flow.made_of(term), scope.visible(term.statement)
    is_whole = not term.parent or bool(term.parent.callee)
    for name in (*visible, *scope.attributes):
        values = [value for value, _ in scope.definitions(name)]
        likeness = max((overlap(made_of, flow.made_of(value)) for value in values), default=0)
        likeness += 0.5 * (term.text.endswith("random") and scope.kind_of(name) == OBJECT)
        is_wanted = name in scope.unused and is_whole
        is_alike = likeness > 0.4 and name.removeprefix("self.") not in words(term.text)
        fits = name not in term.statement.writes and not clash(kind, scope.kind_of(name))
        if fits and (is_wanted or is_alike):
            is_same = any(words(value.text) == words(term.text) for value in values)
            cost = 8.3 - 2.5 * likeness - 2 * is_wanted - 2 * is_same
            yield replace(cost, Advice.FORMULA, term, name)
    unset = {*scope.function.locals} - {"self", *visible}
    for other in scope.phrases if term.callee or isinstance(term.node, ast.BinOp) else ():
        if other.callee and other.text not in term.text and unset.isdisjoint(words(other.text)):
            likeness = overlap(made_of, flow.made_of(other))
            if likeness > 0.1:
                yield replace(9.0 - 2.5 * likeness, Advice.FUNCTION, term, other.text)


def _conditions(term: Term, scope: Scope) -> Iterator[Edit]:
    yield replace(
        7.0 + 2 * bool(term.parts), Advice.COMPARISON, term, f"not {term.operand(NOT)}", NOT
    )
    for name in scope.arguments if not term.parent else ():
        is_likely = f"{name}[" in term.text and _raises(scope, "IndexError")
        for cost, guard in ((0.0, "== 0 or"), (0.5, "> 0 and")):
            text = f"len({name}) {guard} {term.operand(NOT)}"
            yield replace(cost + (4.0 if is_likely else 10.5), Advice.CASE, term, text, CHOICE)


def _is_index(term: Term) -> bool:
    parent = term.parent
    if parent and isinstance(parent.node, ast.Slice | ast.Tuple):
        return _is_index(parent)
    return bool(parent and isinstance(parent.node, ast.Subscript) and parent.parts[1] is term)


def _base_cost(term: Term) -> float:
    """A whole value lacks something more often than an operand does."""
    parent = term.parent
    if not parent or parent.callee in ("append", "float") or isinstance(parent.node, ast.Tuple):
        return 6.3
    return 7.5


def _arithmetic(term: Term, scope: Scope) -> Iterator[Edit]:
    kind, parent, base = scope.kind(term), term.parent, _base_cost(term)
    atom, product, total = term.operand(ATOM), term.operand(PRODUCT), term.operand(SUM)
    if kind == ITEMS:
        for name in ("len", "sum") if term.variable else ():
            yield replace(base + 1.5, Advice.FORMULA, term, f"{name}({term.text})")
        return
    is_count = kind == COUNT or _is_index(term) or bool(parent and parent.callee == "range")
    for sign in "+-":
        cost = 7.3 if is_count else base + (1.0 if kind == NUMBER else 2.0)
        yield replace(cost, Advice.FORMULA, term, f"{total} {sign} 1", SUM)
    statement = term.statement
    is_total = any(
        isinstance(value.statement.node, ast.AugAssign) and value.statement.loops > statement.loops
        for value, _ in scope.function.definitions.get(term.variable, ())
    )
    is_summed = isinstance(statement.node, ast.AugAssign) and statement.writes <= {
        *scope.function.locals
    }
    base += 2.5 * is_count - 1.0 * is_total + 1.5 * is_summed
    if _is_index(term) or (term.callee and kind == ARRAY):
        return
    options = [(0.5, f"abs({term.text})", ATOM), (0.5, f"{atom} ** 2", POWER)]
    options += [
        (0.7, f"{scope.numpy}.sqrt({term.text})", ATOM)
        if scope.numpy
        else (0.7, f"{atom} ** 0.5", POWER)
    ]
    options += [(2.2, f"{name}({term.text})", ATOM) for name in ("int", "float")]
    is_factor = parent and isinstance(
        getattr(parent.node, "op", None), ast.Mult | ast.Div | ast.MatMult
    )
    if not is_factor:  # Scaling the product does the same.
        is_summand = parent and isinstance(parent.node, ast.BinOp) and parent.binding == SUM
        near = -1.0 if is_summand else 0.0
        options += [(1.0, f"-{term.operand(SIGN)}", SIGN)]
        options += [(near + 0.7, f"2 * {product}", PRODUCT), (1.2, f"{product} / 2", PRODUCT)]
        options += [(0.7 * rank, f"{product} / {n}", PRODUCT) for rank, n in enumerate(scope.sizes)]
        options += [(2.0, f"{product} * {size}", PRODUCT) for size in scope.sizes[:1]]
        for rank, name in enumerate(scope.factors):
            if name not in term.statement.reads:
                options += [(near + 0.3 + rank, f"{name} * {product}", PRODUCT)]

    for cost, text, binding in options:
        yield replace(base + cost, Advice.FORMULA, term, text, binding)


def _shapes(term: Term, scope: Scope) -> Iterator[Edit]:
    kind, parent, atom = scope.kind(term), term.parent, term.operand(ATOM)
    variables = [name for name in scope.visible(term.statement) if name != term.variable]
    if kind == COUNT and term.variable in scope.indices and (not parent or _is_index(term)):
        for name in variables:
            if scope.kind_of(name) in (ARRAY, ITEMS) or name in scope.unused:
                cost = 8.0 + 2 * (name in scope.arguments)
                yield replace(cost, Advice.SHAPE, term, f"{name}[{term.text}]")
    if kind in (COUNT, NUMBER) or (parent and parent.callee == "len"):
        return
    is_indexed = bool(parent and isinstance(parent.node, ast.Subscript))
    for name in variables if term.variable and not is_indexed else ():
        if name in scope.indices:
            cost = 6.5 if f"[{name}]" in term.statement.head else 8.5
            yield replace(cost, Advice.SHAPE, term, f"{atom}[{name}]")
    base = (
        _base_cost(term) + 2.0 - 2.5 * (_raises(scope, "ValueError") or _raises(scope, "TypeError"))
    )
    endings = ["[0]", "[1:]", "[1]", "[::-1]"]
    if scope.numpy and kind != ITEMS:
        endings = [".T", ".sum()", ".mean()", *endings, ".ravel()", "[:, None]", "[:, 1]"]
    for rank, ending in enumerate(endings):
        yield replace(base + 0.15 * rank, Advice.SHAPE, term, atom + ending)
    if isinstance(term.node, ast.Subscript):
        is_left_over = term.parts[1].variable in scope.spent_counters(term.statement)
        yield replace(9.0 - 4 * is_left_over, Advice.FORMULA, term, f"sum({term.parts[0].text})")
    elif term.variable:
        yield replace(base + 0.5, Advice.FORMULA, term, f"len({term.text})")
    is_kept = not parent and isinstance(term.statement.node, ast.Assign)
    if term.variable and (is_kept or (parent and parent.callee == "append")):
        yield replace(4.5 if is_kept else 8.0, Advice.COPY, term, f"{atom}.copy()")
    if scope.numpy and (is_kept or term.variable in scope.arguments):
        text = f"{scope.numpy}.array({term.text}, dtype=float)"
        is_likely = (is_kept and term.text.partition(".")[0] in scope.arguments) or _raises(
            scope, "TypeError"
        )
        yield replace(6.0 if is_likely else 9.5, Advice.COPY, term, text)


def _raises(scope: Scope, kind: str) -> bool:
    return bool(scope.raised and scope.raised.kind.endswith(kind))
