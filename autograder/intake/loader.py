"""The cell that makes an assignment's files available to its notebook. It is never graded.

It is told by its first and last lines, since editors drop metadata. Submissions hold them, so they
must not change. Whatever a student types outside them is theirs.
"""

import re

FIRST_LINE = "# @title Run this cell first. It sets up the files of this assignment."
"""Colab shows only this title."""
LAST_LINE = "# End of the files. Put your own code into other cells."

_FIRST, _LAST = (re.compile(re.escape(line.encode())) for line in (FIRST_LINE, LAST_LINE))


def without_loader(content: bytes | memoryview, line_end: bytes) -> bytes | None:
    """A cell's JSON or a script, with the loader's lines left empty. None if it has none."""
    first = _FIRST.search(content)
    if not (first and (last := _LAST.search(content, first.end()))):
        return None
    lines = bytes(content[first.start() : last.end()]).count(line_end)
    return b"".join([content[: first.start()], line_end * lines, content[last.end() :]])
