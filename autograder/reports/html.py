"""Renders the HTML pages. All text is escaped, or rendered and sanitised."""

import re
from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.cells import answer_id, check_id
from autograder.course.final_grade import FinalGrade
from autograder.rendering.markdown import markdown_html


def render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


def _with_code(text: str) -> Markup:
    """Messages mark code with backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@lru_cache(maxsize=1000)  # A class shares its questions, and most of its comments.
def _markdown(text: str, breaks: bool = False) -> Markup:
    return Markup(markdown_html(text, breaks=breaks))


def _points(value: float) -> str:
    return f"{round(value, 2):g}"


def _counted(number: float, noun: str) -> str:
    return f"{round(number, 2):,g} {noun}{'' if number == 1 else 's'}"


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def _full_name(grade: FinalGrade) -> str:
    if grade.members:
        return f"{grade.team} ({', '.join(map(_full_name, grade.members))})"
    return " ".join(filter(None, (grade.first_name, grade.last_name))) or grade.student


_TEMPLATES = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"check_id": check_id, "answer_id": answer_id}
_TEMPLATES.filters |= {
    "with_code": _with_code,
    "markdown": _markdown,
    "points": _points,
    "counted": _counted,
    "percent": _percent,
    "full_name": _full_name,
}
