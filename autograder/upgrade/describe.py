"""An upgrade's changes and conflicts, as text for the terminal."""

import difflib
import shlex
import textwrap
from collections.abc import Iterator

from autograder.text import aligned
from autograder.upgrade.conflicts import Conflict
from autograder.upgrade.contents import (
    is_binary,
    is_notebook,
    is_same,
    less_generated,
    lines_of,
    marks_of,
    read_cells,
)
from autograder.upgrade.merge_notebook import by_name
from autograder.upgrade.plan import Plan


def describe_changes(plan: Plan, with_diff: bool) -> Iterator[str]:
    """Generated files and cells are left out."""
    rows, diffs = [], []
    edited = {
        path
        for copy in plan.copies
        for path, content in copy.own.items()
        if not is_same(path, copy.old.get(path), content)
    }
    for path in sorted(plan.own | plan.merged):
        before, after = plan.own.get(path), plan.merged.get(path)
        if is_same(path, before, after):
            continue
        shown, texts = plan.shown(path), (_as_lines(path, before), _as_lines(path, after))
        diff = list(difflib.unified_diff(*texts, shown, shown, lineterm=""))
        signs = [line[0] for line in diff[2:]]
        what = "added" if before is None else "removed" if after is None else "updated"
        counts = f"+{signs.count('+')} -{signs.count('-')}"
        rows.append(["merged" if path in edited and after else what, shown, counts])
        diffs += diff
    yield from diffs if with_diff else ()
    yield from aligned(rows)
    for merge in plan.merges:
        yield from (f"{merge.path}: {note}" for note in dict.fromkeys(merge.notes))
        if merge.conflicts:
            whose = "your side" if merge.choice == "own" else "the kit's side"
            yield f"{merge.path}: {whose} stands in {len(merge.conflicts)} conflict(s)."


def _as_lines(path: str, content: bytes | None) -> list[str]:
    if content is None or is_binary(content):
        return []
    if not is_notebook(path):
        return [line.decode(errors="replace") for line in lines_of(content)]
    lines = []
    for name, cell in by_name(list(map(less_generated, read_cells(content)))).items():
        worth = f", {points:g} points" if (points := marks_of(cell).get("points")) else ""
        lines += [f"[cell {name}{worth}]", *cell["source"].splitlines()]
    return lines


def describe_conflicts(conflicts: list[Conflict]) -> Iterator[str]:
    paths = list(dict.fromkeys(conflict.path for conflict in conflicts))
    yield f"You and the kit changed the same places in {len(paths)} file(s). Nothing was changed."
    for conflict in conflicts:
        yield f"\n{conflict.path}, {conflict.place}".removesuffix(", ")
        for whose, text in (("Yours:", conflict.own), ("The kit's:", conflict.new)):
            yield f"  {whose}\n{textwrap.indent(text or '(nothing)', '    ')}"
    example = shlex.quote(paths[0])
    yield (
        "\nRun it again, and say for each of these files whose side of its conflicts stands:\n"
        f"  --keep {example}   yours\n"
        f"  --take {example}   the kit's\n"
        "The rest of the file is merged either way. To combine the two, edit your file and keep it."
    )
