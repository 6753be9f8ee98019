"""What a student is told at once. No student code runs for it, so it cannot leak a hidden case."""

from pathlib import Path

from autograder.intake.choose_file import read_answers
from autograder.intake.handout import Handout
from autograder.intake.size_limits import Unreadable
from autograder.intake.upload import read_upload
from autograder.layout import Assignment


def receipt(assignment: Assignment, submission: Path) -> list[str]:
    """Says which file is graded and what it lacks. Raises `Unreadable` if there is none."""
    handout = Handout(assignment)
    answers = read_answers(read_upload(submission), handout)
    if answers is None:
        raise Unreadable("No file was sent.")
    lines = [f"Your file {answers.file} was read.", *answers.notes]
    blank = [name for name in handout.stubs if name not in answers.attempted]
    blank += [name for name, text in answers.written.items() if not text]
    if blank:
        lines.append(f"It has no answer for: {', '.join(blank)}. Did you save before uploading?")
    return lines
