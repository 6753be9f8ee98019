"""Nothing released holds a solution or a hidden suite, in any encoding."""

import ast
import base64
import binascii
import io
import json
import re
import zipfile
import zlib
from itertools import pairwise

import pytest

from autograder.course.handout.one_notebook import write_notebooks
from autograder.files import read_tree
from autograder.layout import Course

from support import ROOT

ASSIGNMENTS = Course(ROOT).assignments()
SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.S)


def squeezed(text):
    return "".join(text.split())


def readings(name, content):
    """The file's text, and whatever its long runs of letters and digits decode to."""
    text = content.decode()  # Nothing binary is released, so bytecode and archives are out.
    if name.endswith(".ipynb"):
        cells = json.loads(text)["cells"]
        assert not any(cell.get("outputs") or cell.get("attachments") for cell in cells)
        text += "".join("".join(cell["source"]) for cell in cells)
    yield text
    for run in re.findall(r"[A-Za-z0-9+/=]{40,}", text):
        for decode in (base64.b64decode, binascii.unhexlify):
            try:
                decoded = decode(run)
                yield decoded.decode(errors="replace")
                if decoded.startswith(b"PK"):
                    archive = zipfile.ZipFile(io.BytesIO(decoded))
                    for member in archive.namelist():
                        yield from readings(member, archive.read(member))
                yield zlib.decompress(decoded).decode()
            except ValueError, zlib.error:
                continue


def secrets(assignment):
    """Each two lines in a row of a solution or a hidden test, and the model answers."""
    solutions = [
        part
        for path in assignment.solutions.glob("*.py")
        for part in SOLUTION.findall(path.read_text())
    ]
    tests = []
    for path in assignment.suite.glob("test_*.py"):
        functions = [
            node for node in ast.parse(path.read_text()).body if isinstance(node, ast.FunctionDef)
        ]
        tests += [ast.get_source_segment(path.read_text(), node) for node in functions]
    for text in (*solutions, *tests):
        lines = [squeezed(line) for line in text.split("\n") if line.strip()]
        pairs = [a + b for a, b in pairwise(lines)] or lines
        yield from (
            pair for pair in pairs if len(pair) > 45 or (len(lines) == 1 and len(pair) > 20)
        )
    for cell in json.loads((assignment.source / assignment.notebook_name).read_bytes())["cells"]:
        if cell["cell_type"] == "markdown":
            yield from map(squeezed, SOLUTION.findall("".join(cell["source"])))


def leaks(files):
    released = squeezed("".join(text for item in files.items() for text in readings(*item)))
    return [
        secret for assignment in ASSIGNMENTS for secret in secrets(assignment) if secret in released
    ]


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_the_release_holds_no_secret(assignment):
    files = read_tree(assignment.release)
    assert leaks(files) == []
    assert not any(re.search(rb"(import|from) autograder", content) for content in files.values())


def test_the_notebook_that_works_alone_holds_only_the_release(course):
    neurons = Course(course).assignment("neurons")
    (path,), _ = write_notebooks(neurons)
    assert leaks({path.name: path.read_bytes()}) == []
    (neurons.release / "planted.py").write_bytes((neurons.solutions / "sgd.py").read_bytes())
    write_notebooks(neurons)
    assert leaks({path.name: path.read_bytes()})


@pytest.mark.parametrize(
    "encode",
    [bytes, base64.b64encode, binascii.hexlify, lambda data: base64.b64encode(zlib.compress(data))],
)
def test_a_planted_secret_is_found(encode):
    for path in ("solutions/neurons/sgd.py", "tests/hidden/neurons/test_2_fit.py"):
        assert leaks({"data.txt": encode((ROOT / path).read_bytes())})
