"""Run `pytest` in this folder to check the notebook as it was last saved."""

from __future__ import annotations

import importlib
import json
import linecache
import os
import re
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

# Not every pytest configuration puts this folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parent))
selfcheck = importlib.import_module("selfcheck")

TIMER = re.compile(r"^(\s*)%time\s+")
IPYTHON_ONLY = re.compile(r"^(\s*)(?:(?:\w+\s*=\s*)?[%!?].*|[\w.]+\?{1,2}\s*)$")
NOT_PYTHON = re.compile(r"\s*%%(?!(?:time|capture|prun)\b)")


def compile_cell(source: str, name: str) -> CodeType:
    """Compile a cell without the lines that only IPython understands, such as magics."""
    lines = source.split("\n")
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in lines], name)
    while True:
        try:
            return compile("\n".join(lines), name, "exec", dont_inherit=True)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            plain = IPYTHON_ONLY.sub(r"\1pass", TIMER.sub(r"\1", lines[index]))
            if plain == lines[index]:
                raise
            lines[index] = plain


class Notebook:
    """The result of running the setup cell and the student's own cells, in order."""

    def __init__(self, path: Path) -> None:
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        self.errors: dict[str | None, str] = {}
        cells = json.loads(path.read_text(encoding="utf-8-sig"))["cells"]
        for number, cell in enumerate(cells, 1):
            marks = cell.get("metadata", {}).get("nbgrader", {})
            source, cell_id = "".join(cell["source"]), marks.get("grade_id")
            wanted = cell_id == "setup" or not marks.get("locked")
            if cell["cell_type"] == "code" and wanted and not NOT_PYTHON.match(source):
                self._run(source, f"<cell {number}>", cell_id)

    def _run(self, source: str, name: str, cell_id: str | None) -> None:
        limit = selfcheck.line_limit(self.namespace, selfcheck.EXPERIMENT_LINES)
        try:
            with selfcheck.silence(), limit:
                exec(compile_cell(source, name), self.namespace)
        except (Exception, SystemExit, selfcheck.Endless) as error:
            self.errors[cell_id] = selfcheck.explain(error, self.namespace)


@pytest.fixture(scope="module")
def notebook() -> Notebook:
    os.environ["MPLBACKEND"] = "Agg"  # A plot must not open a window and wait.
    path = selfcheck.folder() / selfcheck.read_rules()["notebook"]
    try:
        return Notebook(path)
    except FileNotFoundError:
        problem = f"{path.name} is not in this folder. Keep the notebook under that name."
    except (ValueError, KeyError, TypeError):
        problem = f"{path.name} is not a readable notebook. Open it and save it again."
    pytest.exit(problem, returncode=1)


@pytest.mark.parametrize("exercise", selfcheck.exercises())
def test_exercise(exercise: str, notebook: Notebook, capsys: pytest.CaptureFixture[str]) -> None:
    report = selfcheck.report(exercise, notebook.namespace)
    text = report.details + report.verdict
    if not report.passed:
        text = f"{report.verdict}\n{report.details}"  # pytest's summary quotes the first line.
        if exercise in notebook.errors:
            text = f"The cell stopped with an error. {notebook.errors[exercise]}\n{text}"
        pytest.fail(text, pytrace=False)
    with capsys.disabled():
        print(f"\n{text}")
