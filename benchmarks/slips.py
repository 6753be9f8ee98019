"""How well unforeseen slips are found and charged: `python -m benchmarks.slips --help`."""

import statistics
from collections import Counter

import psutil
import typer

from autograder.intake.upload import Upload
from autograder.layout import Course
from autograder.replies import Detail
from autograder.workers.start import Options, start_workers

from support import ROOT, slips


def graded_and_timed(pool, files):
    """With the CPU seconds of the worker and the sandbox."""

    def spent():
        family = psutil.Process().children(recursive=True)
        return sum(sum(member.cpu_times()[:4]) for member in family)

    before, result = spent(), pool.grade(Upload(files), detail=Detail.LINES).result
    return result, spent() - before


def observations(sample, result):
    if not sample.exercise:
        yield "right submissions with full marks", result.score == result.max_score
        return
    graded = result.exercises[sample.exercise]
    found = {(slip.cell, slip.line) for fault in graded.faults for slip in fault.slips}
    low, high = slips.BANDS[sample.effect]
    spared = (e for n, e in result.exercises.items() if n not in (sample.exercise, *sample.also))
    yield "loses points", graded.score < graded.max_score
    yield "the true line", bool(found & sample.places())
    yield "a line or a name", bool(found or graded.mistakes)
    yield "no wrong line", found <= sample.places()
    yield "a score in its band", low <= round(graded.score / graded.max_score, 6) <= high
    yield "not held", not graded.hold
    yield "the other exercises keep full marks", all(e.score == e.max_score for e in spared)


def main(
    folder: str = typer.Argument(help="A set in tests/data/slips."),
    assignments: list[str] = typer.Argument(None, help="By default, all of them."),  # noqa: B008
    verbose: bool = typer.Option(False, help="List each miss."),
):
    for name in assignments or ["neurons", "limits", "practice"]:
        hits, totals, costs = Counter(), Counter(), []
        with start_workers(Course(ROOT).assignment(name), Options(), 1) as pool:
            for sample in slips.samples(folder, name):
                result, seconds = graded_and_timed(pool, sample.files())
                if sample.exercise:
                    costs.append(seconds - when_right)  # noqa: F821
                else:  # Once more, now that its libraries are loaded.
                    when_right = graded_and_timed(pool, sample.files())[1]  # noqa: F841
                seen = dict(observations(sample, result))
                totals.update(seen.keys())
                hits.update(what for what in seen if seen[what])
                if verbose and (not all(seen.values()) or seconds > 2):
                    print(describe(sample, result, seen, seconds), flush=True)
        print(name)
        for what, total in totals.items():
            print(f"  {what:<40}{hits[what]:>4} of {total}")
        median = statistics.median(costs)
        print(f"  CPU s more than if right: median {median:.2f}, most {max(costs):.2f}")


def describe(sample, result, seen, seconds):
    head = f"{sample.name}, {seconds:.1f} s, not: {', '.join(w for w in seen if not seen[w])}"
    if not sample.exercise:
        return head
    graded = result.exercises[sample.exercise]
    found = [(slip.line, slip.change) for fault in graded.faults for slip in fault.slips]
    return (
        f"{head}\n    {sample.exercise}, {sample.effect}, {sorted(sample.lines)}: {sample.what}\n"
        f"    {graded.score:g}/{graded.max_score:g} {graded.mistakes} {found}"
    )


if __name__ == "__main__":
    typer.run(main)
