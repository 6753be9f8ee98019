"""What the self-checks say about unforeseen slips: `python -m benchmarks.hints neurons set_h`.

It counts the slips that are caught, and lists each hint with the slips that it was shown for.
Whether a hint is true of them is for the reader to judge.
"""

import importlib
import linecache
import re
import sys
from collections import Counter, defaultdict

import typer

from support import ROOT, notebooks, slips


def define(sample):
    """In this process: the slips are the project's own code."""
    setup = "".join(notebooks.cell(sample.notebook(), "setup")["source"])
    namespace = {"__name__": "__main__"}
    for name, source in {"setup": setup, **sample.cells}.items():
        linecache.cache[f"<{name}>"] = (len(source), None, source.splitlines(True), f"<{name}>")
        exec(compile(source, f"<{name}>", "exec"), namespace)
    return namespace, [setup, *sample.cells.values()]


def main(assignment: str, sets: list[str], folder: str = "release"):
    sys.path.insert(0, str(ROOT / folder / assignment))
    sys.dont_write_bytecode = True
    runner, counts, shown = importlib.import_module("selfcheck"), Counter(), defaultdict(list)
    for sample in (sample for name in sets for sample in slips.samples(name, assignment)):
        namespace, history = define(sample)
        for exercise in [sample.exercise] if sample.exercise else sample.cells:
            first = runner.report(exercise, namespace, history).first
            counts["slips" if sample.exercise else "right answers"] += 1
            if first and sample.exercise:
                hints = " ".join(re.findall(r"Hint: (.*)", first.detail))
                counts.update({"slips caught": 1, "slips with a hint": bool(hints)})
                shown[f"{first.name}: {hints or '(no hint)'}"].append(sample.what)
            elif first:
                counts["right answers that fail"] += 1
                shown["RIGHT, BUT FAILS"].append(f"{sample.name}: {first.detail}")
            elif sample.exercise:
                shown["NOT CAUGHT"].append(f"{exercise}: {sample.what}")
    for heading in sorted(shown):
        print(heading, *shown[heading], sep="\n    ")
    print(dict(counts))


if __name__ == "__main__":
    typer.run(main)
