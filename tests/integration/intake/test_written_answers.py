"""A written answer reaches the marker from wherever it is. Only a blank gets an automatic 0."""

import base64
import json

import nbformat
import pytest
from nbconvert import HTMLExporter, PythonExporter

from autograder.files import digest
from autograder.intake.upload import Upload
from autograder.rendering.shown_text import as_typed

from support import awkward
from support.awkward import NAME
from support.notebooks import answered, as_bytes, blank, cell, code_cell, solution, written_ids

pytestmark = pytest.mark.slow

KEYS = written_ids(blank())
KEY = "written-loss"
SAYS = "The squared error is smooth, so it's at a minimum although it is not zero."
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n synthetic").decode()


def text_cell(source, kind="markdown", **more):
    return {"cell_type": kind, "metadata": {}, "source": source} | more


def picture():
    return text_cell("![a.png](attachment:a.png)", attachments={"a.png": {"image/png": PNG}})


def with_cells(*added, after=KEY, written=None):
    notebook = answered(written)
    at = notebook["cells"].index(cell(notebook, after)) + 1
    notebook["cells"][at:at] = added
    return notebook


def appended(grade_id, text, written=None):
    notebook = answered(written)
    cell(notebook, grade_id)["source"] = "".join(cell(notebook, grade_id)["source"]) + text
    return notebook


def exported(notebook):
    script, _ = PythonExporter().from_notebook_node(nbformat.reads(json.dumps(notebook), 4))
    return {"neurons.py": script.encode()}


def marked(grader, work, is_code=False):
    files = {NAME: as_bytes(work)} if "cells" in work else work
    graded = grader.pool.grade(Upload(files), notebook=True)
    assert graded.result.score == 30, graded.result.notes
    assert is_code or "Dropped" not in " ".join(graded.result.notes)
    notebook = json.loads(graded.notebook)
    nbformat.validate(notebook)
    return graded.result, notebook


def zeros(result):
    return [key for key in KEYS if result.answers.get(key) == ""]


SPELLINGS = {
    "prose": [code_cell(SAYS)],
    "prose with formulae": [code_cell(f"w = (1, 1), b = -0.5\n{SAYS}\n  - (really)\nYes")],
    "prose below code": [code_cell(f"for k in range(2):\n    print(k)\n\n{SAYS}\nYes.")],
    "comment": [code_cell(f"# {SAYS}")],
    "comment in code": [code_cell(f"k = 2  # {SAYS}\nprint(k)")],
    "after code": [code_cell("k = 2"), text_cell(SAYS)],
    "raw after code": [code_cell("k = 2"), text_cell(SAYS, "raw")],
    "printed": [code_cell(f'print("{SAYS}")')],
    "formatted": [code_cell(f'k = 2\nprint(f"{SAYS} {{k}}")')],
    "bare string": [code_cell(f'"""\n{SAYS}\n"""')],
    "assigned": [code_cell(f'answer = "{SAYS}"')],
    "magic": [code_cell(f"%%markdown\n{SAYS}")],
}


@pytest.mark.parametrize("written", [None, "A start."])
def test_bare_code_below_a_question_is_shown_for_want_of_an_answer(grader, written):
    result, notebook = marked(grader, with_cells(code_cell("w = [1, 1]"), written=written))
    assert as_typed(cell(notebook, KEY)["source"]) == (written or "w = [1, 1]")
    assert result.answers[KEY] == digest("Astart." if written else "w=[1,1]")


@pytest.mark.parametrize("written", [None, "A start."])
@pytest.mark.parametrize("after", [KEY, "adaline-experiment"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_below_or_above_a_question_is_shown_at_it(grader, spelling, after, written):
    result, notebook = marked(
        grader, with_cells(*SPELLINGS[spelling], after=after, written=written)
    )
    assert SAYS in as_typed(cell(notebook, KEY)["source"])
    assert result.answers[KEY]
    if written:
        assert result.answers[KEY] != digest("Astart.")  # A change there needs a new mark.
    elif after == KEY:
        assert zeros(result) == [key for key in KEYS if key != KEY]


@pytest.mark.parametrize(
    "says",
    [
        "No.",
        "# No",
        "It is not separable",
        "因为数据不是线性可分的",
        "# w = (1, 1), b = 0",
        "w = (1, 1), b = 0",
    ],
)
def test_short_answers_in_a_code_cell(grader, says):
    _, notebook = marked(grader, with_cells(code_cell(says)), is_code=says.startswith("w ="))
    assert says.lstrip("# ") in cell(notebook, KEY)["source"]


@pytest.mark.parametrize("export", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_at_the_end_is_pointed_to(grader, spelling, export):
    work = with_cells(*SPELLINGS[spelling], after="rubric")
    result, notebook = marked(grader, exported(work) if export else work)
    assert not result.answers.keys() & KEYS
    assert "It may be in" in cell(notebook, KEY)["source"]
    assert any("squared error is smooth" in as_typed(str(c["source"])) for c in notebook["cells"])


@pytest.mark.parametrize("export", [False, True])
@pytest.mark.parametrize(
    ("grade_id", "text"),
    [
        ("adaline-experiment", f"\n# {SAYS}"),
        ("adaline-experiment", f"  # {SAYS}"),
        ("adaline-check", f"\n# {SAYS}"),
        ("adaline-text", f" {SAYS}"),
        ("rubric", f"\n\n{SAYS}"),
        ("adaline", f"\n# Question 3: {SAYS}"),
        ("adaline", f"\n{SAYS}"),
    ],
)
def test_text_added_to_a_cell_of_the_handout(grader, grade_id, text, export):
    work = appended(grade_id, text)
    result, notebook = marked(grader, exported(work) if export else work)
    assert KEY not in zeros(result)
    assert any(SAYS in as_typed(str(each["source"])) for each in notebook["cells"])


@pytest.mark.parametrize("grade_id", ["question-loss", "adaline-text", "grading"])
def test_an_answer_typed_over_a_locked_cell(grader, grade_id):
    result, notebook = marked(grader, answered(None, **{grade_id: SAYS}))
    assert KEY not in zeros(result)
    assert any(SAYS in as_typed(str(each["source"])) for each in notebook["cells"])


@pytest.mark.parametrize("label", ["**Question {}.**", "Q{}:", "Answer {})", "{}."])
@pytest.mark.parametrize("place", ["end", "last answer", "answers.md"])
def test_labelled_answers_go_to_their_questions(grader, place, label):
    text = "\n\n".join(f"{label.format(n)} Reason number {n}." for n in range(1, 6))
    work = {
        "end": with_cells(text_cell(text), after="rubric"),
        "last answer": answered(None, **{KEYS[-1]: text}),
        "answers.md": {NAME: as_bytes(answered(None)), place: text.encode()},
    }[place]
    result, notebook = marked(grader, work)
    for number, key in enumerate(KEYS, start=1):
        assert f"Reason number {number}" in cell(notebook, key)["source"]
        assert result.answers[key]
    assert "Reason number 2" not in cell(notebook, KEYS[0])["source"]


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("answers.txt", SAYS.encode(), SAYS),
        ("answers.py", f"# {SAYS}".encode(), SAYS),
        ("answers.ipynb", as_bytes({"cells": [text_cell(SAYS)]}), SAYS),
        ("a.docx", awkward.zipped({"word/document.xml": f"<w:p><w:t>{SAYS}</w:t></w:p>"}), SAYS),
        ("broken.docx", b"PK", "Open the file"),
        ("scan.pdf", b"%PDF-1.7", "Open the file"),
        ("photo.png", base64.b64decode(PNG), PNG),
    ],
)
@pytest.mark.parametrize("written", [None, "A start."])
def test_a_file_beside_the_notebook_is_pointed_to(grader, name, content, shown, written):
    result, notebook = marked(grader, {NAME: as_bytes(answered(written)), name: content})
    assert zeros(result) == []
    assert name in cell(notebook, KEY)["source"]
    assert any(shown in each["source"] for each in notebook["cells"])


@pytest.mark.parametrize(
    "added",
    [[picture()], [code_cell("1"), picture()], [text_cell(f"![](data:image/png;base64,{PNG})")]],
)
def test_a_pasted_picture_is_shown(grader, added):
    result, notebook = marked(grader, with_cells(*added))
    assert result.answers[KEY]
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(
        nbformat.from_dict(notebook | {"cells": [cell(notebook, KEY)]})
    )
    assert f'src="data:image/png;base64,{PNG}"' in page


def test_names_and_text_from_elsewhere_stay_text(grader):
    files = {NAME: as_bytes(answered(None)), "<script>$.txt": b"Q3: </pre><script>alert(1)"}
    _, notebook = marked(grader, files)
    texts = [each["source"] for each in notebook["cells"] if each["cell_type"] == "markdown"]
    assert "<script" not in str(texts)


def only_code():
    commented = solution("adaline").replace("    def fit", f"    # {SAYS}\n    def fit")
    experiment = (
        '# try a larger rate\nm = Adaline(eta=0.1)\nprint(f"rate {m.eta} gives")\n# m.fit(X, y)'
    )
    notebook = answered(None, adaline=f"# {SAYS}\n{commented}")
    at = notebook["cells"].index(cell(notebook, "adaline")) + 1
    notebook["cells"][at:at] = [
        code_cell(experiment),
        code_cell(""),
        code_cell("# print(m.w_, m.b_)"),
    ]
    return notebook


def earlier_release():
    notebook = appended("rubric", "\n- `sgd`: A convention that was since switched off.")
    intro = cell(notebook, "adaline-text")
    intro["source"] = "".join(intro["source"]).replace("Compare", "Now compare")
    return notebook


@pytest.mark.parametrize(
    "make",
    [
        only_code,
        earlier_release,
        lambda: awkward.strip_metadata(only_code()),
        lambda: exported(answered(None)),
        lambda: with_cells(code_cell("%%bash\necho one two three"), after="sgd"),
        lambda: with_cells(code_cell("m = Adaline(eta=0.1)  # smaller\nm.eta"), after="sgd"),
        lambda: with_cells(text_cell("## Scratch"), code_cell("1"), after="rubric"),
        lambda: {
            NAME: as_bytes(answered(None)),
            "copy.ipynb": as_bytes(blank()),
            "rows.csv": b"length,width of the petal\n1,2",
            "rows.txt": b"1.5e3 2\n",
            "requirements.txt": b"numpy",
            "tools.py": f'"""{SAYS}"""\ndef twice(x):\n    return 2 * x'.encode(),
        },
    ],
)
def test_without_candidate_text_a_blank_gets_zero(grader, make):
    assert zeros(marked(grader, make())[0]) == KEYS
