"""How often the grader agrees with the labels of the corpus: `python -m benchmarks.rates`."""

import importlib
import sys
from collections import Counter

import typer

from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT, corpus


def fails_self_checks(sample):
    """In this process: the corpus is the project's own code."""
    namespace = {"__name__": "__main__"}
    exec("\n".join(["import numpy as np", *sample.cells.values()]), namespace)
    runner = importlib.import_module("selfcheck")
    exercises = [sample.exercise] if sample.exercise else sample.cells
    return any(runner.failing(exercise, namespace) for exercise in exercises)


def observations(sample, result):
    """What can be counted about one graded sample."""
    others = [
        e for n, e in result.exercises.items() if n != sample.exercise and n not in sample.also
    ]
    yield (
        "right classes with full marks and no name",
        sum(e.score == e.max_score and not e.mistakes for e in others),
        len(others),
    )
    outcome = "fail" if sample.exercise else "pass"
    yield (
        f"{sample.kind}: self-checks {outcome}",
        fails_self_checks(sample) == bool(sample.exercise),
        1,
    )
    if sample.exercise:
        graded = result.exercises[sample.exercise]
        named, labelled = set(graded.mistakes), set(sample.mistakes)
        yield f"{sample.kind}: loses points", graded.score < graded.max_score, 1
        yield "wrong: no name beyond the labels", named <= labelled, 1
        if labelled:
            yield f"{sample.kind}: named in full", labelled <= named, 1


def main(sets: list[str] = typer.Argument(None), verbose: bool = False):  # noqa: B008
    assignment = Course(ROOT).assignment("neurons")
    sys.path.append(str(assignment.release))
    sys.dont_write_bytecode = True
    with start_workers(assignment, Options(), 1000) as pool:
        for name in sets or corpus.SETS:
            samples, hits, totals = list(corpus.samples(name)), Counter(), Counter()
            tasks = ((n, Upload({"neurons.ipynb": s.notebook()})) for n, s in enumerate(samples))
            for number, graded in pool.grade_each(tasks):
                sample = samples[number]
                for what, hit, total in observations(sample, graded.result):
                    hits[what] += hit
                    totals[what] += total
                    if verbose and hit < total:
                        names = {
                            n: e.mistakes for n, e in graded.result.exercises.items() if e.faults
                        }
                        print(f"  not [{what}]:", sample.name, sample.mistakes, sample.what, names)
            print(name)
            for what in sorted(totals):
                print(f"  {what:<44}{hits[what]:>4} of {totals[what]}")


if __name__ == "__main__":
    typer.run(main)
