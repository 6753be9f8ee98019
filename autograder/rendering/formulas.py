"""LaTeX becomes MathML, which browsers typeset with no script."""

import html
import re

from math_core import LatexError, LatexToMathML

_FORMULA = re.compile(
    r"""
      (?<!`)(?P<ticks>`++).{1,5000}?(?<!`)(?P=ticks)(?!`) | \\\$  # Code, or a dollar sign.
    | \$\$(?P<block>.{1,5000}?)\$\$
    | \$(?P<inline>(?:[^$\\\n]|\\.|\n(?![ \t]*\n)){1,2000}+)\$
    | \\?\\\[(?P<bracketed>.{1,2000}?)\\?\\\]
    | \\?\\\((?P<parenthesised>.{1,2000}?)\\?\\\)
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.{1,5000}?\\end\{(?P=name)\})
    """,
    re.S | re.X,
)
_PLACEHOLDER = re.compile("\ufdd0[0-9]+\ufdd1")  # Unicode keeps these for a program's own use.
_DEFINITION = re.compile(r"\\(?:[gex]?def|let|\w*command)(?![a-zA-Z])")
_MOST_COMMANDS = 600
"""The converter recurses in native code, and a definition can double its input at each use."""
_CONVERTER = LatexToMathML(
    macros={"mbox": r"\text{#1}"}, allow_unreliable_rendering=True, fancy_error=False
)


class Formulas:
    """Keeps formulas from Markdown, as Jupyter does: it would take their `*` and `|` for markup."""

    def __init__(self) -> None:
        self._typeset: dict[str, str] = {}

    def take_out(self, text: str) -> str:
        return _FORMULA.sub(self._take, text.replace("\ufdd0", ""))

    def put_back(self, markup: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._typeset.pop(found[0], ""), markup)

    def _take(self, found: re.Match[str]) -> str:
        block = found["block"] or found["bracketed"] or found["environment"]
        latex = block or found["inline"] or found["parenthesised"]
        if not latex:
            return found[0]
        placeholder, as_typed = f"\ufdd0{len(self._typeset)}\ufdd1", html.escape(found[0])
        self._typeset[placeholder] = _mathml(latex, bool(block)) or f"<code>{as_typed}</code>"
        return placeholder


def _mathml(latex: str, is_block: bool) -> str | None:
    if _DEFINITION.search(latex) or latex.count("{") + latex.count("\\") > _MOST_COMMANDS:
        return None
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # In "$75% right$", it begins no comment.
    latex = re.sub(r"(\\(?:begin|end))\{(?:split|eqnarray\*?)\}", r"\1{aligned}", latex)
    try:
        return _CONVERTER.convert_with_local_state(latex, displaystyle=is_block)
    except LatexError:
        return None
