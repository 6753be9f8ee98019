"""Looks at the shape of code that need not be valid Python, in bounded memory."""

import ast
import itertools
import re
import warnings

from autograder.intake.size_limits import MAX_TOKENS

LITERAL = re.compile(
    r"(?P<comment>#[^\n]*)"
    r"|(?P<prefix>\b[rRbBfFuU]{1,2})?"
    r"(?:(?P<quotes>\"{3}|'{3}).*?(?:(?<!\\)(?P=quotes)|\Z)"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|(?(prefix)|(?<!\w))'(?:[^'\\\n]|\\.)*+'?)",  # An apostrophe opens no string.
    re.S,
)
_TOKEN = re.compile(r"\w+|\S")


def masked(source: str) -> str:
    """With comments blanked and strings reduced to one `"`. Every position is kept."""
    return LITERAL.sub(_mask, source)


def is_formatted(literal: re.Match[str]) -> bool:
    return "f" in (literal["prefix"] or "").lower() and "{" in literal[0]


def _mask(literal: re.Match[str]) -> str:
    mark = " " if literal["comment"] else "f" if is_formatted(literal) else '"'
    return mark + "\n".join([" " * len(line) for line in literal[0][1:].split("\n")])


def is_too_long(source: str) -> bool:
    """A syntax tree takes about a kilobyte for each token."""
    beyond = itertools.islice(_TOKEN.finditer(source), MAX_TOKENS, None)
    return len(source) > MAX_TOKENS and any(beyond)


def parsed(source: str) -> ast.Module | None:
    """None if it is not Python, or too long. Line magics count as `pass`."""
    if is_too_long(source):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            source = re.sub(r"\A(\s*)%%.*", r"\1", source)
            return ast.parse(re.sub(r"(?m)^([ \t]*)[%!]+[A-Za-z].*", r"\1pass", source))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
