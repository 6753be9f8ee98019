"""The last step of all rendering: only what is listed here reaches a page."""

import html
import re

import nh3

TEXT_TAGS = frozenset(
    """a b big blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i
    ins kbd li mark ol p pre s small span strike strong sub sup table tbody td tfoot th thead tr tt
    u ul""".split()  # noqa: SIM905
)
_MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent accentunder columnspan depth display displaystyle form height largeop
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
    stretchy style symmetric width"""
_STYLES = """border-bottom border-left border-right border-top justify-items padding-left
    padding-right text-align width"""
_CELL_ATTRIBUTES = {"colspan", "rowspan", "style"}
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_REOPENED = re.compile(
    r"""<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/](?:"[^"]*"|'[^']*'|[^>])*+""",
    re.I,
)
_MOST_COPIED = 50_000_000
ABSENT = "absent"
"""The class of a note that stands for something which cannot be shown."""


def is_embedded(address: str) -> bool:
    return bool(_EMBEDDED.fullmatch(address))


def _filter(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if is_embedded(value) else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://")) else None
    return value


_CLEANER = nh3.Cleaner(
    tags={*TEXT_TAGS, *_MATH_TAGS.split(), "details", "img", "summary"},
    attributes={
        "*": set(),
        "a": {"href"},
        "img": {"src", "alt", "width"},
        "ol": {"start"},
        "td": _CELL_ATTRIBUTES,
        "th": _CELL_ATTRIBUTES,
        **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    },
    attribute_filter=_filter,
    allowed_classes={"span": {ABSENT}},
    filter_style_properties=set(_STYLES.split()),
    set_tag_attribute_values={"a": {"target": "_blank"}},
    url_schemes={"data", "http", "https"},
)


def sanitise(markup: str) -> str:
    # An HTML parser copies each unclosed formatting tag into every later block.
    if sum(map(len, _REOPENED.findall(markup))) * markup.count("<") > _MOST_COPIED:
        return f"<pre>{html.escape(markup)}</pre>"
    return _CLEANER.clean(markup)
