"""Finds each of an assignment's notebooks in a submission, with the files beside them."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.files import Files
from autograder.intake.choose_file import helpers_beside, kinds_of_files, other_kinds, sent_files
from autograder.intake.contents import Contents
from autograder.intake.notebook import Cell, read_notebook
from autograder.intake.ordinary.restore import Restored, restore
from autograder.intake.ordinary.template import Kind, Template
from autograder.intake.size_limits import Room, Unreadable, check_characters
from autograder.intake.upload import Upload


@dataclass
class Submission:
    notebooks: dict[str, Restored]
    """By the handout's name. One that was not handed in has no entry."""
    files: Files
    notes: list[str]


def read_submission(
    upload: Upload, templates: list[Template], given: set[str]
) -> Submission | None:
    """None if nothing was handed in. `given` are the files of which the instructor's version
    counts. Raises `Unreadable`."""
    with sent_files(upload) as (files, notes):
        return _read(files, notes, templates, given) if files or notes else None


def _read(
    files: Contents, notes: list[str], templates: list[Template], given: set[str]
) -> Submission:
    found, problems = _notebooks(files)
    owners = {file: _template_of(file, cells, templates) for file, cells in found.items()}
    chosen: dict[str, str] = {}
    notebooks: dict[str, Restored] = {}
    for template in templates:
        versions = {f: restore(found[f], template) for f in found if owners[f] is template}
        if versions:
            file = chosen[template.name] = _choose(versions, template.name)
            notebooks[template.name] = versions.pop(file)
            notes += [f"Graded {file} as {template.name}."] * (file != template.name)
            notes += [f"Passed over {other}." for other in versions if _has_work(versions[other])]
            where = f"{template.name}: " * (len(templates) > 1)
            notes += [where + note for note in notebooks[template.name].notes]
    absent = [template.name for template in templates if template.name not in notebooks]
    strays = [f"{file} holds none of this assignment." for file in found if not owners[file]]
    if not notebooks:
        nothing = f"There is no notebook among: {', '.join(list(files)[:10])}."
        causes = problems + strays or other_kinds(files) or [nothing] * bool(files)
        raise Unreadable(" ".join(causes + notes))
    # The work may be in the file that cannot be read, or that was not recognised.
    if absent and (problems or strays):
        raise Unreadable(" ".join([f"Found no {', '.join(absent)}.", *problems, *strays]))
    if problems and not all(map(_has_work, notebooks.values())):
        raise Unreadable(" ".join(problems))
    notes += [f"{name} was not handed in, so its cells get 0." for name in absent]
    first = next(iter(chosen.values()))
    replaced = [str(PurePosixPath(first).parent / name) for name in given]
    helpers = helpers_beside(files.without(replaced), first, notes)
    return Submission(notebooks, helpers, notes + problems)


def _notebooks(files: Contents) -> tuple[dict[str, list[Cell]], list[str]]:
    found, problems, room, characters = {}, [], Room(), 0
    for name in sorted(kinds_of_files(files, "notebook"), key=lambda name: (name.count("/"), name)):
        try:
            with files.open(name) as stream:
                found[name] = read_notebook(name, stream, room)
        except Unreadable as problem:
            problems.append(str(problem))
            continue
        characters += sum(len(cell.source) for cell in found[name])
        check_characters(characters)
    return found, problems


def _template_of(file: str, cells: list[Cell], templates: list[Template]) -> Template | None:
    """The notebook with which it has most in common, and failing that the one of its name."""
    ids, texts = {cell.grade_id for cell in cells} - {""}, {cell.squeezed for cell in cells} - {""}

    def likeness(template: Template) -> tuple[float, bool]:
        shared = [
            slot.released.grade_id in ids or slot.released.squeezed in texts
            for slot in template.slots
        ]
        share = sum(shared) / max(len(shared), 1)
        is_named = PurePosixPath(file).name.lower() == template.name.lower()
        return share + is_named / 2, is_named or share >= 1 / 2

    best = max(templates, key=likeness)
    return best if likeness(best)[1] else None


def _has_work(notebook: Restored) -> bool:
    return any(entry.is_work for entry in notebook.entries)


def _answered(notebook: Restored) -> set[str]:
    return {
        e.slot.name for e in notebook.entries if e.slot and e.kind is not Kind.PLAIN and e.is_work
    }


def _choose(versions: dict[str, Restored], name: str) -> str:
    """The file of the right name, unless it has no answers and another has."""
    group = [file for file in versions if _answered(versions[file])] or list(versions)
    named = [file for file in group if PurePosixPath(file).name.lower() == name.lower()]
    group = [name] if name in named else named or group
    group = [
        file
        for file in group
        if not any(_answered(versions[file]) < _answered(versions[other]) for other in group)
    ]
    if len({tuple(e.cell.squeezed for e in versions[file].entries) for file in group}) > 1:
        raise Unreadable(f"Several different files could be {name}: {', '.join(group)}. Keep one.")
    return group[0]
