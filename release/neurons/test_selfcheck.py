"""Run `pytest` in the notebook's folder to check the notebook as it was last saved."""

from __future__ import annotations

import contextlib
import importlib
import linecache
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

HERE = Path(__file__).resolve().parent
# Not every pytest configuration puts this folder on the path.
sys.path.insert(0, str(HERE))
selfcheck = importlib.import_module("selfcheck")
selfcheck_cells = importlib.import_module("selfcheck_cells")

NAME = selfcheck.read_rules()["notebook"]
HOME = HERE.parent if (HERE.parent / NAME).is_file() and not (HERE / NAME).is_file() else HERE
sys.path.insert(1, str(HOME))


class Notebook:
    """The result of running the setup cell and the student's own cells, as the grader does."""

    def __init__(self, saved: Any) -> None:
        self.saved = saved
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        self.errors: dict[str | None, str] = {}
        handout = selfcheck.read_handout()
        self._run(handout.setup, "<the setup cell>", None)
        for number, source in saved.code.items():
            if handout.is_own(source):
                self._run(source, f"<cell {number}>", saved.grade_ids.get(number))

    def _run(self, source: str, name: str, grade_id: str | None) -> None:
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        limit = selfcheck.line_limit(self.namespace, selfcheck.EXPERIMENT_LINES)
        try:
            code = compile(selfcheck_cells.parse_cell(source), name, "exec", dont_inherit=True)
            with selfcheck.silence(), limit:
                exec(code, self.namespace)
        except (Exception, SystemExit, selfcheck.Endless) as error:
            self.errors[grade_id] = selfcheck.explain(error, self.namespace)


@pytest.fixture(scope="module")
def notebook() -> Iterator[Notebook]:
    os.environ["MPLBACKEND"] = "Agg"  # A plot must not open a window and wait.
    try:
        saved = selfcheck_cells.Saved.read(HOME / NAME)
    except FileNotFoundError:
        pytest.exit(f"{NAME} is not in this folder. Keep the notebook under that name.", 1)
    except ValueError:
        pytest.exit(f"{NAME} is not a readable notebook. Open it and save it again.", 1)
    with contextlib.chdir(HOME):
        yield Notebook(saved)


SKIPPED = selfcheck.read_rules().get("skip", ())


@pytest.mark.parametrize("exercise", [e for e in selfcheck.exercises() if e not in SKIPPED])
def test_exercise(exercise: str, notebook: Notebook, capsys: pytest.CaptureFixture[str]) -> None:
    saved = notebook.saved
    report = selfcheck.report(exercise, notebook.namespace, list(saved.code.values()), saved)
    if not report.passed:
        text = f"{report.verdict}\n{report.details}"  # pytest's summary quotes the first line.
        if exercise in notebook.errors:
            text = f"The cell stopped with an error. {notebook.errors[exercise]}\n{text}"
        pytest.fail(text, pytrace=False)
    with capsys.disabled():
        print(f"\n{report.details}{report.verdict}")
