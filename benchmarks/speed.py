"""Times the kit beside its peers: `python -m benchmarks.speed --help`."""

import itertools
import tempfile
from pathlib import Path

import typer

from autograder.authoring.init_course import create_course
from autograder.files import write_tree

from benchmarks import peers
from benchmarks.classes import make_class
from benchmarks.timing import compile_libraries, timed
from support import notebooks


def report(what, seconds, remark=""):
    print(f"{what:<46}{seconds:9.2f} s  {remark}", flush=True)


def new_class(folder, name, size):
    assignment = create_course(folder).assignment(name)
    for student, notebook in make_class(assignment, size):
        write_tree(
            assignment.submitted(student), {assignment.notebook_name: notebooks.as_bytes(notebook)}
        )
    timed(folder, "autograder", "build", name)
    return assignment


def time_grade(assignment, size, jobs):
    first = timed(assignment.course.root, "autograder", "grade", assignment.name, "--jobs", jobs)
    each = f"{1000 * first.seconds / size:.0f} ms each, {first.peak_mb:.0f} MB at the peak"
    report(f"{assignment.name}: grade {size}", first.seconds, each)
    return first


def time_kit(assignment, size, jobs):
    """Seconds for the first `grade`, and for `feedback`."""
    root, name = assignment.course.root, assignment.name
    first = time_grade(assignment, size, jobs)
    again = timed(root, "autograder", "grade", name).seconds
    report("  grade with nothing changed", again, f"1/{first.seconds / again:.0f} of the first run")
    feedback = timed(root, "autograder", "feedback", name, "--jobs", jobs).seconds
    report("  feedback", feedback)
    report("  feedback again", timed(root, "autograder", "feedback", name).seconds)
    return first.seconds, feedback


def time_right_answers(assignment, jobs):
    """The same class with each wrong notebook replaced by a right one: nothing to diagnose."""
    paths = [
        assignment.submitted(student) / assignment.notebook_name
        for student in sorted(assignment.students_with_work())
    ]
    for wrong, right in zip(paths[::3], paths[2::3], strict=False):
        wrong.write_bytes(right.read_bytes())
    command = ["grade", assignment.name, "--force", "--jobs", jobs]
    report(
        "  grade, if all are right", timed(assignment.course.root, "autograder", *command).seconds
    )


def time_peers(assignment, size, sample, jobs, kit, folder):
    """A peer's time for a sample is scaled up, less the start-up that a class would pay once."""
    work = list(itertools.islice(make_class(assignment, size), sample))
    scale = size / sample
    stock = peers.stock_nbgrader(assignment, work, folder / "stock")
    start_up = timed(folder / "stock", "nbgrader", "--version").seconds
    grading, feedback = (start_up + (seconds - start_up) * scale for seconds in stock)
    basis = "" if sample == size else f", scaled from {sample}"
    report(f"  nbgrader autograde{basis}", grading, f"the kit is {grading / kit[0]:.1f}x as fast")
    report(
        f"  nbgrader generate_feedback{basis}",
        feedback,
        f"the kit takes {kit[1] / feedback:.2f}x that",
    )
    if assignment.name == "neurons":
        seconds = peers.pytest_for_each(assignment, work, folder / "pytest", jobs) * scale
        report(
            f"  pytest, {jobs} at a time{basis}",
            seconds,
            f"the kit is {seconds / kit[0]:.1f}x as fast",
        )
        report(
            "  pytest on one file", peers.pytest_for_each(assignment, work[2:3], folder / "one", 1)
        )


def main(
    assignments: list[str] = typer.Argument(None, help="By default, all of them."),  # noqa: B008
    students: int = 300,
    peer_sample: int = typer.Option(300, help="How many of them the peers grade. 0 for none."),
    large: int = typer.Option(3000, help="A second class for `neurons`. 0 for none."),
    jobs: int = 2,
):
    compile_libraries()
    for name in assignments or ["neurons", "limits", "practice"]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            assignment = new_class(folder / "kit", name, students)
            kit = time_kit(assignment, students, jobs)
            for label, number in (
                ("a right file", 2),
                ("a wrong file", 3),
                ("a file with a plot", 1),
            ):
                file = assignment.submitted(f"synthetic-{number:04}") / assignment.notebook_name
                if name == "neurons" or number == 2:
                    report(
                        f"  try on {label}",
                        timed(folder / "kit", "autograder", "try", name, file).seconds,
                    )
            if name == "neurons":
                time_right_answers(assignment, jobs)
            if peer_sample:
                time_peers(assignment, students, min(peer_sample, students), jobs, kit, folder)
            if name == "neurons" and large:
                time_grade(new_class(folder / "large", name, large), large, jobs)
    report("--help", timed(Path.cwd(), "autograder", "--help").seconds)


if __name__ == "__main__":
    typer.run(main)
