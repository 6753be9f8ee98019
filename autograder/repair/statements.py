"""Edits that change what kind of statement one is, or move it, or add or remove one."""

import ast
from collections.abc import Iterator

from autograder.repair.contract import Advice
from autograder.repair.edits import Edit, Splice, insertion, reindent, removal, rewrite
from autograder.repair.expressions import OTHER_OPERATORS
from autograder.repair.program import OPERATORS, PRODUCT, Statement
from autograder.repair.scope import Scope

JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
_FURTHEST_MOVE = 12


def edits_of(statement: Statement, scope: Scope) -> Iterator[Edit]:
    yield from _other_kinds(statement, scope)
    yield from _removals(statement, scope)
    if statement.stands_alone and not statement.is_elif:
        yield from _indentations(statement)
        yield from _additions(statement, scope)
        yield from _guards(statement, scope)
        yield from _moves_together(statement)
        if statement.last_line - statement.line < 4:
            yield from _moves(statement)


def _other_kinds(statement: Statement, scope: Scope) -> Iterator[Edit]:
    node, value = statement.node, statement.value

    def become(cost: float, advice: str, text: str) -> Edit:
        return rewrite(cost, advice, statement, statement.start, statement.end, text)

    if isinstance(node, ast.Assign | ast.AugAssign) and value:
        target = statement.roots[0]
        symbol = OPERATORS[type(node.op)][0] if isinstance(node, ast.AugAssign) else ""
        start = statement.cell.text.find(f"{symbol}=", target.end)
        others = ["", *OTHER_OPERATORS.get(symbol, "").split()[:1]] if symbol else ["+", "-"]
        holder = target.text.partition("[")[0]
        is_known = holder in statement.cell.text[: statement.start] or "." in holder
        for other in others if is_known and not isinstance(target.node, ast.Tuple) else ():
            cost = (5.0 if other else 6.0) if symbol else 5.0 + (other == "-")
            cost += 2.0 * (not symbol and target.text in value.text)
            cost += 1.0 * (not symbol and not statement.loops)
            advice = Advice.OPERATOR if symbol and other else Advice.ASSIGNMENT
            yield rewrite(cost, advice, statement, start, start + len(symbol), other)
        if symbol:
            text = f"{target.text} = {target.text} {symbol} {value.operand(PRODUCT)}"
            yield become(7.0, Advice.COPY, text)
        elif value.callee:
            is_in_place = value.callee in ("shuffle", "sort", "append", "extend", "reverse")
            yield become(3.0 if is_in_place else 9.0, Advice.ASSIGNMENT, value.text)
    elif isinstance(node, ast.Expr) and value:
        is_last = not statement.neighbour(1) and not statement.loops
        yield become(5.0 if is_last else 8.0, Advice.RETURN, f"return {value.text}")
        names = [t.variable for t in value.walk() if t.variable and not t.is_callee]
        names = [name for name in names if name not in scope.program.imports][:3]
        for target_text in dict.fromkeys([*names, ", ".join(names)] if names else []):
            is_helper = any(f.name == value.callee and f.returns for f in scope.program.functions)
            is_kept = any(f.name == value.callee for f in scope.program.functions)
            cost = 4.5 if is_helper else 10.0 if is_kept or value.callee == "append" else 7.0
            yield become(cost, Advice.ASSIGNMENT, f"{target_text} = {value.text}")
        if value.callee == "print" and len(value.parts) == 2:
            yield become(4.0, Advice.RETURN, f"return {value.parts[1].text}")
        if isinstance(value.node, ast.Compare) and "==" in value.text:
            yield become(2.0, Advice.ASSIGNMENT, value.text.replace("==", "=", 1))
        if isinstance(value.node, ast.Attribute):
            yield become(2.0, Advice.FUNCTION, f"{value.text}()")
    twin = scope.likeness.twin
    is_chained = twin and twin.body[-1].head == "return self" and statement.stands_alone
    if isinstance(node, ast.Return) and value and value.callee and is_chained:
        yield become(5.0, Advice.RETURN, f"{value.text}\n{statement.indent}return self")
    if isinstance(node, (*JUMPS, ast.Pass)) and statement.loops:
        for jump in ("break", "continue"):
            yield become(7.5 if value else 5.5, Advice.FLOW, jump)
    if isinstance(node, ast.Continue | ast.Pass):
        branch = statement.parent
        before = branch and branch.neighbour(-1)
        near = (branch.reads if branch else set()) | (before.writes if before else set())
        for name in sorted(near & {*scope.function.locals}):
            yield from (become(7.5, Advice.FLOW, f"{name} = {number}") for number in (1, 0))
    if isinstance(node, (*JUMPS, ast.Pass)):
        for cost, result in _results(statement, scope):
            yield become(cost + (2.5 if value else 1.0), Advice.RETURN, f"return {result}")
    if statement.is_elif:
        yield rewrite(7.0, Advice.FLOW, statement, statement.start, statement.start + 2, "")
    elif isinstance(node, ast.If):
        before = statement.neighbour(-1)
        if before and isinstance(before.node, ast.If):
            yield rewrite(7.5, Advice.FLOW, statement, statement.start, statement.start, "el")
        yield rewrite(9.0, Advice.LOOP, statement, statement.start, statement.start + 2, "while")


def _results(statement: Statement, scope: Scope) -> Iterator[tuple[float, str]]:
    """What a function might return here."""
    names = dict.fromkeys([*sorted(statement.writes), *scope.visible(statement)])
    for rank, name in enumerate(names):
        yield 6.0 + min(rank, 5) * 0.3, name
    yield from ((6.5, text) for text in ("0", "False", "True", *scope.sizes))


def _removals(statement: Statement, scope: Scope) -> Iterator[Edit]:
    node, cell = statement.node, statement.cell
    if isinstance(node, ast.Pass | ast.FunctionDef):
        return
    size = sum(1 for _ in statement.walk())
    is_exit = isinstance(node, ast.If) and isinstance(node.body[-1], JUMPS)
    cost = 4.5 if is_exit else 5.6 + 0.5 * size
    if isinstance(node, JUMPS) and statement.neighbour(1):
        cost = 0.0
    elif isinstance(node, ast.Assign):
        is_only = any(len(scope.definitions(name)) == 1 for name in statement.writes)
        cost += 2.5 if is_only else -0.5
    splice = removal(statement)
    if statement.is_elif:
        splice = Splice(cell.number, *_whole_lines(statement), "")
    if size <= 4:
        lines = 1 if is_exit else size
        yield Edit(cost, Advice.EXTRA, statement, (splice,), statement.start, lines)
    if isinstance(node, ast.If) and statement.blocks and statement.blocks[0][0].stands_alone:
        body = statement.blocks[0]
        header = Splice(
            cell.number, cell.starts[statement.line - 1], cell.starts[statement.head_lines[-1]], ""
        )
        if not node.orelse and not statement.is_elif:
            freed = (s for inner in body for s in reindent(inner, statement.indent))
            yield Edit(5.3, Advice.COMPARISON, statement, (header, *freed), statement.start)
        elif not node.orelse:
            yield rewrite(
                6.5, Advice.COMPARISON, statement, statement.start, statement.head_end, "else:"
            )


def _whole_lines(statement: Statement) -> tuple[int, int]:
    return statement.cell.starts[statement.line - 1], statement.cell.starts[statement.last_line]


def _indentations(statement: Statement) -> Iterator[Edit]:
    """Out of the block that it ends, or into the block before it."""
    rest = statement.block[statement.index :]
    outer, cost = statement.parent, 5.0 + 0.7 * (len(rest) - 1)
    while outer and statement.index and outer.last_line == rest[-1].last_line and len(rest) <= 3:
        if not outer.is_elif:
            splices = tuple(s for moved in rest for s in reindent(moved, outer.indent))
            is_early_exit = isinstance(statement.node, ast.Return) and outer.is_loop
            yield Edit(cost - 3 * is_early_exit, Advice.PLACE, statement, splices, statement.start)
            cost += 1.0
        outer = outer.parent
    before, cost = statement.neighbour(-1), 5.0 + 2.5 * isinstance(statement.node, ast.Return)
    while before and before.blocks and (before := before.blocks[-1][-1]).stands_alone:
        for count in range(1, min(len(rest), 3) + 1):
            splices = tuple(s for moved in rest[:count] for s in reindent(moved, before.indent))
            yield Edit(cost + 1.2 * (count - 1), Advice.PLACE, statement, splices, statement.start)
        cost += 1.0
    yield from _else_after_loop(statement)


def _else_after_loop(statement: Statement) -> Iterator[Edit]:
    """An `else` that gives up at the first item, where it should wait for the last."""
    branch, cell = statement.parent, statement.cell
    if not (branch and isinstance(statement.node, ast.Return) and statement.loops):
        return
    if getattr(branch.node, "orelse", None) != [statement.node]:
        return
    loop = branch
    while loop.parent and not loop.is_loop:
        loop = loop.parent
    start = cell.starts[branch.blocks[0][-1].last_line]
    gone = Splice(cell.number, start, cell.starts[statement.last_line], "")
    yield Edit(4.5, Advice.PLACE, statement, (gone,), statement.start)
    moved = insertion(loop, statement.head, after=True)
    yield Edit(4.0, Advice.PLACE, statement, (gone, moved), statement.start)


def _own_text(statement: Statement) -> str:
    lines = statement.cell.text[slice(*_whole_lines(statement))].rstrip().split("\n")
    return "\n".join(line.rstrip("\r").removeprefix(statement.indent) for line in lines)


def gaps(statements: list[Statement]) -> Iterator[tuple[Statement, bool]]:
    """Each place for a new statement: a neighbour, and whether it goes after that."""
    for statement in statements:
        if statement.stands_alone and not statement.is_elif:
            yield statement, False
            if not statement.neighbour(1) and not isinstance(statement.node, JUMPS):
                yield statement, True


def _moves(statement: Statement) -> Iterator[Edit]:
    """Only past something that could notice: a loop's edge, a jump, or a shared variable."""
    inside = list(statement.walk())
    reads = {name for inner in inside for name in inner.reads}
    writes = {name for inner in inside for name in inner.writes}
    every = statement.function.statements
    here, text, gone = every.index(statement), _own_text(statement), removal(statement)
    near = every[max(here - _FURTHEST_MOVE, 0) : here + _FURTHEST_MOVE]
    for anchor, after in gaps([other for other in near if other not in inside]):
        splice = insertion(anchor, text, after)
        low, high = sorted((statement.start, splice.start))
        passed = [other for other in near if low <= other.start < high and other not in inside]
        jumps = any(isinstance(other.node, JUMPS) for other in (*inside, *passed))
        shared = [o for o in passed if o.writes & (reads | writes) or o.reads & writes]
        if anchor.block is statement.block and not (shared or jumps):
            continue
        if not passed or gone.start < splice.start < gone.end:
            continue
        cost = 5.8 + 0.25 * min(len(passed), 6) + 0.5 * max(len(shared) - 1, 0)
        cost += 2.0 * isinstance(statement.node, ast.Return) + 1.0 * (not shared and not jumps)
        if anchor.block is statement.block:
            cost -= 2.5 * (jumps and len(passed) <= 3)  # It stands on the wrong side of an exit.
        else:
            enters = anchor.parent and anchor.parent.block is statement.block and not anchor.index
            leaves = anchor is statement.parent
            cost += -0.8 if (enters and not after) or leaves else 1.5
        is_made_late = splice.start > statement.start and any(
            len(statement.function.definitions.get(name, ())) == 1 and "." not in name
            for other in passed
            for name in other.reads & writes
        )
        if not is_made_late:
            yield Edit(cost, Advice.PLACE, statement, (gone, splice), statement.start)


def _moves_together(statement: Statement) -> Iterator[Edit]:
    """Several first values, into the loop after them or out of the loop that they begin."""
    for size in (2, 3):
        run = statement.block[statement.index : statement.index + size]
        if len(run) < size or not all(
            isinstance(s.node, ast.Assign) and s.stands_alone for s in run
        ):
            return
        loops = [other for other in statement.block[run[-1].index + 1 :] if other.is_loop]
        anchors = [loop.blocks[0][0] for loop in loops[:1] if loop.blocks]
        if statement.parent and statement.parent.is_loop and len(statement.block) > size:
            anchors.append(statement.parent)
        for anchor in (anchor for anchor in anchors if anchor.stands_alone):
            moved = insertion(anchor, "\n".join(map(_own_text, run)), after=False)
            splices = (*map(removal, run), moved)
            yield Edit(5.0 + 0.7 * size, Advice.PLACE, statement, splices, statement.start, size)


def guarded(cost: float, statement: Statement, header: str) -> Edit:
    first, *rest = reindent(statement, statement.indent + "    ")
    first = first._replace(text=insertion(statement, header, False).text + first.text)
    return Edit(cost, Advice.CASE, statement, (first, *rest), statement.start)


def _guards(statement: Statement, scope: Scope) -> Iterator[Edit]:
    """A setting that is never read may be meant to switch a step on."""
    for name in sorted(scope.unused & {*scope.settings, *scope.arguments}):
        is_named = name.removeprefix("self.") in statement.head
        yield guarded(3.0 if is_named else 7.5, statement, f"if {name}:")


def _additions(statement: Statement, scope: Scope) -> Iterator[Edit]:
    def add(cost: float, advice: str, text: str, after: bool) -> Edit:
        position = (statement.last if after else statement).start
        return Edit(cost, advice, statement, (insertion(statement, text, after),), position)

    function = scope.function
    if statement is function.body[-1] and not isinstance(statement.node, JUMPS):
        returns = function.returns
        twin = scope.likeness.twin
        is_wanted = returns or bool(
            twin
            and twin.body[-1].head != "return self"
            and isinstance(twin.body[-1].node, ast.Return)
        )
        is_wanted |= any(
            term.callee == function.name and (term.parent or not isinstance(s.node, ast.Expr))
            for s in scope.program.statements
            for term in s.terms
        )
        for cost, result in _results(statement, scope):
            yield add(
                cost - 1.5 if is_wanted else cost + 3, Advice.RETURN, f"return {result}", True
            )
    if statement is function.body[0]:
        for name in scope.arguments:
            is_likely = scope.raised and scope.raised.kind in ("IndexError", "UnboundLocalError")
            for result in ("0", "False", name):
                guard = f"if len({name}) == 0: return {result}"
                yield add(4.0 if is_likely else 8.0, Advice.CASE, guard, False)
            if any(name in other.writes for other in function.statements):
                yield add(6.0, Advice.COPY, f"{name} = {name}.copy()", False)
    yield from (add(c, Advice.MISSING, text, False) for c, text in _starts(statement, scope))
    if not statement.neighbour(1) and statement.loops == 0 and function.name != "__init__":
        for name, value in scope.flags.items():
            yield add(
                5.0, Advice.MISSING, f"{name} = {value}", not isinstance(statement.node, JUMPS)
            )
    if statement.loops and not statement.neighbour(1) and not isinstance(statement.node, JUMPS):
        yield add(8.0, Advice.FLOW, "break", True)
        loop = statement.parent
        if loop and isinstance(loop.node, ast.While):
            for name in sorted(loop.reads & {*function.locals}):
                is_stuck = not any(name in inner.writes for inner in loop.walk())
                yield add(3.0 if is_stuck else 7.0, Advice.LOOP, f"{name} += 1", True)


def _starts(statement: Statement, scope: Scope) -> Iterator[tuple[float, str]]:
    """First values for the variables that are added to from here on."""
    message = scope.raised.message if scope.raised else ""
    is_first = statement is scope.function.body[0]
    if not (is_first or statement.is_loop):
        return
    for inner in scope.function.statements if is_first else statement.walk():
        for name in sorted(inner.writes | (inner.reads & scope.undefined)):
            is_unset = f"'{name.removeprefix('self.')}'" in message
            cost = 4.0 if is_unset else 7.5
            if ".append(" in inner.head:
                yield cost - 1.0, f"{name} = []"
            elif isinstance(inner.node, ast.AugAssign):
                yield cost, f"{name} = 0"
            elif is_unset:
                yield from ((cost + 1, f"{name} = {v}") for v in ("0", "False", "None", "-1"))
    if is_first:
        # What is set only for a new object may be due afresh here.
        starts = {"None", "False", "[]", "0"}
        for maker in (f for f in scope.program.functions if f.name == "__init__"):
            for name, ((first, _), *_) in maker.definitions.items():
                if first.text in starts and name in scope.attributes:
                    yield 4.5, f"{name} = {first.text}"
