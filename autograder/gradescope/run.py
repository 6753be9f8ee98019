"""Runs inside Gradescope's container. What it prints, only the instructor sees."""

import json
import sys
from pathlib import Path

import typer

from autograder.course.doubts import in_exercises
from autograder.files import write_atomically
from autograder.gradescope import results
from autograder.gradescope.paths import REFERENCE, Tree
from autograder.gradescope.upload_summary import receipt
from autograder.intake.size_limits import Unreadable
from autograder.results import Result
from autograder.sandbox.launcher import can_confine
from autograder.workers.grade_files import grade_files
from autograder.workers.start import Options

_CANNOT_CONFINE = (
    "Student code cannot be confined here, so nothing was run. "
    "That needs libseccomp, and either Landlock or root's right to change user."
)
_REMEDY = (
    "No score is recorded. Build the zip again with the package (--with PACKAGE) or with higher "
    "limits, and rerun this submission; or grade it by hand."
)


def main(source: Path, check: bool = False) -> None:
    """Grade the submission beside SOURCE or, with --check, the instructor's own notebook."""
    tree = Tree(source.resolve())
    tree.results.parent.mkdir(exist_ok=True)
    tree.close_to_other_users()
    if check:
        _check_reference(tree)
    else:
        _grade_submission(tree)


def _grade_submission(tree: Tree) -> None:
    def report(document: results.Document) -> None:
        write_atomically(tree.results, json.dumps(document, indent=1).encode())

    # The failure is reported in advance, so it stands however this process ends.
    report(results.grader_error([]))
    try:
        told = receipt(tree.assignment, tree.submission)
    except Unreadable as cause:
        report(results.unreadable(str(cause), ", ".join(tree.assignment.notebook_names)))
        return
    report(results.grader_error(told))
    result = _grade(tree, tree.submission)
    if doubts := list(in_exercises(result)):
        report(results.held(told))
        sys.exit("\n".join([*(doubt.reason for doubt in doubts), _REMEDY]))
    report(results.graded(result, told))


def _check_reference(tree: Tree) -> None:
    result = _grade(tree, tree.source / REFERENCE)
    verdict = f"The reference solutions get {result.score or 0:g} of {result.max_score:g} here."
    if result.score != result.max_score:
        faults = [fault.message for each in result.exercises.values() for fault in each.faults]
        sys.exit("\n".join([verdict, *result.notes, *faults]))
    print(verdict)


def _grade(tree: Tree, folder: Path) -> Result:
    if not can_confine():
        sys.exit(_CANNOT_CONFINE)
    (result,) = grade_files(tree.assignment, [folder], Options(jobs=1), lambda *_: None)
    if not result.exercises:
        sys.exit("\n".join(result.notes))
    return result


if __name__ == "__main__":
    typer.run(main)
