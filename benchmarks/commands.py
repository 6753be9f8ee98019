"""Times each command on a synthetic Moodle class: `python -m benchmarks.commands --help`."""

import tempfile
from pathlib import Path

import typer

from autograder.authoring.init_course import create_course

from benchmarks.classes import make_class
from benchmarks.timing import compile_libraries, timed
from support import notebooks
from support.lms import WORKSHEET, moodle_name, write_text, write_zip

STUDENT = "s2@example.org"


def write_class(assignment, size, folder):
    """A tenth are late, and the last two are a team."""
    rows, files = [WORKSHEET.splitlines()[0]], {}
    for n, (_, notebook) in enumerate(make_class(assignment, size), start=1):
        when = f"{7 if n % 10 == 0 else 5} March 2020 10:00"
        rows.append(f"Participant {n},Student {n},s{n}@example.org,Submitted,,,Yes,{when},-,")
        name = moodle_name(n, f"Student {n}", assignment.notebook_name)
        files[name] = notebooks.as_bytes(notebook)
    team = "".join(f"s{n}@example.org,Team A\n" for n in (size - 1, size))
    return (
        write_zip(folder / "all.zip", files),
        write_text(folder / "all.csv", "\n".join(rows)),
        write_text(folder / "teams.csv", f"email,team\n{team}"),
    )


def commands(assignment, size, folder):
    archive, worksheet, teams = write_class(assignment, size, folder)
    collect = ["collect", "--zip", archive, "--roster", worksheet]
    return {
        "release": ["release"],
        "deadline": ["deadline", "2020-03-05 23:59", "--zone", "UTC", "--penalty", 10],
        "collect": collect,
        "collect, again": collect,
        "grade": ["grade"],
        "grade, again": ["grade"],
        "extend": ["extend", "s10@example.org", "--by", "1d"],
        "handed-in": ["handed-in", STUDENT, "2020-03-05 09:00"],
        "teams": ["teams", teams],
        "settle": ["settle"],
        "mark --offline": ["mark", "--offline", folder / "offline.html"],
        "similar": ["similar"],
        "feedback": ["feedback"],
        "feedback, again": ["feedback"],
        "report": ["report"],
        "export": ["export", "--unfinished"],
        "export to Moodle": ["export", "--format", "moodle", "--into", worksheet, "--unfinished"],
        "upgrade --dry-run": ["upgrade", "--dry-run"],
        "gradescope": ["gradescope"],
    }


def main(
    name: str = typer.Argument(metavar="ASSIGNMENT"),
    sizes: list[int] = typer.Argument(help="Of the classes, from 10."),  # noqa: B008
):
    compile_libraries()
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            assignment = create_course(Path(folder, "course")).assignment(name)
            print(f"{name}, {size} students")
            for label, (command, *options) in commands(assignment, size, Path(folder)).items():
                taken = timed(assignment.course.root, "autograder", command, name, *options)
                print(f"  {label:<20}{taken.seconds:7.1f} s {taken.peak_mb:6.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
