"""The instructor's notebook as the settings have it, and the record of that in the handout."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from autograder.adaptation.labels import Wording
from autograder.adaptation.skipping import without
from autograder.errors import CourseError, require_format
from autograder.files import digest
from autograder.settings import FILE_NAME, AssignmentSettings

FORMAT = 1
_KEY = "autograder_adapted"


class Adapted(msgspec.Struct, omit_defaults=True):
    """What a handout was built with. It is kept in the notebook's metadata, unless it is empty."""

    skip: list[str] = []
    labels: tuple[int, int] | None = None
    dropped: list[str] = []
    """The exercises and questions that are gone: those in `skip`, and those that need them."""
    traces: list[str] = []
    """The ids of the text cells that are gone, and digests of the given cells that are."""

    @classmethod
    def of(cls, notebook: Any) -> Adapted:
        record = notebook.get("metadata", {}).get(_KEY, {})
        require_format(record.get("format", FORMAT), FORMAT, "The handout")
        return msgspec.convert(record, cls)

    def has_dropped(self, ids: Iterable[str], source: str) -> bool:
        """Of a cell in work that began before `skip` was set. Code goes only if it is as given."""
        return bool(self.traces) and not {*ids, _trace(source)}.isdisjoint(self.traces)

    def warnings(self) -> list[str]:
        return [
            f"{name} is left out too, as it needs what you skip. Add it to `skip` to end this note."
            for name in self.dropped
            if name not in self.skip
        ]

    def require_current(self, name: str, settings: AssignmentSettings) -> None:
        if (self.skip, self.labels) != (sorted(set(settings.skip or ())), settings.labels or None):
            raise CourseError(
                f"`skip` or `labels` in {FILE_NAME} has changed since the handout of {name} was "
                f"built. Run `autograder build {name}`."
            )


def adapt_notebook(
    name: str, content: bytes, settings: AssignmentSettings, wording: Wording
) -> bytes:
    notebook = json.loads(content)
    every, found = notebook["cells"], set[tuple[str, str]]()
    for cell in every if wording.replacements else ():
        marks = cell["metadata"].get("nbgrader", {})
        is_exercise = marks.get("solution") and not marks.get("grade")
        path = f"{marks['grade_id']}.py" if is_exercise else name
        text = wording.text(path, "".join(cell["source"]), found=found)
        cell["source"] = text.splitlines(keepends=True)
    wording.require_all(found, ".ipynb")
    skip = sorted(set(settings.skip or ()))
    notebook["cells"] = without(every, skip)
    dropped = [key for key in _answers(every) if key not in _answers(notebook["cells"])]
    gone = (cell for cell in every if cell not in notebook["cells"])
    traces = sorted({trace for cell in gone for trace in _traces(cell) if trace})
    if record := msgspec.to_builtins(Adapted(skip, settings.labels or None, dropped, traces)):
        notebook["metadata"][_KEY] = record | {"format": FORMAT}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False).encode() + b"\n"


def _traces(cell: dict[str, Any]) -> Iterator[str]:
    marks = cell["metadata"].get("nbgrader", {})
    if cell["cell_type"] == "markdown":
        yield from (marks.get("grade_id", ""), cell.get("id", ""))
    if not marks.get("solution"):
        yield _trace("".join(cell["source"]))


def _trace(source: str) -> str:
    return digest("".join(source.split()))[:12]


def _answers(cells: list[dict[str, Any]]) -> list[str]:
    marks = (cell["metadata"].get("nbgrader", {}) for cell in cells)
    return [each["grade_id"] for each in marks if each.get("solution")]
