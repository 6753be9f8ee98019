"""The released notebook, against which a submission is read."""

import ast
import contextlib
import io
import json
import re
from functools import cached_property
from typing import Any

from autograder.adaptation.notebook import Adapted
from autograder.cells import SETUP_ID, check_id
from autograder.errors import CourseError
from autograder.intake.notebook import Cell, read_notebook, squeeze
from autograder.intake.size_limits import Room
from autograder.intake.stubs import Stubs
from autograder.intake.syntax import parsed
from autograder.intake.variables import assigns, graded_variables
from autograder.intake.written.prose import LABEL, remarks
from autograder.layout import Assignment
from autograder.sandbox.inside.dependencies import effects

CELL_READER, HANDOUT_FACTS = "selfcheck_cells.py", "handout.json"
"""Released for the self-checks, and of no use in grading."""


def line_key(line: str) -> str:
    """A line as compared by content, whether or not it was made a comment."""
    return squeeze(line).lstrip("#")


class Handout:
    def __init__(self, assignment: Assignment) -> None:
        if assignment.is_ordinary:
            raise CourseError(f"That needs a hidden suite, and {assignment.name} has none.")
        name, content = assignment.notebook_name, assignment.handout_bytes()
        self.name = name
        self.support_names = {path.rpartition("/")[2] for path in assignment.support_files()}
        self.support_names |= {CELL_READER, HANDOUT_FACTS}
        self.document: dict[str, Any] = json.loads(content)
        self.adapted = Adapted.of(self.document)
        self.cells = read_notebook(name, io.BytesIO(content), Room())
        self.stubs: dict[str, Cell] = {}
        self.written: dict[str, Cell] = {}
        self.given: list[Cell] = []
        self.points: dict[str, float] = {}
        for cell, raw in zip(self.cells, self.document["cells"], strict=True):
            marks = raw["metadata"].get("nbgrader", {})
            if marks.get("grade"):
                self.points[cell.grade_id] = float(marks["points"])
            if marks.get("solution"):
                (self.written if marks.get("grade") else self.stubs)[cell.grade_id] = cell
            else:
                self.given.append(cell)
        if lone := {check_id(name) for name in self.stubs} ^ (self.points.keys() - self.written):
            raise CourseError(
                f"In {name}, each answer cell needs one test cell with its id plus {check_id('')!r}"
                f", and there may be no other test cells. Look at: {', '.join(sorted(lone))}."
            )
        self.setup = next((cell.source for cell in self.given if cell.grade_id == SETUP_ID), "")
        self.variables = {name: graded_variables(assignment, name) for name in self.stubs}
        self.names = {n: _defined_names(stub) + self.variables[n] for n, stub in self.stubs.items()}
        self.graded_names = [name for names in self.names.values() for name in names]
        self._by_id = {key: cell for cell in self.cells for key in (cell.grade_id, cell.cell_id)}
        self._by_id.pop("", None)
        self._by_text = {cell.squeezed: cell for cell in self.given}
        self._stub_texts = {stub.squeezed for stub in self.stubs.values()}
        self.stub_code = Stubs(stub.source for stub in self.stubs.values())
        self._place_questions()

    def _place_questions(self) -> None:
        self.questions: dict[str, Cell] = {}
        """The cell above each written answer."""
        self.after: dict[str, str | None] = {}
        """The id of the cell below each written answer."""
        self.answer_at: dict[str, str] = {}
        """Each written answer's id, by its own and by its question's."""
        self.answer_after: dict[str, str] = {}
        """The same, by the id of the cell above the question."""
        self.numbered: dict[int, str] = {}
        """The same, by the number that the question states, or else by its position."""
        ids = [cell.grade_id for cell in self.cells]
        for position, key in enumerate(self.written, start=1):
            at, number = ids.index(key), position
            self.answer_at[key], self.after[key] = key, next(iter(ids[at + 1 :]), None)
            if at > 0:
                self.questions[key] = self.cells[at - 1]
                self.answer_at.setdefault(ids[at - 1], key)
                stated = filter(None, LABEL.findall(self.questions[key].source))
                number = int(next(stated, position))
            if at > 1:
                self.answer_after[ids[at - 2]] = key
            self.numbered[number] = key

    def origin(self, cell: Cell) -> Cell | None:
        """The handout's cell that this one began as, if its ids or its content tell."""
        by_id = self._by_id.get(cell.grade_id) or self._by_id.get(cell.cell_id)
        return by_id or self._by_text.get(cell.squeezed)

    def is_given(self, cell: Cell) -> bool:
        return cell.squeezed in self._by_text

    def is_untouched_stub(self, cell: Cell) -> bool:
        return cell.squeezed in self._stub_texts or self.stub_code.is_untouched(cell.source)

    @cached_property
    def known_lines(self) -> set[str]:
        """The `line_key` of each line, and of each comment and string."""
        texts = [cell.source for cell in self.cells]
        code = (cell.source for cell in self.cells if cell.kind == "code")
        texts += [remark.text for source in code for remark in remarks(source)]
        return {line_key(line) for text in texts for line in text.split("\n")}

    def exercises_in(self, source: str) -> list[str]:
        """The exercises whose class or function this text defines."""
        if not any(name in source for name in self.graded_names):
            return []
        defined = set(re.findall(r"(?:^|\\n|['\"])[ \t]*(?:class|def) +(\w+)", source, re.M))
        return [
            exercise
            for exercise, names in self.names.items()
            if defined.intersection(names) or assigns(source, self.variables[exercise])
        ]

    @cached_property
    def given_names(self) -> set[str]:
        """What the demonstrations set or import."""
        trees = (parsed(cell.source) for cell in self.given if cell.kind == "code")
        statements = (node for tree in trees if tree for node in tree.body)
        return {name for node in statements for name in effects(node).writes}

    @cached_property
    def given_statements(self) -> set[str]:
        """The demonstrations' top-level statements, to be recognised in an exported script."""
        found = set()
        for cell in self.given:
            if cell.kind == "code":
                with contextlib.suppress(SyntaxError):
                    body = ast.parse(cell.source).body
                    found |= {ast.dump(node) for node in body if not _is_definition(node)}
        return found


def _is_definition(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def _defined_names(stub: Cell) -> list[str]:
    body = ast.parse(stub.source).body
    return [node.name for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
