"""Any cell of a notebook as HTML, with its saved outputs. Nothing about its shape is trusted."""

import base64
import html
import re
from typing import Any

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.rendering.markdown import markdown_html, picture_html
from autograder.rendering.sanitise import sanitise
from autograder.rendering.shown_text import is_shown_text

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_RASTERS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_LEXER = PythonLexer(stripnl=False)


def joined(value: object) -> str:
    """Notebooks store text as a string or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))


def cell_html(cell: dict[str, Any]) -> str:
    source = joined(cell.get("source"))
    if cell.get("cell_type") == "code":
        outputs = cell.get("outputs")
        shown = map(_output_html, outputs if isinstance(outputs, list) else [])
        return code_html(source) + "".join(f'<div class="output">{each}</div>' for each in shown)
    if is_shown_text(source):
        return sanitise(source)
    attached = _mapping(cell.get("attachments"))
    return markdown_html(source, [(name, _picture(data)) for name, data in attached.items()])


def code_html(source: str, flagged: list[int] | None = None) -> str:
    """With numbered lines, of which those that are `flagged` stand out."""
    style = HtmlFormatter(cssclass="code", linenos="inline", hl_lines=flagged or [])
    return str(highlight(source, _LEXER, style))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _picture(data: object) -> str:
    forms = _mapping(data)
    for kind in _RASTERS:
        if kind in forms:
            return f"data:{kind};base64,{''.join(joined(forms[kind]).split())}"
    if drawing := joined(forms.get("image/svg+xml")):  # In an <img>, it can run and load nothing.
        encoded = base64.b64encode(drawing.encode()).decode() if "<" in drawing else drawing
        return f"data:image/svg+xml;base64,{encoded}"
    return ""


def _output_html(value: object) -> str:
    output = _mapping(value)
    data = _mapping(output.get("data"))
    if picture := _picture(data):
        return picture_html(picture)
    if text := joined(data.get("text/markdown") or data.get("text/latex")):
        return markdown_html(text)
    markup = sanitise(joined(data.get("text/html")))
    if re.search(r"(?:^|>)\s*[^<\s]|<img [^>]*src=", markup):  # A script's output leaves nothing.
        return markup
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    text = joined(output.get("text") or data.get("text/plain")) or error
    return f"<pre>{html.escape(_COLOUR_CODE.sub('', text))}</pre>"
