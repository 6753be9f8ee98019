"""Describes the changes of a repair."""

import hashlib
import re

from autograder.repair.contract import Slip, Sources
from autograder.repair.edits import Change, Splice, apply, difference, mended
from autograder.repair.likeness import words
from autograder.repair.program import Program

_LINE_END = re.compile(r"\r\n?|\n")


def describe(original: Sources, changes: tuple[Change, ...], stub: str) -> list[Slip]:
    program = Program(original)
    fixed = set(re.findall(r"\w+", stub))
    own = {name for function in program.functions for name in function.locals}
    own |= {name.removeprefix("self.") for name in program.attributes}
    own |= {function.name for function in program.functions}
    slips = []
    for change in sorted(changes, key=lambda c: (list(original).index(c.cell), c.position)):
        old, new = _lines(original, change.splices[:1] if change.is_rename else change.splices)
        gone, come = difference(old, new)
        if change.is_rename:
            summary = f"{' '.join(dict.fromkeys(gone))} -> {' '.join(dict.fromkeys(come))}"
        elif words(old) == words(new) and _is_move(change):
            summary = f"{_one_line(old)} -> the same, {_whither(original, change)}"
        else:
            summary = f"{_one_line(old) or '(nothing)'} -> {_one_line(new) or '(nothing)'}"
        sides = difference(*(" ".join(words(text)) for text in (old, new)))
        if not any(sides):  # The same words, elsewhere: tell such changes apart by the fixed ones.
            sides = [word for word in words(old) if word in fixed and word.isidentifier()], []
        shape = [sorted({"name" if w in own - fixed else w for w in side}) for side in sides]
        key = shape if any(difference(old, new)) else [str(change.advice), *shape]
        slips.append(
            Slip(
                cell=change.cell,
                line=len(_LINE_END.findall(original[change.cell], 0, change.position)) + 1,
                advice=str(change.advice),
                change=summary,
                group=hashlib.sha256(repr(key).encode()).hexdigest()[:12],
                supplied=0 if change.advice.startswith("Rename") else len(come),
                without=mended(original, (other for other in changes if other is not change)),
            )
        )
    return slips


def _lines(original: Sources, splices: tuple[Splice, ...]) -> tuple[str, str]:
    """The lines that the splices touch, before and after."""
    regions: list[tuple[int, int, int, list[Splice]]] = []
    for splice in sorted(splices):
        text = original[splice.cell]
        start = text.rfind("\n", 0, splice.start) + 1
        end = (text + "\n").find("\n", splice.end)
        whole = splice.text[-1:] in ("\n", "") and (splice.end == 0 or text[splice.end - 1] == "\n")
        if (start == splice.start and whole) or splice.text[:1] in ("\r", "\n"):
            start, end = splice.start, splice.end
        inside = [splice]
        if regions and regions[-1][0] == splice.cell and start < regions[-1][2]:
            _, start, earlier_end, earlier = regions.pop()
            end, inside = max(end, earlier_end), [*earlier, splice]
        regions.append((splice.cell, start, end, inside))
    old, new = [], []
    for cell, start, end, inside in regions:
        old.append(original[cell][start:end])
        moved = (s._replace(start=s.start - start, end=s.end - start) for s in inside)
        new.append(apply({cell: old[-1]}, moved)[cell])
    return "\n".join(old), "\n".join(new)


def _is_move(change: Change) -> bool:
    return any(splice.text.endswith(("\n", " ", "\t")) for splice in change.splices)


def _whither(original: Sources, change: Change) -> str:
    splice = max(change.splices, key=lambda item: len(item.text))
    text = original[splice.cell]
    if not splice.text.strip():
        return "indented more" if len(splice.text) > splice.end - splice.start else "indented less"
    return f"moved below line {len(_LINE_END.findall(text, 0, splice.start))}"


def _one_line(text: str) -> str:
    return "; ".join(line.strip() for line in text.splitlines() if line.strip()).replace(
        ":; ", ": "
    )
