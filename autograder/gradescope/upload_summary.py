"""What a student is told at once. No student code runs for it, so it cannot leak a hidden case."""

from pathlib import Path

from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.ordinary.submission import read_submission
from autograder.intake.ordinary.template import read_templates
from autograder.intake.size_limits import Unreadable
from autograder.intake.upload import Upload, read_upload
from autograder.layout import Assignment


def receipt(assignment: Assignment, submission: Path) -> list[str]:
    """Says which file is graded and what it lacks. Raises `Unreadable` if there is none."""
    lines, blank = (_ordinary if assignment.is_ordinary else _with_suite)(
        assignment, read_upload(submission)
    )
    if blank:
        lines.append(f"It has no answer for: {', '.join(blank)}. Did you save before uploading?")
    return lines


def _ordinary(assignment: Assignment, upload: Upload) -> tuple[list[str], list[str]]:
    given = assignment.support_files().keys() - assignment.masters.editable_files
    submission = read_submission(upload, read_templates(assignment), given)
    if submission is None:
        raise Unreadable("No file was sent.")
    blank = [
        entry.slot.name
        for notebook in submission.notebooks.values()
        for entry in notebook.entries
        if entry.slot and entry.kind.is_answer and notebook.is_blank(entry)
    ]
    return [f"Read: {', '.join(submission.notebooks)}.", *submission.notes], blank


def _with_suite(assignment: Assignment, upload: Upload) -> tuple[list[str], list[str]]:
    handout = Handout(assignment)
    answers = read_answers(upload, handout)
    if answers is None:
        raise Unreadable("No file was sent.")
    lines = [f"Your file {answers.file} was read.", *answers.notes]
    blank = [name for name in handout.stubs if name not in answers.attempted]
    blank += [name for name, text in answers.written.items() if not text]
    return lines, blank
