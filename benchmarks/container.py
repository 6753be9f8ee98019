"""Times a class in containers beside a local run: `python -m benchmarks.container --help`."""

import os
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

import typer

from benchmarks.speed import new_class, report
from benchmarks.timing import timed
from support.commands import Commands
from support.containers import NO_LANDLOCK, without_posix


def main(
    assignment: str = "neurons",
    students: int = 300,
    jobs: int = 2,
    rounds: int = typer.Option(3, help="The ways take turns, and the median of each is shown."),
    base: str = typer.Option("", help="The base image, if not the default."),
):
    with tempfile.TemporaryDirectory() as scratch:
        root = new_class(Path(scratch, "course"), assignment, students).course.root
        with (root / "autograder.toml").open("a") as settings:
            settings.write(f'\n[container]\nbase = "{base}"\n' if base else "")
        ways = {
            "on this system": {},
            "in containers, with Landlock": without_posix(Path(scratch, "site")),
            "in containers, as the unprivileged user": NO_LANDLOCK,
        }
        run, seconds, results = Commands(root), {way: [] for way in ways}, []
        run("doctor", env=NO_LANDLOCK)  # It builds the image.
        for way, environment in [*ways.items()] * rounds:
            with patch.dict(os.environ, environment):
                grading = timed(root, "autograder", "grade", assignment, "--force", "--jobs", jobs)
            seconds[way].append(grading.seconds)
            results.append(run.json("grade", assignment))
        for way, times in seconds.items():
            ratio = median(times) / median(seconds["on this system"])
            report(way, median(times), f"{ratio:.2f}x, from {min(times):.1f} to {max(times):.1f} s")
        differing = {s for each in results for s in each if each[s] != results[0][s]}
        print(f"Results that differ between any two runs: {len(differing)} of {len(results[0])}")


if __name__ == "__main__":
    typer.run(main)
