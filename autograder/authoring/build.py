"""Generates what follows from the solutions, suite and settings, proves it, and releases it.

Everything is made in memory first, so a build that fails changes nothing.
"""

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import nbformat

from autograder.authoring.last_build import LastBuild
from autograder.cells import RUBRIC_ID, check_id
from autograder.errors import CourseError
from autograder.files import Files, digest, read_tree, write_atomically
from autograder.gradebook.lock import course_lock
from autograder.layout import CASES_FILE, RUNNER_FILES, Assignment, runner_files
lazy from autograder.authoring.build_ordinary import build_ordinary, reference_problems
lazy from autograder.authoring.generate import generate
lazy from autograder.authoring.rubric_table import rubric_markdown
lazy from autograder.authoring.rubric_wording import Reworded, paragraph_digests, updated_rubric
lazy from autograder.gradebook.register_cells import register
lazy from autograder.replies import Outline
lazy from autograder.workers.pool import Pool
lazy from autograder.workers.snapshot import Snapshot

_RULES_FILE, _RULES_FORMAT = "rules.json", 1
_KEPT_EDITS = "release-edits"
_PARAGRAPHS = "generated_paragraphs"


@dataclass
class Built:
    stale: list[str]
    """The files that were out of date, as paths in the course."""
    new_cases_for: list[str]
    """The tests for which cases were drawn."""
    warnings: list[str] = field(default_factory=list)


def build(assignment: Assignment, check_only: bool = False) -> Built:
    """`check_only` changes nothing, and takes nothing on trust from the last build."""
    with course_lock(assignment.course):
        last = LastBuild(assignment)
        if not check_only and last.is_current:
            return Built([], [])
        if assignment.is_ordinary:
            stale = build_ordinary(assignment, check_only)
            built = Built(stale, [], [] if check_only else reference_problems(assignment))
            written = [*stale, *read_tree(assignment.release, assignment.course.root)]
            if not (check_only or built.warnings):
                last.save(written)
            return built
        return _build_with_suite(assignment, last, check_only)


def _build_with_suite(assignment: Assignment, last: LastBuild, check_only: bool) -> Built:
    course, root = assignment.course, assignment.course.root
    source, release = course.shown(assignment.source), course.shown(assignment.release)
    present = _under(source, read_tree(assignment.source))
    made, outline = _generate(assignment)
    released = _under(release, read_tree(assignment.release))
    stale = [path for path in made if not _holds(root / path, made[path])]
    surplus = [path for path in released if path not in made]
    copies = (f"{source}/{file}" for file in RUNNER_FILES)  # Left by an older kit.
    surplus += [path for path in copies if path in present]
    built = Built(stale + surplus, outline.new_cases.drawn_for if outline.new_cases else [])
    if check_only:
        return built
    if present != _under(source, read_tree(assignment.source)):
        raise CourseError(f"A file in {source} was saved during the build. Build again.")
    handout = f"{release}/{assignment.notebook_name}"
    if not (last.made(handout, made[handout]) and last.gradebook_is_intact):
        register(assignment, made[handout], outline.points)
    for path in (path for path in built.stale if path in released and last.was_changed(path)):
        kept = f"{_KEPT_EDITS}/{assignment.name}/{digest(released[path])[:8]}-{Path(path).name}"
        write_atomically(root / kept, released[path])
        built.warnings.append(
            f"{path} was edited, but it is generated from {source}. Your version is in {kept}."
        )
    for path in stale:
        write_atomically(root / path, made[path])
    for path in surplus:
        (root / path).unlink()
    last.save(built.stale)
    return built


def _holds(path: Path, content: bytes) -> bool:
    """Git may have changed the line ends."""
    return path.is_file() and path.read_bytes().splitlines() == content.splitlines()


def _generate(assignment: Assignment) -> tuple[Files, Outline]:
    name, notebook_name = assignment.name, assignment.notebook_name
    source, old_release = assignment.support_files() | runner_files(), read_tree(assignment.release)
    with contextlib.ExitStack() as pools:

        def start(release: Files) -> Pool:
            snapshot = Snapshot.of(assignment)
            snapshot.files |= _under(f"source/{name}", source) | _under(f"release/{name}", release)
            return pools.enter_context(Pool(snapshot, 1))

        # Most edits leave the release's code as it is, so the suite loads while nbgrader does.
        pool = start(old_release) if notebook_name in old_release else None
        notebook = read_source(assignment)
        _insert_solutions(notebook, assignment)
        source[notebook_name] = _as_bytes(notebook)
        first_source, release = dict(source), generate(assignment, source)[0]
        if not pool or _graded_part(old_release) != _graded_part(release):
            pool = start(release)
        outline = pool.outline
        rules: dict[str, object] = {"format": _RULES_FORMAT, "notebook": notebook_name}
        rules |= {"accepted": list(outline.accepted), "waived": {}}
        rules["waived"] = pool.verify(source[notebook_name], rules)

    _insert_rubric(notebook, outline, assignment, old_release.get(notebook_name, b""))
    source[notebook_name] = _as_bytes(notebook)
    source[_RULES_FILE] = json.dumps(rules, indent=2).encode() + b"\n"
    if source != first_source:
        release = generate(assignment, source)[0]
    shown = assignment.course.shown
    made = _under(
        shown(assignment.source), {f: data for f, data in source.items() if f not in RUNNER_FILES}
    )
    made |= _under(shown(assignment.release), release)
    if outline.new_cases:
        made[f"tests/hidden/{name}/{CASES_FILE}"] = outline.new_cases.content
    return made, outline


def _graded_part(release: Files) -> object:
    """The files, less a notebook's prose and the metadata that is not nbgrader's."""

    def cells(content: bytes) -> object:
        return [
            (cell["source"] if cell["cell_type"] == "code" else "", _marks(cell) | {"checksum": ""})
            for cell in _cells(content)
        ]

    return {n: cells(data) if n.endswith(".ipynb") else data for n, data in release.items()}


def _cells(notebook: bytes) -> list[Any]:
    """None, if it is damaged."""
    try:
        return list(nbformat.reads(notebook.decode(), as_version=4).cells)
    except ValueError, AttributeError, nbformat.ValidationError:
        return []


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _as_bytes(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def read_source(assignment: Assignment) -> Any:
    path = assignment.source / assignment.notebook_name
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError) as error:
        raise CourseError(f"{assignment.course.shown(path)} cannot be read: {error}") from None


def _marks(cell: Any) -> Any:
    return cell.metadata.get("nbgrader", {})


def _insert_solutions(notebook: Any, assignment: Assignment) -> None:
    for cell in notebook.cells:
        if _marks(cell).get("solution") and not _marks(cell).get("grade"):
            exercise = _marks(cell)["grade_id"]
            solution = assignment.solution_text(exercise).rstrip("\n")
            generated = cell.metadata.get("generated_from_solution")
            if cell.source.strip() and cell.source != solution and generated != digest(cell.source):
                raise CourseError(
                    f"The answer cell {exercise!r} was edited in the notebook, but it is generated "
                    f"from solutions/{assignment.name}/{exercise}.py. Move your edit there, and "
                    "empty the cell."
                )
            cell.source, cell.metadata["generated_from_solution"] = solution, digest(solution)


def _insert_rubric(notebook: Any, outline: Outline, assignment: Assignment, handout: bytes) -> None:
    cells = {_marks(cell).get("grade_id"): cell for cell in notebook.cells}
    for exercise, worth in outline.points.items():
        _marks(cells[check_id(exercise)])["points"] = worth
    if not (cell := cells.get(RUBRIC_ID)):
        return
    generated, last = rubric_markdown(outline), cell.metadata.get(_PARAGRAPHS)
    if last is None:  # An older kit kept no digests, and released nothing but its own text.
        released = (each for each in _cells(handout) if _marks(each).get("grade_id") == RUBRIC_ID)
        last = " ".join(paragraph_digests(next(released, cell).source))
    try:
        cell.source = updated_rubric(cell.source, last.split(), generated)
    except Reworded as new_text:
        raise CourseError(
            f"{assignment.course.shown(assignment.source / assignment.notebook_name)}, cell "
            f"{RUBRIC_ID!r}: the rubric has changed where you reworded it. Paste in the text below, "
            f"build, and then reword it again. Or empty the cell.\n\n{new_text}"
        ) from None
    cell.metadata[_PARAGRAPHS] = " ".join(paragraph_digests(generated))
