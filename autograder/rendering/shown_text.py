"""Writes and reads the text cells that hold a student's words in `autograded/`.

The formgrader sanitises nothing, so such a cell is HTML already: blocks of one line each, in which
nbconvert finds no Markdown and no mathematics. The words are there twice, rendered and as typed.
"""

import html
import re

from autograder.rendering.markdown import Pictures, markdown_html
from autograder.rendering.sanitise import sanitise

ELSEWHERE = "Text and files that may hold written answers"
"""The heading above the cell with the text that belongs to no one question."""
_RENDERED = '<div class="tex2jax_ignore">'
_ASIDE = "<p><em>"
_BLOCK = re.compile(f"(?:{_RENDERED}|{_ASIDE}|<details>|<pre style=|<p><img style=).*")


def rendered(text: str, pictures: Pictures = (), breaks: bool = False) -> str:
    block = f"{_RENDERED}{_inert(markdown_html(text, pictures, breaks))}</div>"
    typed = f"<details><summary>As typed</summary>{verbatim(text)}</details>"
    return f"{block}\n\n{typed}" if text else block


def verbatim(text: str) -> str:
    return f'<pre style="white-space: pre-wrap; word-break: normal">{_escaped(text)}</pre>'


def aside(text: str) -> str:
    """A remark of the grader's, for the marker."""
    return f"{_ASIDE}{_escaped(text)}</em></p>"


def _escaped(text: str) -> str:
    return _inert(html.escape(text, quote=False))


def _inert(markup: str) -> str:
    return re.sub(r"[\n\r$\\]", lambda found: f"&#{ord(found[0])};", markup)


def is_shown_text(source: str) -> bool:
    return all(map(_BLOCK.fullmatch, source.split("\n\n")))


def has_aside(source: str) -> bool:
    return any(block.startswith(_ASIDE) for block in source.split("\n\n"))


def as_typed(source: str) -> str:
    return "\n\n".join(map(html.unescape, re.findall(r"<pre [^>]*>([^<]*)</pre>", source)))


def for_student(source: str) -> str:
    """The words and pictures alone. An earlier release wrote them only as typed."""
    blocks = [block for block in source.split("\n\n") if block.startswith(_RENDERED)]
    return sanitise("".join(blocks)) if blocks else markdown_html(as_typed(source))
