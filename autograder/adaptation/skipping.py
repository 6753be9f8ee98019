"""Works out which cells of a handout go with the exercises and questions that are skipped."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import Any

from autograder.cells import RUBRIC_ID, SETUP_ID, answer_id, is_check
from autograder.errors import CourseError

ANY_QUESTION = "written"
_HEADING = re.compile(r"\s*(#{1,6}) ")
_PASSAGE = re.compile(r"<!--\s*needs:?\s+(\S+?)\s*-->(.*?)<!--\s*end\s*-->", re.S)
_NUMBERED = (re.compile(r"^(## )\d+(?=\. )", re.M), re.compile(r"^(#+ Exercise )\d+\b", re.M))
_BINDERS = (ast.Name, ast.alias, ast.FunctionDef, ast.ClassDef)
_MAGIC = re.compile(r"^(\s*)(?:%+time(?:it)? +|[%!].*)", re.M)


@dataclass(eq=False)
class _Cell:
    raw: dict[str, Any]

    def __post_init__(self) -> None:
        marks = self.raw["metadata"].get("nbgrader", {})
        self.id: str = marks.get("grade_id", "")
        self.text = "".join(self.raw["source"])
        self.is_exercise = bool(marks.get("solution") and not marks.get("grade"))
        self.is_question = bool(marks.get("solution") and marks.get("grade"))
        self.is_text = self.raw["cell_type"] == "markdown" and not marks.get("solution")
        self.is_code = self.raw["cell_type"] == "code" and not self.is_question
        heading = _HEADING.match(self.text) if self.is_text else None
        self.level = len(heading[1]) if heading else 0

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        try:
            return ast.parse(_MAGIC.sub(r"\1", self.text)).body if self.is_code else []
        except SyntaxError:
            return []

    @cached_property
    def defines(self) -> set[str]:
        return {name for statement in self._statements for name in _bound(statement)}

    @cached_property
    def imports(self) -> set[str]:
        imports = (s for s in self._statements if isinstance(s, ast.Import | ast.ImportFrom))
        return {name for statement in imports for name in _bound(statement)}

    @cached_property
    def uses(self) -> set[str]:
        """The names that it takes from earlier cells."""
        used, own = set[str](), set[str]()
        for statement in self._statements:
            # An assignment reads before it sets. Any other statement is taken to set first.
            read = statement.value if isinstance(statement, ast.Assign) else statement
            nodes = list(ast.walk(read))
            inner = {node.arg for node in nodes if isinstance(node, ast.arg)}
            inner |= {name for node in nodes if isinstance(node, _BINDERS) for name in _bound(node)}
            used |= {node.id for node in nodes if isinstance(node, ast.Name)} - inner - own
            own.update(_bound(statement))
        return used


def _bound(node: ast.AST) -> Iterator[str]:
    """The global names that a top-level statement sets."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other):
            yield other or name.partition(".")[0]
        case ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound(child)


def without(cells: list[dict[str, Any]], skip: Collection[str]) -> list[dict[str, Any]]:
    """The cells that stay. Their text is changed in place."""
    every = [_Cell(cell) for cell in cells]
    answers = [cell for cell in every if cell.is_exercise or cell.is_question]
    if unknown := sorted(set(skip) - {cell.id for cell in answers}):
        raise CourseError(
            f"`skip` names {', '.join(unknown)}, but there is no such exercise or written "
            f"question. There are: {', '.join(cell.id for cell in answers)}."
        )
    gone = _gone(every, skip) if skip else set()
    kept = [cell for cell in every if cell not in gone]
    if skip and not any(cell.is_exercise for cell in kept):
        raise CourseError("`skip` names every exercise. At least one has to stay.")
    _rewrite(every, kept)
    return [cell.raw for cell in kept]


def _gone(every: list[_Cell], skip: Collection[str]) -> set[_Cell]:
    ids = {name for answer in skip for name in (answer, f"{answer}-text")}
    gone, needs = {cell for cell in every if cell.id in ids}, _needs(every)
    for cell in every:
        if needs[cell] & gone or (is_check(cell.id) and answer_id(cell.id) in ids):
            gone.add(cell)
            ids.add(cell.id)
    cannot_run = {cell for cell in gone if cell.is_code}
    for section in _sections(every):
        # A section is about its exercises or, if it has none, about its experiments or questions.
        subjects = (
            [cell for cell in section if cell.is_exercise]
            or [cell for cell in section if cell.is_code]
            or [cell for cell in section if cell.is_question]
        )
        if subjects and gone.issuperset(subjects):
            gone.update(cell for cell in section if cell.id not in (SETUP_ID, RUBRIC_ID))
    for above, cell in pairwise(every):
        if cell.is_question and cell in gone and above.is_text and above.id != RUBRIC_ID:
            gone.add(above)
    for cell in reversed(every):  # Data that a skipped section loads may be used later.
        if cell not in gone:
            gone -= needs[cell] - cannot_run
    return gone


def _needs(every: list[_Cell]) -> dict[_Cell, set[_Cell]]:
    """For each cell, those that last defined the names that it uses."""
    needs: dict[_Cell, set[_Cell]] = {}
    origins: dict[str, _Cell] = {}
    given: set[str] = set()
    for cell in every:
        needs[cell] = {origins[name] for name in cell.uses if name in origins}
        # Answer cells repeat the imports that came before them.
        origins |= dict.fromkeys(cell.defines - (cell.imports & given), cell)
        given |= set() if cell.is_exercise else cell.imports
    return needs


def _sections(every: list[_Cell]) -> Iterator[list[_Cell]]:
    """Each cell that starts with a heading, with all up to the next heading of that rank."""
    for start, first in enumerate(every):
        if first.level:
            ends = (n for n in range(start + 1, len(every)) if 0 < every[n].level <= first.level)
            yield every[start : next(ends, None)]


def _renumbered(pattern: re.Pattern[str], texts: Iterable[str]) -> list[str]:
    numbers = count(1)
    return [pattern.sub(lambda found: f"{found[1]}{next(numbers)}", text) for text in texts]


def _rewrite(every: list[_Cell], kept: list[_Cell]) -> None:
    """Take out the passages that need what is gone, and close the gaps in the headings' numbers."""
    stays = {cell.id: cell in kept for cell in every if cell.is_exercise or cell.is_question}
    stays.setdefault(ANY_QUESTION, any(cell.is_question for cell in kept))

    def passage(found: re.Match[str]) -> str:
        if found[1] not in stays:
            raise CourseError(f"The handout has a passage that needs {found[1]}, which it lacks.")
        return found[2] if stays[found[1]] else ""

    texts = {cell: _PASSAGE.sub(passage, cell.text) for cell in kept if cell.is_text}
    for pattern in _NUMBERED if len(kept) < len(every) else ():
        texts = dict(zip(texts, _renumbered(pattern, texts.values()), strict=True))
    for cell, text in texts.items():
        if text != cell.text:
            cell.raw["source"] = text.splitlines(keepends=True)
