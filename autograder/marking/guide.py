"""Reads `solutions/ASSIGNMENT/marking.md`: model answers, marking guides and first rubrics."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import msgspec
from markdown_it import MarkdownIt

from autograder.errors import CourseError
from autograder.files import digest
from autograder.layout import MARKING_GUIDE, Assignment
from autograder.marking.rubric import Item

_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[\s*([-+−–]?\s*(?:\d*[.,])?\d+)\s*\]\s*(\S.*)")
_PARTS = ("model answer", "guide", "rubric")


@dataclass
class Guide:
    model: str = ""
    advice: str = ""
    items: list[Item] = field(default_factory=list)


def read_guides(assignment: Assignment) -> dict[str, Guide]:
    """By question."""
    path = assignment.solutions / MARKING_GUIDE
    if not path.is_file():
        return {}
    try:
        parts = _parts(assignment.wording.text(path.name, path.read_text(encoding="utf-8-sig")))
        return {
            name: Guide(found["model answer"], found["guide"], _items(found["rubric"]))
            for name, found in parts.items()
        }
    except ValueError as error:
        cause = "Save it as UTF-8." if isinstance(error, UnicodeError) else error
        raise CourseError(f"{assignment.course.shown(path)} cannot be read. {cause}") from None


def _parts(text: str) -> dict[str, dict[str, str]]:
    if "\0" in text:
        raise UnicodeError
    lines, tokens = text.split("\n"), MarkdownIt().disable("lheading").parse(text)
    headings = [
        (token.map[0], token.tag, title.content.strip("`*: "))
        for token, title in pairwise(tokens)
        if token.type == "heading_open" and token.tag in ("h1", "h2") and token.map
    ]
    questions: dict[str, dict[str, str]] = {}
    parts, ends = None, [at for at, _, _ in headings[1:]] + [len(lines)]
    for (at, level, title), end in zip(headings, ends, strict=False):
        body = "\n".join(lines[at + 1 : end]).strip()
        if level == "h1":
            parts = questions.setdefault(title, dict.fromkeys(_PARTS, ""))
            part = "guide"
        elif parts is None or (part := title.casefold()) not in _PARTS:
            raise ValueError(
                f"Line {at + 1} has the heading {title!r}. Below `# QUESTION-ID` there can be "
                "`## Model answer`, `## Guide` and `## Rubric`."
            )
        parts[part] = f"{parts[part]}\n\n{body}".strip()
    return questions


def _items(text: str) -> list[Item]:
    items = {}
    for line in filter(str.strip, re.sub(r"\n[ \t]+(?=[^-*+\s])", " ", text).split("\n")):
        if not (found := _ITEM.fullmatch(line)):
            raise ValueError(f"Write the rubric's line {line!r} as `- [+1] A sentence.`")
        points = float(found[1].translate(str.maketrans("−–,", "--.", " ")))
        sentence = " ".join(found[2].split())
        fields = {"id": digest(sentence)[:12], "sentence": sentence, "points": points}
        items[sentence] = msgspec.convert(fields, Item)
    return list(items.values())
