"""What hostile `neurons` submissions cost, in CPU seconds of the worker and all of its children.

python -m benchmarks.limits [NAME...]
"""

import sys

import psutil

from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT
from support.grading import Grader
from support.hostile import HOSTILE, cpu_seconds


def main(names):
    with start_workers(Course(ROOT).assignment("neurons"), Options(), 1) as pool:
        for name in names or HOSTILE:
            before = cpu_seconds(psutil.Process())
            result = Grader(pool)(HOSTILE[name](2), explain=True)
            seconds = cpu_seconds(psutil.Process()) - before
            scores = [f"{e.score:g}{' held' * bool(e.hold)}" for e in result.exercises.values()]
            print(f"{name:28} {seconds:5.1f} s  {', '.join(scores) or result.notes}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
