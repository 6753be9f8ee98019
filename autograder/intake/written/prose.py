"""Tells a student's own words from code: typed bare, in comments, or in strings."""

import ast
import itertools
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.intake.size_limits import MAX_TEXT_CHARACTERS
from autograder.intake.syntax import LITERAL, is_formatted, is_too_long, masked, parsed

PHRASE, CLAUSE, SENTENCE = 3, 5, 8
"""Lengths in words. The less likely a place is to hold an answer, the more it takes."""
LABEL = re.compile(
    r"^[^\w\n]{0,9}(?:answer(?: to| for)? )?(?:question|answer|ans|q|a(?=\d+[:.)]))"
    r"[ _#.-]{0,2}(?:(\d{1,3})(?!\d)|:)",
    re.I | re.M,
)

_MAY_HAVE_LABEL = re.compile(r"question|ans|q[ _#.-]{0,2}[\d:]|a\d")

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Scripts that put no space between words.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|\w[^\s{_UNSPACED}]*")
_NEIGHBOURS = re.compile(r"(?<![\w.])([^\W\d]\w*+) +(?=(\w+))")
_KEYWORDS = {*keyword.kwlist, *keyword.softkwlist}
_STATEMENT = re.compile(
    r"(?:class|def|import|from|for|while|if|elif|else|try|except|finally|with|del|assert|raise"
    r"|return|pass|global|async|print)\b"
)
_CODE = re.compile(
    rf"{_STATEMENT.pattern}|[\w.]++[(\[?]|\w++\.[^\W\d]|[\w., ]++[-+*/]?=|[@%!)\]}}]"
)
_ONLY_TEXT = re.compile(
    r'(?:\w+ *\+?=)?(?:print|display|Markdown|Latex|Math|HTML|[\s(),+;"])*+|from IPython.*'
)
_FLUSH_LINE = re.compile(r"^(?!(?:class|def) \w+[(:]|import |from \S+ import )[^\s#@]", re.M)
_COMMAND = re.compile(r"\s*(?:[%!]|(?:pip3?|conda|ls|cd) )")
_FOREIGN_MAGIC = re.compile(r"\s*%%(?!time|capture|prun)")
_TEXT_MAGIC = re.compile(r"\s*%%(?:markdown|latex|html|writefile +\S+\.(?:txt|md))\b", re.I)


def has_words(text: str, count: int) -> bool:
    return any(itertools.islice(_WORD.finditer(text), count - 1, None))


def is_prose(line: str) -> bool:
    """Whether a line, with its strings and comments masked, reads as a sentence."""
    if _COMMAND.match(line) or not has_words(line, PHRASE):
        return False
    if _STATEMENT.match(line) and line.rstrip().endswith(":"):
        return False
    pairs = [set(pair) for pair in _NEIGHBOURS.findall(line[:1000])]
    if any(not pair & _KEYWORDS for pair in pairs):
        return True
    # "It is not separable" is valid Python.
    is_spaced = len(pairs) > 1 or re.match(f"[{_UNSPACED}]", line)
    is_code = _STATEMENT.match(line) or re.search(r"[=(\[]", line) or not line[0].isalpha()
    return bool(is_spaced and not is_code)


def is_not_code(line: str) -> bool:
    """For a masked line of text that is known to hold prose, or not to parse."""
    is_flush = bool(line[:1].strip()) and not _ONLY_TEXT.fullmatch(line)
    return is_flush and (is_prose(line) or not _CODE.match(line))


def heads_a_block(lines: list[str], at: int) -> bool:
    """Without such a line, the block would join the class or function above it."""
    below = (lines[index] for index in range(at + 1, len(lines)))
    filled = (line for line in below if line.strip()[:1] not in "#")
    return next(filled, "")[:1].isspace()


def commented_out(source: str) -> str:
    """Code with the prose that was typed into it made comments. Broken code is left as it is."""
    if not _FLUSH_LINE.search(source) or _FOREIGN_MAGIC.match(source) or is_too_long(source):
        return source
    code = masked(source).split("\n")
    flush = [line for line in code if line[:1].strip()]
    has_prose = any(map(is_prose, flush))
    if not has_prose and any(map(_CODE.match, flush)):
        return source
    if (tree := parsed(source)) and not (has_prose and all(type(x) is ast.Expr for x in tree.body)):
        return source
    lines = source.split("\n")
    defines = any(re.match(r"\s*(?:class|def) +\w+ *[(:]", line) for line in code)
    text = [is_not_code(x) and not (defines and heads_a_block(code, n)) for n, x in enumerate(code)]
    if parsed(mended := _commented(lines, text)):
        return mended
    if defines:
        return source
    # Formulae and lists go with the prose.
    pairs = zip(text, lines, strict=True)
    text = [is_text or (bool(line.strip()) and not parsed(line)) for is_text, line in pairs]
    return _commented(lines, text)


def _commented(lines: list[str], chosen: list[bool]) -> str:
    return "\n".join("# " * yes + line for line, yes in zip(lines, chosen, strict=True))


@dataclass
class Remark:
    """Comments or strings on consecutive lines."""

    line: int
    text: str
    describes_code: bool
    """It is in a class or a function, or heads one."""
    alone: bool
    """No code is on its lines or right below them."""


def remarks(source: str) -> Iterator[Remark]:
    code, inside = [*masked(source).split("\n"), ""], []
    is_definition = False
    for line in code:
        if line[:1].strip() and line[0] != ")":
            is_definition = line.startswith(("class ", "def ", "@"))
        inside.append(is_definition)
    for first, last, texts, indented in _runs(source, code):
        heads = code[last + 1].startswith(("class ", "def ", "@"))
        alone = all(map(_ONLY_TEXT.fullmatch, code[first : last + 2]))
        yield Remark(first, "\n".join(texts), heads or (indented and inside[first]), alone)


def _runs(source: str, code: list[str]) -> Iterator[tuple[int, int, list[str], bool]]:
    texts: list[str] = []
    first = last = line = position = 0
    indented = False
    for literal in LITERAL.finditer(source):
        start = literal.start()
        line, position = line + source.count("\n", position, start), start
        if literal["comment"]:
            text = literal[0].lstrip("#").strip()
        else:
            text = literal[0].removeprefix(literal["prefix"] or "").strip("\"'").strip()
            # A title or a key is part of the code.
            is_argument = is_formatted(literal) or not _ONLY_TEXT.fullmatch(code[line][:200])
            if is_argument and not has_words(text, SENTENCE):
                continue
        is_indented = start > 0 and source[start - 1] != "\n"
        if texts and (line > last + 1 or (indented and not is_indented)):
            yield first, last, texts, indented
            texts = []
        if not texts:
            first, indented = line, is_indented
        texts.append(text)
        last = line + literal[0].count("\n")
    if texts:
        yield first, last, texts, indented


def without_code(text: str) -> str:
    """Less the lines that are code that was commented out."""
    lines = (line.strip() for line in text.split("\n"))
    return "\n".join(line for line in lines if not _CODE.match(line) or is_prose(masked(line)))


def in_code(source: str, at_question: bool = False, is_exercise: bool = False) -> str:
    """What may be a written answer in a cell of code. In an exercise, it needs a label."""
    if _TEXT_MAGIC.match(source):
        return source
    if is_exercise and not _MAY_HAVE_LABEL.search(source.lower()):
        return ""
    if len(source) > MAX_TEXT_CHARACTERS:
        return source[:MAX_TEXT_CHARACTERS]  # It is not searched, so a person has to look.
    if at_question and not _FOREIGN_MAGIC.match(source) and not parsed(source):
        return source
    found = remarks(source)
    if all(map(_ONLY_TEXT.fullmatch, masked(source).split("\n"))):
        text = "\n".join(remark.text for remark in found)
        is_enough = has_words(text, 1) if at_question else has_words(without_code(text), PHRASE)
        return text if is_enough or LABEL.search(text) else ""
    wanted: list[str] = []
    for remark in found:
        enough = SENTENCE if not at_question else PHRASE if remark.alone else CLAUSE
        is_free = not remark.describes_code
        is_long = not is_exercise and has_words(without_code(remark.text), enough)
        if LABEL.search(remark.text) or (is_free and (wanted or is_long)):
            wanted.append(remark.text)
    text = "\n".join(wanted)
    return text if has_words(text, PHRASE) else ""
