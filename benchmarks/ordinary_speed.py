"""Times ordinary assignments beside stock nbgrader, and compares the scores:
`python -m benchmarks.ordinary_speed --help`."""

import importlib
import json
import resource
import shutil
import tempfile
from pathlib import Path

import typer

from autograder.files import write_tree

from benchmarks.ordinary_course import synthetic_class
from benchmarks.timing import timed
from support import ordinary


def _stock_course(folder, name, size):
    """Returns its commands, and the assignment's name."""
    module = importlib.import_module(f"benchmarks.ordinary_course.{name}")
    if name == "quickstart":
        timed(folder, "nbgrader", "quickstart", "stock")
        run, name, first = ordinary.Commands(folder / "stock"), "ps1", "problem1.ipynb"
    else:
        run, first = ordinary.stock_course(folder / "stock"), f"{name}.ipynb"
        ordinary.write(run.course / "source" / name / first, ordinary.notebook(*module.CELLS))
        write_tree(run.course / "source" / name, module.FILES)
    timed(run.course, "nbgrader", "generate_assignment", name)
    release = run.course / "release" / name
    handout = json.loads((release / first).read_bytes())
    for student, notebook in synthetic_class(handout, module.ANSWERS, size):
        work = shutil.copytree(release, run.course / "submitted" / student / name)
        ordinary.write(work / first, notebook)
    return run, name


def _cost(*command):
    """Seconds on the clock, and of CPU in all the processes that were waited for."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = timed(*command).seconds
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(
    assignments: list[str] = typer.Argument(None, help="By default, all four."),  # noqa: B008
    students: int = 300,
    stock_sample: int = typer.Option(300, help="How many of them nbgrader grades."),
    jobs: int = 2,
    feedback: bool = True,
):
    for label in assignments or ["quickstart", "words", "weather", "tumours"]:
        with tempfile.TemporaryDirectory() as scratch:
            stock, name = _stock_course(Path(scratch), label, students)
            ours = ordinary.adopted_copy(stock, Path(scratch, "ours"))
            sample = min(stock_sample, students)
            for folder in sorted(stock.course.glob("submitted/*"))[sample:]:
                shutil.rmtree(folder)
            kit = _cost(ours.course, "autograder", "grade", name, "--jobs", jobs)
            # A class pays for nbgrader's start only once.
            start = _cost(stock.course, "nbgrader", "--version")
            took = _cost(stock.course, "nbgrader", "autograde", name)
            peer = [s + (t - s) * students / sample for s, t in zip(start, took, strict=True)]
            theirs, scores = ordinary.cell_scores(stock.course), ordinary.cell_scores(ours.course)
            differing = ordinary.differences(theirs, {key: scores[key] for key in theirs})
            print(f"{label}, {students} students; nbgrader's times are scaled from {sample}")
            for what, mine, other in zip(("clock", "CPU"), kit, peer, strict=True):
                print(f"  {what}: {mine:.1f} s, nbgrader {other:.0f} s: {other / mine:.1f}x")
            print(f"  {len(differing)} of {len(theirs)} cells differ {differing or ''}", flush=True)
            if feedback:
                clock, cpu = _cost(ours.course, "autograder", "feedback", name, "--jobs", jobs)
                print(f"  feedback: {clock:.1f} s, {cpu:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    typer.run(main)
