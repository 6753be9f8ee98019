"""Generates what follows from the solutions, suite and settings, proves it, and releases it.

Everything is made in memory first, so a build that fails changes nothing.
"""

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.last_build import LastBuild
from autograder.errors import CourseError, Problems
from autograder.files import Files, digest, read_tree, write_atomically
from autograder.generated import is_generated
from autograder.gradebook.lock import course_lock
from autograder.layout import CASES_FILE, RUNNER_FILES, Assignment, runner_files
lazy from autograder.adaptation.notebook import Adapted
lazy from autograder.authoring.build_ordinary import build_ordinary, reference_problems
lazy from autograder.authoring.generate import generate
lazy from autograder.authoring.source_notebook import (
    as_bytes,
    cells_of,
    insert_rubric,
    insert_solutions,
    marks_of,
    read_source,
)
lazy from autograder.gradebook.register_cells import register
lazy from autograder.replies import Outline
lazy from autograder.workers.pool import Pool
lazy from autograder.workers.snapshot import Snapshot

_RULES_FILE, _RULES_FORMAT = "rules.json", 1
_KEPT_EDITS = "release-edits"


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
    surplus += [path for path in present if path not in made and is_generated(present[path])]
    handout = f"{release}/{assignment.notebook_name}"
    drawn_for = outline.new_cases.drawn_for if outline.new_cases else []
    built = Built(stale + surplus, drawn_for, Adapted.of(json.loads(made[handout])).warnings())
    if check_only:
        return built
    if present != _under(source, read_tree(assignment.source)):
        raise CourseError(f"A file in {source} was saved during the build. Build again.")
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

        def start(source: Files, release: Files) -> Pool:
            snapshot = Snapshot.of(assignment)
            snapshot.files |= _under(f"source/{name}", source) | _under(f"release/{name}", release)
            return pools.enter_context(Pool(snapshot, 1))

        # Most edits leave the release's code as it is, so the suite loads while nbgrader does.
        pool = (
            start(assignment.wording.files(source), old_release)
            if notebook_name in old_release
            else None
        )
        notebook = read_source(assignment)
        problems = insert_solutions(notebook, assignment)
        source[notebook_name] = as_bytes(notebook)
        first_source, adapted = dict(source), assignment.adapted(source)
        release = generate(assignment, adapted)[0]
        if not pool or _graded_part(old_release) != _graded_part(release):
            pool = start(adapted, release)
        try:
            outline = pool.outline
            rules: dict[str, object] = {"format": _RULES_FORMAT, "notebook": notebook_name}
            rules |= {"accepted": list(outline.accepted), "waived": {}}
            if dropped := Adapted.of(json.loads(adapted[notebook_name])).dropped:
                rules["skip"] = dropped
            rules["waived"], public = pool.verify(adapted[notebook_name], rules)
            insert_rubric(notebook, outline, assignment, old_release.get(notebook_name, b""))
        except Problems as error:
            raise Problems(name, problems + _as_known(error.problems, assignment)) from None
        except CourseError as error:
            raise Problems(name, [*problems, str(error)]) if problems else error from None

    source = {file: data for file, data in source.items() if not is_generated(data)}
    problems += [
        f"{assignment.course.shown(assignment.source / file)}:1: This file is generated from the "
        "public tests, but holds your own text. Move that into a test or checks.py, and delete it."
        for file in public
        if file in source
    ]
    if problems:
        raise Problems(name, problems)
    source |= public | {notebook_name: as_bytes(notebook)}
    source[_RULES_FILE] = json.dumps(rules, indent=2).encode() + b"\n"
    if source != first_source:
        release = generate(assignment, assignment.adapted(source))[0]
    shown = assignment.course.shown
    made = _under(
        shown(assignment.source), {f: data for f, data in source.items() if f not in RUNNER_FILES}
    )
    made |= _under(shown(assignment.release), release) | assignment.renames_file()
    if outline.new_cases:
        made[f"tests/hidden/{name}/{CASES_FILE}"] = outline.new_cases.content
    return made, outline


def _as_known(problems: list[str], assignment: Assignment) -> list[str]:
    """A worker's copy has the usual name for the course's source folder."""
    source = assignment.course.shown(assignment.source)
    return [problem.replace(f"source/{assignment.name}/", f"{source}/") for problem in problems]


def _graded_part(release: Files) -> object:
    """The files, less a notebook's prose and the metadata that an editor adds."""

    def cells(content: bytes) -> object:
        return Adapted.of(json.loads(content)), [
            (
                cell["source"] if cell["cell_type"] == "code" else "",
                marks_of(cell) | {"checksum": ""},
            )
            for cell in cells_of(content)
        ]

    return {n: cells(data) if n.endswith(".ipynb") else data for n, data in release.items()}


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}
