"""Grades loose files, for `try` and for Gradescope."""

from contextlib import ExitStack
from pathlib import Path

from autograder.errors import CourseError
from autograder.intake.upload import read_loose
from autograder.layout import Assignment
from autograder.replies import Detail, grader_error
from autograder.results import Result
from autograder.workers.pool import Progress
from autograder.workers.start import Options, start_workers


def grade_files(
    assignment: Assignment, paths: list[Path], options: Options, progress: Progress
) -> list[Result]:
    """Grade loose files or folders, and record nothing."""
    options.require_confinement()
    results = {}
    with ExitStack() as stack:
        try:
            pool = stack.enter_context(start_workers(assignment, options, len(paths)))
        except CourseError as fault:
            return [grader_error(fault) for _ in paths]
        for number, graded in pool.grade_each(
            enumerate(map(read_loose, paths)), detail=Detail.LINES
        ):
            results[number] = graded.result
            progress(len(results), len(paths))
    return [results[number] for number in range(len(paths))]
