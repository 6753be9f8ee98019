"""What students and markers write is shown as in a notebook, and can do nothing else."""

import random

import pytest
from bs4 import BeautifulSoup

from autograder.rendering import shown_text
from autograder.rendering.markdown import markdown_html
from autograder.rendering.notebook_cell import cell_html

from support.marking import PNG

ONE, TWO = (f"data:image/png;base64,{data}" for data in (PNG, "AAAA"))


def parsed(text, pictures=()):
    return BeautifulSoup(markdown_html(text, pictures), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{a*b}{c*d}$",
        r"$ \frac{a}{b} $",
        "So\n$$\n\\frac{a}{b}\n+ c\n=\nd\n$$\nholds.",
        r"\(\frac{a}{b}\)",
        r"\\[\frac{a}{b}\\]",
        "\\begin{align}\n\\frac{a}{b} &= 1 \\\\\n- c &= 2\n\\end{align}",
        r"\begin{eqnarray} \frac{a}{b} &=& 1 \end{eqnarray}",
        "| a | b |\n|---|---|\n| $|x|$ | $\\frac{a}{b}$ |",
        r"<center>$\frac{a}{b}$</center>",
        r"$75% \mbox{of} \frac{a}{b}$",
    ],
)
def test_formulas_are_typeset_wherever_they_stand(text):
    page = parsed(text)
    assert page.select("math mfrac")
    assert not page.select("em, li, h1, code")
    assert not set("$\\") & set(page.text)


@pytest.mark.parametrize(
    "text",
    [
        "if a <b and c> d then",
        "<script>alert(1)</script>",
        "<!-- a remark -->",
        "[1]: source",
        r"$\unknown{x}$",
        r"$\newcommand{\a}[1]{\a{#1#1}}\a x$",
        "It costs $5.",
        '<img src="https://example.invalid/a.png">',
    ],
)
def test_what_is_not_rendered_is_not_hidden(text):
    assert parsed(text).text.strip() == text


def test_code_keeps_its_dollar_signs():
    page = parsed("`$a$` and\n```\n$b$ <i>\n```\n\\$c\\$")
    assert [code.text.strip() for code in page.select("code")] == ["$a$", "$b$ <i>"]
    assert "$c$" in page.text


def test_each_picture_is_where_the_text_puts_it_or_else_at_the_end():
    text = '![](attachment:b%20c.png) between <img src="attachment:a" width="50"> end'
    page = parsed(text, [("a", ONE), ("b c.png", TWO), ("unused", ONE)])
    assert [image["src"] for image in page.select("img")] == [TWO, ONE, ONE]
    assert page.select("img")[1]["width"] == "50"
    assert parsed(f"![]({ONE}{'A' * 50_000}) **after**").strong.text == "after"


def test_a_picture_that_is_not_in_the_notebook_is_named():
    page = parsed("![my plot](https://example.invalid/a.png)")
    assert not page.img
    assert "my plot https://example.invalid/a.png" in page.select_one(".absent").text


def test_no_mixture_of_markup_runs_or_loads_anything():
    pieces = r"""$ $$ ` " ' < > </div> </pre> <table> <td <b <a <img <svg <style> <math> ![ ]( ) [
        href=javascript:x src=//example.invalid onclick=x style=background:url(x) \text{ }
        <http://a/%EF%B7%909%EF%B7%91> attachment:a \href{javascript:x}{y} &#10;""".split()  # noqa: SIM905
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choice(pieces) + rng.choice(["", " ", "\n\n"]) for _ in range(12))
        source = shown_text.rendered(text, [("a", ONE)])
        assert shown_text.is_shown_text(source) and shown_text.as_typed(source) == text
        for tag in parsed(text, [("a", ONE)]).find_all():
            assert tag.name not in ("script", "style", "svg")
            assert tag.get("src", ONE) == ONE and tag.get("href", "http").startswith("http")
            assert "onclick" not in tag.attrs and "url" not in tag.get("style", "")


def test_unclosed_tags_do_not_multiply():
    text = "".join(f"<b x={n}>" for n in range(1500)) + "\n\na" * 4000
    assert len(markdown_html(text)) < 10 * len(text)


def test_a_code_cell_is_shown_with_its_outputs():
    outputs = [
        {"text": ["\x1b[31mred\x1b[0m <b>"]},
        {"data": {"image/png": f"{PNG[:9]}\n{PNG[9:]}", "text/plain": "<Figure>"}},
        {"data": {"text/html": "<style>p {}</style><table><tr><td onclick=x>7</td></table>"}},
        {"data": {"text/html": "<div><script>draw()</script></div>", "text/plain": "Chart"}},
        {"ename": "ValueError", "evalue": "no"},
        None,
    ]
    cell = {"cell_type": "code", "source": ["x = '<i>'"], "outputs": outputs}
    page = BeautifulSoup(cell_html(cell), "html.parser")
    shown = [output.text for output in page.select(".output")]
    assert shown == ["red <b>", "", "7", "Chart", "ValueError: no", ""]
    assert page.img["src"] == ONE and page.td.attrs == {} and "x = '<i>'" in page.text


def test_an_answer_that_an_earlier_release_stored_is_rendered_for_the_student():
    source = shown_text.verbatim("**so** $x$")
    assert "<strong>so</strong> <math>" in shown_text.for_student(source)
