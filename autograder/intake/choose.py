"""Picks the one plausible file out of a submission, with the helper files beside it."""

import re
from pathlib import PurePosixPath

from autograder.files import Files
from autograder.intake.answers import Answers, from_notebook, from_script
from autograder.intake.handout import Handout, squeeze
from autograder.intake.limits import MAX_HELPER_BYTES, Unreadable
from autograder.intake.upload import SECRET, TIMESTAMP, Upload, expand_archives

_MAX_CANDIDATES = 50


def read_answers(upload: Upload, handout: Handout) -> Answers | None:
    """None if nothing was handed in. Raises `Unreadable`."""
    if upload.refusal:
        raise Unreadable(upload.refusal)
    notes = list(upload.notes)
    sent = {name: data for name, data in upload.files.items() if name not in (TIMESTAMP, SECRET)}
    if not sent and not notes:
        return None
    files = expand_archives(sent, notes)
    own = {
        name: content
        for name, content in files.items()
        if PurePosixPath(name).name not in handout.support_names
    }
    candidates, problems = _candidates(own, handout)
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
    essays = [other for other in candidates if any(other.written.values())]
    if len(essays) == 1 and not any(chosen.written.values()):
        chosen.written = essays[0].written
        notes.append(f"Took the written answers from {essays[0].file}.")
    if lost := [key for key in handout.written if key not in chosen.written]:
        notes.append(f"Found no written answer for: {', '.join(lost)}.")
    chosen.helpers = _helpers(own, chosen.file, notes)
    chosen.notes = notes + problems + chosen.notes
    return chosen


def _candidates(files: Files, handout: Handout) -> tuple[list[Answers], list[str]]:
    candidates, problems = [], []
    names = [name for name, content in files.items() if _kind(name, content)]
    if len(names) > _MAX_CANDIDATES:
        raise Unreadable(f"There are more than {_MAX_CANDIDATES} notebooks and Python files.")
    for name in sorted(names, key=lambda name: (name.count("/"), name != handout.name, name)):
        read = from_notebook if _kind(name, files[name]) == "notebook" else from_script
        try:
            candidates.append(read(name, files[name], handout))
        except Unreadable as problem:
            # A broken side file, such as an empty __init__.py, is not the submission.
            if read is from_notebook or len(names) == 1:
                problems.append(str(problem))
    if not names:
        problems += [f"{name} is a PDF." for name in files if files[name].startswith(b"%PDF")]
    return candidates, problems


def _kind(name: str, content: bytes) -> str | None:
    suffixes = PurePosixPath(name.lower()).suffixes
    start = content[:20].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"{") and (b'"cell_type"' in content or ".ipynb" in suffixes):
        return "notebook"
    if suffixes[-1:] == [".py"] or suffixes[-2:] == [".py", ".txt"]:
        return "script"
    if suffixes[-1:] == [".ipynb"]:
        is_code = re.search(rb"^(?:class|def) \w.*: *\r?$", content, re.M) and start[:1] != b"<"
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
    return any(code.role == "script" for code in answers.code)


def _imports(answers: Answers, module: Answers) -> bool:
    pattern = rf"^[ \t]*(?:from|import|%run)\b.*\b{re.escape(PurePosixPath(module.file).stem)}\b"
    sources = (code.cell.source for code in answers.code)
    return answers is not module and any(re.search(pattern, text, re.M) for text in sources)


def _is_rival(other: Answers, chosen: Answers) -> bool:
    return other is not chosen and not _imports(chosen, other)


def _helpers(files: Files, chosen: str, notes: list[str]) -> Files:
    """The files beside the chosen one, code first, as far as the limit allows."""
    folder, helpers, size = PurePosixPath(chosen).parent, {}, 0
    for name in sorted(files, key=lambda name: (not name.endswith(".py"), len(files[name]))):
        path = PurePosixPath(name)
        if name == chosen or path.suffix == ".ipynb" or not path.is_relative_to(folder):
            continue
        size += len(files[name])
        if size > MAX_HELPER_BYTES:
            notes.append(f"Left out {name}: helper files may total {MAX_HELPER_BYTES >> 20} MB.")
        else:
            helpers[str(path.relative_to(folder))] = files[name]
    return helpers
