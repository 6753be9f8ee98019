"""Edits inside one expression that need no model to copy from."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations

from autograder.repair.contract import Advice
from autograder.repair.edits import Edit, Splice, replace, rewrite
from autograder.repair.likeness import role
from autograder.repair.program import (
    ATOM,
    BUILTINS,
    COMPARE,
    OPERATORS,
    PRODUCT,
    SIGN,
    SUM,
    Term,
)
from autograder.repair.scope import ARRAY, ITEMS, Scope, clash

# What each operator is mistaken for, the likeliest first.
OTHER_OPERATORS = {
    "+": "- *",
    "-": "+",
    "*": "/ @ + **",
    "/": "* //",
    "//": "/ %",
    "%": "//",
    "@": "*",
    "**": "*",
    "^": "**",
    "&": "|",
    "|": "&",
    "and": "or &",
    "or": "and |",
    "<": "<= > >= != ==",
    "<=": "< >= == >",
    ">": ">= != < == <=",
    ">=": "> <= == <",
    "==": "!= <= >= > < in",
    "!=": "== > < >= <=",
    "is": "==",
    "is not": "!= is",
    "in": "==",
    "not in": "in",
}
_SIBLINGS = [
    (cost, family.split())
    for cost, families in {
        5.0: "sum mean, min max, argmin argmax, minimum maximum, std var, any all, amin amax, "
        "transform fit_transform, fit partial_fit, floor ceil round rint trunc",
        6.5: "mean median, max argmax, min argmin, max maximum, min minimum, int round float, "
        "sort argsort, array asarray, hstack vstack column_stack, sqrt square abs, rand randn, "
        "shuffle permutation choice, predict decision_function predict_proba, dot outer multiply",
        8.0: "max sum mean, len sum, any sum, zeros ones empty, zeros_like ones_like empty_like, "
        "append extend, normal uniform, list tuple set, keys values items, transform fit, "
        "combinations permutations product",
    }.items()
    for family in families.split(",")
]
_REDUCTIONS = {"sum", "mean", "std", "var", "min", "max", "ptp", "norm", "any", "all", "argmax"}
_REDUCTIONS |= {"argmin", "sort", "argsort", "median", "concatenate", "stack", "amax", "amin"}
_ARRAYS = {"array", "asarray", "zeros", "ones", "empty", "full", "zeros_like", "empty_like"}
_OPTIONS = [
    (_REDUCTIONS, 5.0, Advice.SHAPE, ["axis=0", "axis=1"]),
    (_REDUCTIONS, 7.0, Advice.SHAPE, ["keepdims=True"]),
    (_ARRAYS, 6.5, Advice.COPY, ["dtype=float"]),
    ({"sort", "sorted"}, 4.5, Advice.ARGUMENTS, ["reverse=True"]),
    ({"choice"}, 3.5, Advice.ARGUMENTS, ["replace=False"]),
]
_MOST_ITEMS = 6


def edits_of(term: Term, scope: Scope) -> Iterator[Edit]:
    """The likely edits: something written is wrong."""
    node = term.node
    if term.variable:
        yield from _other_variables(term, scope)
    elif term.number is not None or isinstance(node, ast.Constant):
        yield from _other_constants(term, scope)
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare):
        yield from _other_operators(term, scope)
        yield from _regroupings(term)
    elif isinstance(node, ast.Call):
        yield from _other_arguments(term, node, scope)
        yield from _other_methods(term, node, scope)
    elif isinstance(node, ast.Slice):
        for text in (":", "1:", ":-1", "::-1", *(part.text for part in term.parts)):
            yield replace(6.5, Advice.SHAPE, term, text)
    elif isinstance(node, ast.GeneratorExp) and not (term.parent and term.parent.callee):
        yield replace(3.5, Advice.BRACKETS, term, f"[{term.text[1:-1]}]")  # It may run only once.
    if isinstance(node, ast.Attribute | ast.Name):
        yield from _other_functions(term, scope)
    yield from _swaps(term)
    if term.is_value:
        yield from _parts_alone(term, scope)


def _other_variables(term: Term, scope: Scope) -> Iterator[Edit]:
    name, program = term.variable, scope.program
    variables = [*scope.visible(term.statement), *scope.attributes]
    if name in scope.undefined:
        known = [*variables, *sorted(program.bound | BUILTINS)]
        close = [f"self.{name}", name.removeprefix("self.")]
        close = [other for other in close if other in known] + get_close_matches(name, known)
        close += [f"{scope.numpy}.{name}"] * bool(scope.numpy and term.is_callee)
        uses = [t for s in scope.function.statements for t in s.terms if t.variable == name]
        for rank, other in enumerate(dict.fromkeys([*close, *variables])):
            splices = tuple(Splice(t.statement.cell.number, t.start, t.end, other) for t in uses)
            cost = (1.0 if other in close else 3.0) + 0.1 * rank
            yield Edit(cost, Advice.UNDEFINED, term.statement, splices, term.start, is_rename=True)
    elif term.is_callee:
        for function in program.functions:
            other = f"self.{function.name}" if function.owner else function.name
            if ("." in other) == ("." in name) and name in program.bound - program.imports.keys():
                is_usual = function.name[:2] not in ("", "__") and function is not scope.function
                takes = len(function.parameters) - bool(function.owner)
                if is_usual and term.parent and takes == len(term.parent.parts) - 1:
                    yield replace(5.8, Advice.FUNCTION, term, other)
    elif name in scope.function.locals or "." in name:
        flow, function = scope.likeness.own, scope.function
        for other in variables if name != "self" else ():
            alike = flow.signature(function, name) & flow.signature(function, other)
            kinds = scope.kind_of(name), scope.kind_of(other)
            cost = 7.8 - 0.2 * min(len(alike), 4) + (("." in name) != ("." in other))
            cost += 4 * clash(*kinds) - 0.5 * (kinds[0] == kinds[1] != "")
            cost -= 1.0 * ({name, other} <= scope.indices) + 2 * (name == "_")
            cost -= 1.2 * (
                len(name) > 3 and (name[:3] == other[:3] != "sel" or name[-4:] == other[-4:])
            )
            # The raw value may have been used in place of what was worked out from it.
            cost -= 1.2 * any(
                name in value.statement.reads for value, _ in scope.definitions(other)
            )
            yield replace(cost + (not term.is_read), Advice.NAME, term, other)
            if (cost < 7 or other in scope.unused) and other != name:
                yield from _throughout(cost, term, other, variables)
        if not term.is_read and scope.function.owner:
            other = name.removeprefix("self.") if "." in name else f"self.{name}"
            wanted = [n for n in scope.likeness.reference.program.attributes if n not in variables]
            for meant in get_close_matches(name.removeprefix("self."), [n[5:] for n in wanted], 1):
                yield replace(3.5, Advice.NAME, term, f"self.{meant}")
            yield replace(3.5 if other in program.reads else 9.0, Advice.NAME, term, other)


def _throughout(cost: float, term: Term, other: str, variables: list[str]) -> Iterator[Edit]:
    """The same swap all along the line, as of `_train` for `_test` in each name."""
    old, new = term.variable.rpartition("_")[2], other.rpartition("_")[2]
    splices = tuple(
        Splice(term.statement.cell.number, use.start, use.end, name)
        for use in term.statement.terms
        if use.is_read and old and use.variable.rpartition("_")[2] == old
        if (name := use.variable.removesuffix(old) + new) in variables
    )
    if len(splices) > 1 and old != new:
        yield Edit(cost + 0.5, Advice.NAME, term.statement, tuple(sorted(splices)), term.start)


def _other_constants(term: Term, scope: Scope) -> Iterator[Edit]:
    value, number = getattr(term.node, "value", None), term.number
    outer = term.parent
    is_index = outer and isinstance(outer.node, ast.Subscript | ast.Slice)
    advice = Advice.SHAPE if is_index else Advice.CONSTANT
    options: list[tuple[float, str]] = []
    if number is not None:
        nearby = (0, 1, -1, -number, number + 1, number - 1)
        costs = (5.3, 5.7, 6.0, 5.5, *((5.8, 5.8) if number == int(number) else (8.0, 8.0)))
        options += [
            (cost, f"{near:g}") for cost, near in zip(costs, nearby, strict=True) if near != number
        ]
        options += [(7.0, other) for other in (*scope.numbers, "2", *scope.sizes[:2])]
        options += [
            (
                5.5 if isinstance(number, float) else 7.0,
                str(int(number) if isinstance(number, float) else float(number)),
            )
        ]
        if not outer and isinstance(term.statement.node, ast.Assign | ast.Return):
            options += [(6.5, 'float("inf")'), (7.0, '-float("inf")')]
        if number == 0:
            options += [(9.0, "None")]
    elif isinstance(value, str):
        names = [name.removeprefix("self.") for name in scope.attributes]
        if value not in names:
            options += [(3.5, f'"{name}"') for name in get_close_matches(value, names, 2, 0.5)]
        texts = (t for t in scope.model_terms if isinstance(getattr(t.node, "value", 0), str))
        for other in get_close_matches(term.text, list(dict.fromkeys(t.text for t in texts)), 4, 0):
            options += [(6.5, other)]
    else:
        options += [(5.0, "True"), (5.0, "False"), (7.5, "None")]
    if number is None and not outer:
        options += [(5.5, "0"), *((6.5, size) for size in scope.sizes)]
    if not isinstance(value, str):
        for name in (*scope.visible(term.statement), *scope.settings):
            is_odd = scope.kind_of(name) in (ARRAY, ITEMS) or bool(is_index and "." in name)
            options += [(7.8 + 3 * is_odd + 1.5 * (number is None), name)]
    use = role(term, {})
    keyword = use.removeprefix("keyword ")
    option = 0.0 if keyword == use else -1.0 if keyword in scope.likeness.expected else 0.7
    for cost, text in options:
        cost += option
        if text != term.text:
            yield replace(cost, advice, term, text, SIGN if text[0] == "-" else ATOM)


def _other_functions(term: Term, scope: Scope) -> Iterator[Edit]:
    name: str = getattr(term.node, "attr", term.variable)
    options = [(cost, other) for cost, family in _SIBLINGS if name in family for other in family]
    options = options if term.is_callee else []
    if scope.raised and f"'{name}'" in scope.raised.message and not term.variable:
        known = {getattr(t.node, "attr", "") for t in scope.model_terms}.union(
            *(family for _, family in _SIBLINGS)
        )
        options += [(2.0, other) for other in get_close_matches(name, sorted(known | {"shape"}))]
    for cost, other in options:
        if other != name and (isinstance(term.node, ast.Attribute) or other in BUILTINS):
            yield rewrite(
                cost, Advice.FUNCTION, term.statement, term.end - len(name), term.end, other
            )


def _other_methods(term: Term, node: ast.Call, scope: Scope) -> Iterator[Edit]:
    """A method that only the reference calls, for one that it never does, on the same values."""
    likeness, arguments = scope.likeness, [term.part(argument).text for argument in node.args]
    if not isinstance(node.func, ast.Attribute) or term.callee in likeness.expected:
        return
    owner = term.parts[0].text.rpartition(".")[0]
    for model in scope.model_terms:
        if model.callee in likeness.missing and model.parts[0].parts:
            taken = len(getattr(model.node, "args", ()))
            for chosen in dict.fromkeys(combinations(arguments[:_MOST_ITEMS], taken)):
                text = f"{owner}.{model.callee}({', '.join(chosen)})"
                yield replace(7.0, Advice.FUNCTION, term, text)


def _other_operators(term: Term, scope: Scope) -> Iterator[Edit]:
    text, is_formula = term.statement.cell.text, isinstance(term.node, ast.BinOp)
    advice = Advice.OPERATOR if is_formula else Advice.COMPARISON
    for left, right in zip(term.parts, term.parts[1:], strict=False):
        found = re.search(r"(is not|not in|[^\s()\\]+)", text[left.end : right.start])
        if found:
            start, end = left.end + found.start(), left.end + found.end()
            for rank, other in enumerate(OTHER_OPERATORS.get(found[0], "").split()):
                cost = (5.5 + min(rank, 1) * 1.5) if is_formula else (4.2 + min(rank, 2) * 0.8)
                cost -= 2.0 * (other == "@" and bool(scope.numpy and scope.raised))
                other = f" {other} " if other.isalpha() and text[end] != " " else other
                yield rewrite(cost, advice, term.statement, start, end, other)
    if isinstance(term.node, ast.Compare) and len(term.parts) == 2:
        left, right = term.parts
        if right.text in ("[]", "()", '""', "''", "None"):
            sign = "!=" if isinstance(term.node.ops[0], ast.NotEq | ast.IsNot) else "=="
            yield replace(4.0, advice, term, f"len({left.text}) {sign} 0", COMPARE)
        elif right.number is not None:
            for sign in ("==", "!=", ">", "<=") if right.number in (0, 1, 2) else ():
                for number in (right.number - 1, right.number + 1):
                    yield replace(
                        7.8, advice, term, f"{left.operand(SUM)} {sign} {number}", COMPARE
                    )


def _symbol(term: Term) -> str:
    """What stands between the operands of an operation with two, or ""."""
    if isinstance(term.node, ast.BinOp):
        return OPERATORS[type(term.node.op)][0]
    if isinstance(term.node, ast.Compare) and len(term.parts) == 2:
        return term.statement.cell.text[term.parts[0].end : term.parts[1].start].strip("() \n")
    return ""


def _regroupings(term: Term) -> Iterator[Edit]:
    """The same tokens, with the brackets elsewhere."""
    if not (symbol := _symbol(term)):
        return
    left, right = term.parts
    tight = term.binding + 1
    if inner := _symbol(left):
        first, second = left.parts
        text = f"({second.operand(term.binding)} {symbol} {right.operand(tight)})"
        if inner + symbol not in ("**", "++", "+-", "*/"):
            text = f"{first.operand(left.binding)} {inner} {text}"
            yield replace(5.5, Advice.BRACKETS, term, text, left.binding)
    if inner := _symbol(right):
        first, second = right.parts
        text = f"({left.operand(term.binding)} {symbol} {first.operand(tight)})"
        if symbol + inner not in ("**", "++", "+-", "*/"):
            text = f"{text} {inner} {second.operand(right.binding + 1)}"
            yield replace(5.5, Advice.BRACKETS, term, text, right.binding)
    if left.callee and (subject := _subject(left)):
        text = f"{subject.operand(term.binding)} {symbol} {right.operand(tight)}"
        yield replace(5.8, Advice.BRACKETS, term, _with(left, subject, text, term.binding))


def _subject(call: Term) -> Term | None:
    """What a call works on: the object of a method, or else the first argument."""
    if not call.callee:
        return None
    node, owner = call.node, call.parts[0].parts[:1]
    if getattr(node, "args", None) and isinstance(node, ast.Call):
        return call.part(node.args[0])
    return owner[0] if owner else None


def _with(outer: Term, inner: Term, text: str, binding: int = ATOM) -> str:
    text = f"({text})" if binding < inner.needs else text
    return outer.text[: inner.start - outer.start] + text + outer.text[inner.end - outer.start :]


def _other_arguments(term: Term, node: ast.Call, scope: Scope) -> Iterator[Edit]:
    statement, named = term.statement, {keyword.arg for keyword in node.keywords}
    spans = sorted([*map(statement.cell.span, node.args), *map(statement.cell.span, node.keywords)])
    for index, (start, end) in enumerate(spans[:_MOST_ITEMS]):
        cost = 5.5 if index >= len(node.args) else 6.0 if term.callee == "range" else 8.0
        if index:
            start = spans[index - 1][1]
        elif len(spans) > 1:
            end = spans[1][0]
        yield rewrite(cost, Advice.ARGUMENTS, statement, start, end, "")
    for callees, cost, advice, options in _OPTIONS:
        is_builtin = term.parts[0].variable in ("sum", "min", "max", "any", "all")
        for option in options if term.callee in callees and not is_builtin else ():
            if option.partition("=")[0] not in named and ("keep" not in option or "axis" in named):
                yield add_argument(cost, advice, term, option)
    for name in (*scope.arguments, *scope.settings):
        if not named and (not spans or name in scope.unused):
            cost = 6.0 if not spans and name in scope.unused else 8.5
            yield add_argument(cost, Advice.ARGUMENTS, term, name)
    subject = _subject(term)
    if subject and (symbol := _symbol(subject)):
        left, right = subject.parts
        text = f"{_with(term, subject, left.text, left.binding)} {symbol} "
        text += right.operand(subject.binding + 1)
        yield replace(6.2, Advice.BRACKETS, term, text, subject.binding)
    if subject and (core := _subject(subject)) and len(subject.parts) <= 2 and len(term.parts) <= 2:
        text = _with(subject, core, _with(term, subject, core.text, core.binding))
        yield replace(5.3, Advice.BRACKETS, term, text)


def add_argument(cost: float, advice: str, call: Term, argument: str) -> Edit:
    before = call.text[:-1].rstrip()
    separator = {"(": "", ",": " "}.get(before[-1], ", ")
    position = call.start + len(before)
    return rewrite(cost, advice, call.statement, position, position, separator + argument)


def _swaps(term: Term) -> Iterator[Edit]:
    node, parts, cost = term.node, term.parts, 6.0
    if isinstance(node, ast.Call):
        parts = [term.part(argument) for argument in node.args]
    elif isinstance(node, ast.IfExp):
        parts = parts[1:]
    elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Subscript):
        parts = [parts[0].parts[1], parts[1]]
    elif isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add | ast.Mult):
        cost = 5.3 if isinstance(node.op, ast.Sub) else 6.3
    elif isinstance(node, ast.Tuple | ast.List):
        cost = 5.0
    elif not isinstance(node, ast.BoolOp):
        return
    cell = term.statement.cell.number
    for pair in combinations(parts[:_MOST_ITEMS], 2) if "**" not in _symbol(term) else ():
        splices = tuple(
            Splice(cell, here.start, here.end, there.operand(here.needs))
            for here, there in (pair, pair[::-1])
        )
        yield Edit(cost, Advice.ORDER, term.statement, splices, pair[0].start)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        left, right = (
            p.text[:-2] if p.text[-2:] == ".T" else f"{p.operand(ATOM)}.T" for p in parts
        )
        yield replace(7.0, Advice.SHAPE, term, f"{left} @ {right}", PRODUCT)


def _parts_alone(term: Term, scope: Scope) -> Iterator[Edit]:
    """Leave out an operand, an index or a call."""
    node, parts, advice = term.node, term.parts, Advice.FORMULA
    if isinstance(node, ast.Call):
        parts = [*parts[0].parts, *parts[1:2]]
    elif isinstance(node, ast.Subscript | ast.Attribute):
        parts, advice = parts[:1], Advice.SHAPE
    elif isinstance(node, ast.IfExp):
        parts = parts[1:]
    elif isinstance(node, ast.BoolOp):
        advice = Advice.COMPARISON
    elif not isinstance(node, ast.BinOp | ast.UnaryOp):
        return
    for part in parts:
        if part.is_value and part.text.partition(".")[0] not in scope.program.imports:
            lost = len(term.text) - len(part.text)
            cost = 4.8 + min(lost / 20, 1.5) + 2 * (part.number is not None)
            cost += 3 * clash(scope.kind(term), scope.kind(part)) + (advice == Advice.SHAPE)
            cost += 3 * (term.callee in ("len", "range", "zip", "append", "next"))
            cost += 1.5 * (term.callee in ("int", "float", "list", "asarray", "array"))
            cost += 3 * (not term.parent and isinstance(term.statement.node, ast.Expr))
            yield replace(cost, advice, term, part.text, part.binding)
