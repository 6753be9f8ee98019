"""Tells a student's own words from code: typed bare, in comments, or in strings."""

import itertools
import keyword
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.intake.syntax import LITERAL, is_formatted, masked, parsed

PHRASE, CLAUSE, SENTENCE = 3, 5, 8
"""Lengths in words. The less likely a place is to hold an answer, the more it takes."""
LABEL = re.compile(
    r"^[^\w\n]{0,9}(?:answer(?: to| for)? )?(?:question|answer|ans|q|a(?=\d+[:.)]))"
    r"[ _#.-]{0,2}(?:(\d{1,3})(?!\d)|:)",
    re.I | re.M,
)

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
_TEXT_MAGIC = re.compile(r"\s*%%(?:markdown|latex|html|writefile +\S+\.(?:txt|md))\b", re.I)


def has_words(text: str, count: int) -> bool:
    return any(itertools.islice(_WORD.finditer(text), count - 1, None))


def is_prose(line: str) -> bool:
    """Whether a line, with its strings and comments masked, reads as a sentence."""
    if line.lstrip()[:1] in "%!" or not has_words(line, PHRASE):
        return False
    if _STATEMENT.match(line) and line.rstrip().endswith(":"):
        return False
    pairs = [set(pair) for pair in _NEIGHBOURS.findall(line[:1000])]
    if any(not pair & _KEYWORDS for pair in pairs):
        return True
    # "It is not separable" is valid Python.
    is_spaced = len(pairs) > 1 or re.match(f"[{_UNSPACED}]", line)
    return bool(is_spaced and line[0].isalpha() and not re.search(r"[=(\[]", line)) and not (
        _STATEMENT.match(line)
    )


def is_not_code(line: str) -> bool:
    """For a masked line of text that is known to hold prose, or not to parse."""
    is_flush = bool(line[:1].strip()) and not _ONLY_TEXT.fullmatch(line)
    return is_flush and (is_prose(line) or not _CODE.match(line))


def commented_out(source: str) -> str:
    """Code with the prose that was typed into it made comments. Broken code is left as it is."""
    if _TEXT_MAGIC.match(source) or source.lstrip().startswith("%%writefile"):
        return source
    code = masked(source).split("\n")
    flush = [line for line in code if line[:1].strip()]
    if not any(map(is_prose, flush)) and (any(map(_CODE.match, flush)) or parsed(source)):
        return source
    has_blocks = any(re.match(r"\s*(?:class|def) +\w+ *[(:]", line) for line in code)

    def without(is_text: Callable[[str, str], bool]) -> str:
        pairs = zip(source.split("\n"), code, strict=True)
        return "\n".join(f"# {line}" if is_text(line, mask) else line for line, mask in pairs)

    if not has_blocks or not parsed(source):
        for is_text in (lambda _, mask: is_not_code(mask), _is_no_statement)[: 2 - has_blocks]:
            if parsed(mended := without(is_text)):
                return mended
    return source


def _is_no_statement(line: str, mask: str) -> bool:
    return bool(mask.strip()) and (is_not_code(mask) or not parsed(line))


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


def is_labelled(text: str) -> bool:
    return bool(LABEL.search(text)) and has_words(text, PHRASE)


def in_code(source: str, at_question: bool = False, is_exercise: bool = False) -> str:
    """What may be a written answer in a cell of code. In an exercise, it needs a label."""
    if _TEXT_MAGIC.match(source):
        return source
    if is_exercise and not re.search(r"(?i)\b(?:question|ans|[qa] ?\d)", source):
        return ""
    found = list(remarks(source))
    if all(map(_ONLY_TEXT.fullmatch, masked(source).split("\n"))):
        text = "\n".join(remark.text for remark in found)
        is_enough = has_words(text, 1) if at_question else has_words(without_code(text), PHRASE)
        return text if is_enough or LABEL.search(text) else ""
    enough = CLAUSE if at_question else SENTENCE
    wanted = (
        is_labelled(remark.text)
        or ((not is_exercise and not remark.describes_code)
        and has_words(without_code(remark.text), PHRASE if remark.alone and at_question else enough))
        for remark in found
    )
    return "\n".join(remark.text for remark in itertools.compress(found, wanted))
