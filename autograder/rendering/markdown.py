"""Markdown as a notebook shows it, with formulas, tables and pasted pictures.

Unlike a notebook it hides nothing: a tag that is not allowed, as in `a <b and c> d`, stays text.
"""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from autograder.rendering.formulas import Formulas
from autograder.rendering.sanitise import ABSENT, TEXT_TAGS, is_embedded, sanitise

_TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))*\s*/?>""")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*["']?((?<=")[^"]*|(?<=')[^']*|[^\s>]+)""")
_ATTACHMENT = "attachment:"
_INLINE = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_MOST_CHARACTERS = 30_000
"""Longer text is shown as typed: the parser takes seconds over some."""
Pictures = Iterable[tuple[str, str]]
"""The name and the data URL of each pasted picture. Names may repeat."""


def markdown_html(text: str, pictures: Pictures = (), breaks: bool = False) -> str:
    """Pictures that the text does not place come after it. With `breaks`, every line end counts."""
    formulas, unplaced = Formulas(), list(pictures)
    unplaced += [("inline", address) for address in _INLINE.findall(text)]
    text = _INLINE.sub(f"{_ATTACHMENT}inline", text)
    if len(text) > _MOST_CHARACTERS:
        markup = f"<pre>{html.escape(text)}</pre>"
    else:
        attachments = {"unplaced": unplaced, "by_name": dict(unplaced)}
        markup = _PARSERS[breaks].render(formulas.take_out(text), attachments)
    rest = "".join(f"<p>{picture_html(address)}</p>" for _, address in unplaced)
    return sanitise(formulas.put_back(markup) + rest).strip()


def picture_html(address: str, description: str = "", width: str = "") -> str:
    if not is_embedded(address):
        named = "" if address.startswith("data:") else address[:200]
        said = html.escape(" ".join(filter(None, (description, named))))
        return f'<span class="{ABSENT}">A picture cannot be shown{said and ": "}{said}</span>'
    size = f' width="{width}"' if width.isdecimal() else ""
    return f'<img src="{address}" alt="{html.escape(description)}"{size}>'


def _attached(address: str, attachments: dict[str, Any]) -> str:
    """Each use of a name takes the next picture of that name."""
    if not address.startswith(_ATTACHMENT):
        return address
    name, unplaced = unquote(address.removeprefix(_ATTACHMENT)), attachments["unplaced"]
    at = next((at for at, (known, _) in enumerate(unplaced) if known == name), None)
    if at is None:  # Once more at most, or a few words could fill the memory.
        return str(attachments["by_name"].pop(name, address))
    return str(unplaced.pop(at)[1])


def _image(_: Any, tokens: Sequence[Token], at: int, options: Any, attachments: Any) -> str:
    return picture_html(_attached(str(tokens[at].attrs["src"]), attachments), tokens[at].content)


def _tag(_: Any, tokens: Sequence[Token], at: int, options: Any, attachments: Any) -> str:
    text = tokens[at].content
    name = tag[1].lower() if (tag := _TAG.fullmatch(text)) else ""
    if name == "img":
        given = {key.lower(): value for key, value in _ATTRIBUTE.findall(text)}
        address = _attached(given.get("src", ""), attachments)
        if is_embedded(address):
            return picture_html(address, given.get("alt", ""), given.get("width", ""))
        return f'<span class="{ABSENT}">{html.escape(text)}</span>'
    return text if name in TEXT_TAGS else html.escape(text)


def _parser(breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": breaks, "maxNesting": 40})
    parser.enable(["table", "strikethrough"]).disable(["html_block", "reference"])
    parser.add_render_rule("image", _image)
    parser.add_render_rule("html_inline", _tag)
    return parser


_PARSERS = {breaks: _parser(breaks) for breaks in (False, True)}
