"""Picks the one plausible file out of a submission, with the helper files beside it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.cells import Role
from autograder.files import Files
from autograder.intake.answers import Answers, from_notebook, from_script
from autograder.intake.contents import Contents
from autograder.intake.handout import Handout
from autograder.intake.notebook import other_kind_of_file, squeeze
from autograder.intake.size_limits import (
    MAX_HELPER_BYTES,
    Room,
    Unreadable,
    check_characters,
)
from autograder.intake.upload import SECRET, TIMESTAMP, Upload, expanded
from autograder.intake.written import documents, presence
from autograder.intake.written.passages import Passage

_MAX_CANDIDATES = 50
_MAX_NOTES = 50
_NOTE_CHARACTERS = 2000


def read_answers(upload: Upload, handout: Handout) -> Answers | None:
    """None if nothing was handed in. Raises `Unreadable`."""
    with sent_files(upload) as (files, notes):
        if not (files or notes):
            return None
        answers = _read(files, notes, handout)
    answers.notes = [note[:_NOTE_CHARACTERS] for note in answers.notes]
    return answers


@contextmanager
def sent_files(upload: Upload) -> Iterator[tuple[Contents, list[str]]]:
    """The student's files, out of their archives, and notes on them. Raises `Unreadable`."""
    if upload.refusal:
        raise Unreadable(upload.refusal)
    notes, sent = list(upload.notes), Contents(upload.files).without([TIMESTAMP, SECRET])
    with expanded(sent, notes) as files:
        if sent and not (files or notes):
            raise Unreadable(
                f"There is no notebook or Python file in: {', '.join(list(sent)[:10])}."
            )
        yield files, notes[:_MAX_NOTES]


def _read(files: Contents, notes: list[str], handout: Handout) -> Answers:
    own = files.without(
        [name for name in files if PurePosixPath(name).name in handout.support_names]
    )
    room = Room()
    candidates, problems = _candidates(own, handout, room)
    chosen = _choose(candidates, handout)
    if chosen is None:
        problems += [f"{answers.file} holds none of this assignment." for answers in candidates]
        nothing = f"There is no notebook or Python file among: {', '.join(list(files)[:10])}."
        raise Unreadable(" ".join(problems + notes) or nothing)
    if problems and not chosen.has_work:
        raise Unreadable(" ".join(problems))  # The work may be in the file that cannot be read.
    if chosen.file != handout.name:
        notes.append(f"Graded {chosen.file} as {handout.name}.")
    rivals = [other.file for other in candidates if other.has_work and _is_rival(other, chosen)]
    if rivals:
        notes.append(f"Passed over {', '.join(rivals)}.")
    others = [other for other in candidates if other is not chosen]
    essays = [other for other in candidates if any(other.written.values())]
    if len(essays) == 1 and not any(chosen.written.values()):
        chosen.written = essays[0].written
        notes.append(f"Took the written answers from {essays[0].file}.")
        chosen.passages += [passage for passage in essays[0].passages if not passage.where]
    chosen.passages += _passages_beside(chosen, others)
    chosen.passages += documents.in_files(own.without([c.file for c in candidates]), handout, room)
    notes += _settle_written(chosen, handout)
    chosen.helpers = helpers_beside(own, chosen.file, notes)
    chosen.notes = notes + problems + chosen.notes
    return chosen


def _passages_beside(chosen: Answers, others: list[Answers]) -> list[Passage]:
    """What the other notebooks and scripts say, and the chosen one does not."""
    seen, found = {(p.question, p.text, *p.pictures) for p in chosen.passages}, []
    for other in others:
        for passage in other.passages:
            if (content := (passage.question, passage.text, *passage.pictures)) not in seen:
                seen.add(content)
                where = f"{passage.where} of {other.file}" if passage.where else other.file
                found.append(replace(passage, where=where, spare=True))
    return found


def _settle_written(answers: Answers, handout: Handout) -> list[str]:
    """Brings the passages to bear on `answers.written`. Returns notes."""
    in_place, answers.written = answers.written, {}
    passages = answers.passages = presence.placed(in_place, answers.passages, handout)
    notes, doubtful = [], []
    for key in handout.written:
        match presence.state(key, in_place, passages):
            case presence.Presence.BLANK:
                answers.written[key] = ""
            case presence.Presence.DOUBTFUL:
                doubtful.append(key)
            case presence.Presence.FOUND:
                answers.written[key] = presence.identity(key, passages)
                if places := presence.places(p for p in passages if p.question == key):
                    notes.append(f"The marker of {key} also sees {places}.")
    if doubtful:
        places = presence.places(passage for passage in passages if not passage.certain)
        hint = f" The marker is pointed to {places}." if places else ""
        notes.append(f"Found no written answer for: {', '.join(doubtful)}.{hint}")
    return notes


def _candidates(files: Contents, handout: Handout, room: Room) -> tuple[list[Answers], list[str]]:
    candidates: list[Answers] = []
    problems = []
    kinds = kinds_of_files(files, "notebook", "script")
    for name in sorted(kinds, key=lambda name: (name.count("/"), name != handout.name, name)):
        read = from_notebook if kinds[name] == "notebook" else from_script
        try:
            with files.open(name) as stream:
                candidates.append(read(name, stream, handout, room))
        except Unreadable as problem:
            # A broken side file, such as an empty __init__.py, is not the submission.
            if read is from_notebook or len(kinds) == 1:
                problems.append(str(problem))
        check_characters(sum(answers.characters for answers in candidates))
    return candidates, problems if kinds else other_kinds(files)


def kinds_of_files(files: Contents, *wanted: str) -> dict[str, str]:
    kinds = {name: kind for name in files if (kind := _kind(name, files)) and kind in wanted}
    if len(kinds) > _MAX_CANDIDATES:
        raise Unreadable(f"There are more than {_MAX_CANDIDATES} notebooks and Python files.")
    return kinds


def other_kinds(files: Contents) -> list[str]:
    """Sentences on files that may have been taken for the work, such as a PDF."""
    found = (other_kind_of_file(name, files.head(name)) for name in files)
    return list(filter(None, found))[:_MAX_NOTES]


def _kind(name: str, files: Contents) -> str | None:
    suffixes = PurePosixPath(name.lower()).suffixes
    start = files.head(name, 20).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"{") and (".ipynb" in suffixes or b'"cell_type"' in files[name]):
        return "notebook"
    if suffixes[-1:] == [".py"] or suffixes[-2:] == [".py", ".txt"]:
        return "script"
    if suffixes[-1:] == [".ipynb"]:
        is_code = re.search(rb"^(?:class|def) \w.*: *\r?$", files[name], re.M) and start[:1] != b"<"
        return "script" if is_code else "notebook"
    return None


def _choose(candidates: list[Answers], handout: Handout) -> Answers | None:
    notebooks = [answers for answers in candidates if not _is_script(answers)]
    scripts = [answers for answers in candidates if _is_script(answers)]
    worked = [script for script in scripts if script.has_work]
    for group in (
        [notebook for notebook in notebooks if notebook.has_work],
        [notebook for notebook in notebooks if any(_imports(notebook, other) for other in worked)],
        [script for script in worked if not any(_imports(other, script) for other in worked)],
        [notebook for notebook in notebooks if notebook.is_this_assignment],
    ):
        if group:
            return _only_one(group, handout)
    return None


def _only_one(group: list[Answers], handout: Handout) -> Answers:
    group = [one for one in group if not any(one.attempted < other.attempted for other in group)]
    wanted = PurePosixPath(handout.name).stem.lower()
    named = [answers for answers in group if PurePosixPath(answers.file).stem.lower() == wanted]
    group = [answers for answers in named if answers.file == handout.name] or named or group
    if len({_content(answers) for answers in group}) > 1:
        names = ", ".join(answers.file for answers in group)
        raise Unreadable(f"Several different files could be the submission: {names}. Keep one.")
    return group[0]


def _content(answers: Answers) -> str:
    return squeeze(
        "".join([*(code.cell.source for code in answers.code), *answers.written.values()])
    )


def _is_script(answers: Answers) -> bool:
    return any(code.role == Role.SCRIPT for code in answers.code)


def _imports(answers: Answers, module: Answers) -> bool:
    pattern = rf"^[ \t]*(?:from|import|%run)\b.*\b{re.escape(PurePosixPath(module.file).stem)}\b"
    sources = (code.cell.source for code in answers.code)
    return answers is not module and any(re.search(pattern, text, re.M) for text in sources)


def _is_rival(other: Answers, chosen: Answers) -> bool:
    return other is not chosen and not _imports(chosen, other)


def helpers_beside(files: Contents, chosen: str, notes: list[str]) -> Files:
    """The files beside the chosen one, code first, as far as the limit allows."""
    folder, helpers, size = PurePosixPath(chosen).parent, {}, 0
    left_out = []
    for name in sorted(files, key=lambda name: (not name.endswith(".py"), files.size(name))):
        path = PurePosixPath(name)
        if name == chosen or path.suffix == ".ipynb" or not path.is_relative_to(folder):
            continue
        size += files.size(name)
        if size > MAX_HELPER_BYTES:
            left_out.append(name)
        else:
            helpers[str(path.relative_to(folder))] = files[name]
    if left_out:
        most = MAX_HELPER_BYTES >> 20
        notes.append(f"Left out {', '.join(left_out[:10])}: helper files may total {most} MB.")
    return helpers
