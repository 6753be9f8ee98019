"""Brings the rubric cell up to date, and keeps what the instructor wrote in it.

The cell's metadata holds a digest of each paragraph that was last generated. Any other paragraph
is the instructor's.
"""

import re
from difflib import SequenceMatcher

from autograder.files import digest


class Reworded(Exception):
    """The facts have changed in paragraphs that were reworded. It holds their new text."""


def _paragraphs(text: str) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text.strip()) if part]


def paragraph_digests(text: str) -> list[str]:
    return [digest(part)[:8] for part in _paragraphs(text)]


def updated_rubric(present: str, last: list[str], generated: str) -> str:
    """`last` are the `paragraph_digests` of what was generated before."""
    new, new_keys = _paragraphs(generated), paragraph_digests(generated)
    if not present.strip():
        return generated
    if new_keys == last:
        return present
    cell = list(zip(paragraph_digests(present), _paragraphs(present), strict=True))
    is_reworded, outdated = any(key not in last + new_keys for key, _ in cell), []
    changes = SequenceMatcher(None, last, new_keys, autojunk=False).get_opcodes()
    for _, start, end, new_start, new_end in (each for each in changes if each[0] != "equal"):
        keys, old = [key for key, _ in cell], last[start:end]
        offered = zip(new_keys[new_start:new_end], new[new_start:new_end], strict=True)
        added = [(key, text) for key, text in offered if key not in keys]
        if is_reworded and not set(old) <= set(keys):
            outdated += [text for _, text in added]
        # In place of the old paragraphs, or else after the nearest generated one above.
        places = [keys.index(key) for key in old if key in keys]
        places += [keys.index(key) + 1 for key in reversed(new_keys[:new_start]) if key in keys]
        place = next(iter(places), len(cell))
        cell = [each for each in (*cell[:place], *added, *cell[place:]) if each[0] not in old]
    if outdated:
        raise Reworded("\n\n".join(outdated))
    return "\n\n".join(text for _, text in cell)
