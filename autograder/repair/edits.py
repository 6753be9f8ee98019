"""Changes to the text of cells, and how several are kept apart in the original's positions."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from autograder.repair.contract import Sources
from autograder.repair.program import ATOM, Statement, Term, parse, tokens

PUNCTUATION = frozenset("()[]{},.:")


class Splice(NamedTuple):
    cell: int
    start: int
    end: int
    text: str


class Edit(NamedTuple):
    cost: float
    """How unlikely it is to be the mend, as a negative logarithm. The cheapest is tried first."""
    advice: str
    statement: Statement
    splices: tuple[Splice, ...]
    position: int
    """Where, in the statement's cell, the fault lies."""
    lines: int = 1
    is_rename: bool = False


class Change(NamedTuple):
    """One slip's edit, by positions in the original text."""

    splices: tuple[Splice, ...]
    cell: int
    position: int
    advice: str
    lines: int
    is_rename: bool


def new_head(edit: Edit) -> str | None:
    """The statement's new text, or None if the edit reaches beyond its header."""
    statement, text = edit.statement, edit.statement.head
    for _, start, end, new in sorted(edit.splices, reverse=True):
        if start < statement.start or end > statement.head_end or new.endswith("\n"):
            return None
        text = text[: start - statement.start] + new + text[end - statement.start :]
    return text


def is_python(edit: Edit) -> bool:
    head, cell = new_head(edit), edit.statement.cell
    if head and (parse(head + " pass" * head.endswith(":"))):
        return True
    return bool(parse(apply({cell.number: cell.text}, edit.splices)[cell.number]))


def rewrite(cost: float, advice: str, statement: Statement, start: int, end: int, new: str) -> Edit:
    splice, position = Splice(statement.cell.number, start, end, new), start
    if "\n" in (old := statement.cell.text[start:end]):
        # The fault lies on the first line that is not kept.
        kept, lines = "".join(new.split()), old.split("\n")
        while len(lines) > 1 and "".join(lines[0].split()).rstrip(",") in kept:
            position += len(lines.pop(0)) + 1
    return Edit(cost, advice, statement, (splice,), position)


def replace(cost: float, advice: str, term: Term, new: str, binding: int = ATOM) -> Edit:
    if binding < ATOM and binding < term.needs:
        new = f"({new})"
    return rewrite(cost, advice, term.statement, term.start, term.end, new)


def insertion(statement: Statement, text: str, after: bool, indent: str | None = None) -> Splice:
    """Put whole lines before or after a statement, by default at its indentation."""
    cell = statement.cell
    indent = statement.indent if indent is None else indent
    ending = "\r\n" if cell.line(statement.line).endswith("\r\n") else "\n"
    lines = "".join(indent + line + ending for line in text.split("\n"))
    position = cell.starts[statement.last_line if after else statement.line - 1]
    if position and cell.text[position - 1] not in "\r\n":
        lines = ending + lines.removesuffix(ending)
    return Splice(cell.number, position, position, lines)


def removal(statement: Statement) -> Splice:
    cell = statement.cell
    if len(statement.block) == 1 or not statement.stands_alone:
        return Splice(cell.number, statement.start, statement.end, "pass")
    return Splice(
        cell.number, cell.starts[statement.line - 1], cell.starts[statement.last_line], ""
    )


def reindent(statement: Statement, indent: str) -> tuple[Splice, ...]:
    cell, old = statement.cell, statement.indent
    return tuple(
        Splice(cell.number, cell.starts[line - 1], cell.starts[line - 1] + len(old), indent)
        for line in range(statement.line, statement.last_line + 1)
        if cell.line(line).startswith(old)
    )


def apply(sources: Sources, splices: Iterable[Splice]) -> dict[int, str]:
    result = dict(sources)
    for cell, start, end, text in sorted(splices, reverse=True):
        result[cell] = result[cell][:start] + text + result[cell][end:]
    return result


def mended(original: Sources, changes: Iterable[Change]) -> dict[int, str]:
    return apply(original, (splice for change in changes for splice in change.splices))


def difference(old: str, new: str) -> tuple[list[str], list[str]]:
    """The names, numbers and operators that go, and those that come."""
    before, after = (
        Counter(token for token in tokens(text) if token not in PUNCTUATION and token != "pass")
        for text in (old, new)
    )
    return list((before - after).elements()), list((after - before).elements())


def extend(original: Sources, changes: tuple[Change, ...], edit: Edit) -> tuple[Change, ...]:
    """Add an edit of the mended text. It absorbs any change whose text it edits again."""
    current = mended(original, changes)
    placed = _placed(changes)
    cell = edit.statement.cell.number
    touched = [
        (now, old)
        for now, old in placed
        if any(_collide(now, old, splice) for splice in edit.splices)
    ]
    absorbed = [c for c in changes if any(old in c.splices for _, old in touched)]
    splices = [s for change in absorbed for s in change.splices if s not in dict(touched).values()]
    for region in _regions([*edit.splices, *(now for now, _ in touched)]):
        number, start, end, _ = region
        inside = [
            splice._replace(start=splice.start - start, end=splice.end - start)
            for splice in edit.splices
            if _within(splice, region)
        ]
        text = apply({number: current[number][start:end]}, inside)[number]
        growth = sum(_growth(old) for now, old in touched if _within(now, region))
        before = [pair for pair in placed if pair not in touched or not _within(pair[0], region)]
        first = _original_position(before, number, start)
        splices.append(Splice(number, first, first + end - start - growth, text))
    position = _original_position(placed, cell, edit.position)
    new = Change(tuple(splices), cell, position, edit.advice, edit.lines, edit.is_rename)
    if absorbed:
        lines = edit.lines + sum(change.lines for change in absorbed)
        new = absorbed[0]._replace(splices=new.splices, lines=lines, is_rename=False)
    return (*(change for change in changes if change not in absorbed), new)


def _growth(splice: Splice) -> int:
    return len(splice.text) - (splice.end - splice.start)


def _placed(changes: tuple[Change, ...]) -> list[tuple[Splice, Splice]]:
    """Each splice by its positions in the mended text, and in the original."""
    shifts: Counter[int] = Counter()
    placed = []
    for old in sorted(splice for change in changes for splice in change.splices):
        start = old.start + shifts[old.cell]
        placed.append((old._replace(start=start, end=start + len(old.text)), old))
        shifts[old.cell] += _growth(old)
    return placed


def _collide(now: Splice, old: Splice, new: Splice) -> bool:
    if now.cell != new.cell:
        return False
    if old.start == old.end and new.start == new.end:  # Their order could not be told.
        return now.start <= new.start <= now.end
    return now.start < new.end and new.start < now.end


def _within(splice: Splice, region: Splice) -> bool:
    return splice.cell == region.cell and region.start <= splice.start <= splice.end <= region.end


def _regions(splices: list[Splice]) -> list[Splice]:
    regions: list[Splice] = []
    for splice in sorted(splices):
        if regions and regions[-1].cell == splice.cell and splice.start <= regions[-1].end:
            regions[-1] = regions[-1]._replace(end=max(splice.end, regions[-1].end))
        else:
            regions.append(splice)
    return regions


def _original_position(placed: list[tuple[Splice, Splice]], cell: int, position: int) -> int:
    shift = 0
    for now, old in placed:
        if now.cell == cell and now.end <= position:
            shift += _growth(old)
        elif now.cell == cell and now.start <= position:
            return old.start
    return position - shift
