"""`grade` and `try`."""

import json
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    AssignmentName,
    Commands,
    Jobs,
    Unconfined,
    find,
    progress_bar,
    say,
    say_notices,
)
lazy from autograder.course.grade_class import Run, grade_class
lazy from autograder.reports.text import describe_exercise
lazy from autograder.results import ExerciseResult, Result
lazy from autograder.upgrade.copies import fixes_are_waiting
lazy from autograder.workers.grade_files import grade_files
lazy from autograder.workers.start import Options

_SETTLED = "settled by hand"
AsJson = Annotated[bool, typer.Option("--json", help="One JSON object a line, and nothing else.")]


def grade(
    assignment: AssignmentName,
    as_json: AsJson = False,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work too.")] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
) -> None:
    """Grade what is new or changed in submitted/, into the gradebook."""
    found = find(assignment)
    with progress_bar("Grading") as progress:
        options = Options(jobs, unconfined, scheduler)
        run = grade_class(found, options, force, progress=progress)
    if as_json:
        for student, result in run.results.items():
            _print_json(student, result)
    summarise(run, lines=not as_json, err=as_json)
    if fixes_are_waiting(found):
        say(
            f"The kit has fixes that your copy of {found.name} lacks. "
            f"`autograder upgrade {found.name} --dry-run` lists them.",
            err=True,
        )
    _exit_on_grader_error(list(run.results.values()))


def summarise(run: Run, lines: bool = True, err: bool = False) -> None:
    told: set[str] = set()
    for student in run.redone if lines else ():
        result = run.results[student]
        if student in run.settled:
            say(f"{student}: {_SETTLED}")
            continue
        say(_headline(student, result))
        for note in result.notes:
            # A broken suite gives the whole class one long cause.
            if result.status != "grader-error" or note not in told:
                told.add(note)
                say(f"    {note}")
    for student, scores in sorted(run.moved.items()):
        before, after = ("no score" if score is None else f"{score:g}" for score in scores)
        say(f"Score moved: {student}: {before} -> {after}", err)
    say_notices(run.notices, err)
    counts = Counter(_SETTLED if s in run.settled else r.status for s, r in run.results.items())
    statuses = ", ".join(f"{count} {status}" for status, count in counts.items()) or "no students"
    say(f"Ran {len(run.redone)} new or changed submission(s). The class: {statuses}.", err)


def try_files(
    assignment: AssignmentName,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", show_default=False)],
    as_json: AsJson = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade loose .ipynb or .py files, zips or folders, and record nothing."""
    for file in files:
        if not Path(file).exists():
            raise typer.BadParameter(f"{file} does not exist.")
    with progress_bar("Grading") as progress:
        paths, options = [Path(file) for file in files], Options(jobs, unconfined)
        results = grade_files(find(assignment), paths, options, progress)
    for file, result in zip(files, results, strict=True):
        if as_json:
            _print_json(file, result)
        else:
            _print_details(file, result)
    _exit_on_grader_error(results)


def _headline(submission: str, result: Result) -> str:
    if result.score is None:
        return f"{submission}: {result.status}"
    named = [
        f"{name}: {', '.join(e.mistakes)}" for name, e in result.exercises.items() if e.mistakes
    ]
    return f"{submission}: {result.score:g}/{result.max_score:g}  {'; '.join(named)}".rstrip()


def _print_details(submission: str, result: Result) -> None:
    say(_headline(submission, result))
    for note in result.notes:
        say(f"  Note: {note}")
    for name, exercise in result.exercises.items():
        so_far = " so far" if exercise.hold else ""
        say(f"  {name}: {exercise.score:g}/{exercise.max_score:g}{so_far}")
        for line in describe_exercise(exercise):
            say(textwrap.indent(line, "    "))


def _print_json(submission: str, result: Result) -> None:
    exercises = {
        name: {
            "score": None if exercise.hold else exercise.score,
            "max_score": exercise.max_score,
            "mistakes": exercise.mistakes,
            "lines": {line.id: line.score for line in exercise.lines},
            "faults": [fault.message for fault in exercise.faults if fault.message],
            "slips": [{"cell": cell, "line": line} for cell, line in _places(exercise)],
            "repair": [{"cell": each.cell, "source": each.source} for each in exercise.repair],
        }
        for name, exercise in result.exercises.items()
    }
    head = {"submission": submission, "status": result.status, "score": result.score}
    print(
        json.dumps(
            head | {"max_score": result.max_score, "exercises": exercises, "notes": result.notes}
        )
    )


def _places(exercise: ExerciseResult) -> list[tuple[int | None, int]]:
    slips = (slip for fault in exercise.faults for slip in fault.slips)
    return list(dict.fromkeys((slip.cell, slip.line) for slip in slips))


def _exit_on_grader_error(results: list[Result]) -> None:
    if any(result.status == "grader-error" for result in results):
        raise typer.Exit(1)


COMMANDS: Commands = {"grade": grade, "try": try_files}
