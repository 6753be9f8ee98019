"""Times the LMS and deadline commands on a synthetic Moodle class: `python -m benchmarks.lms 3000`.

Everyone hands in the same right notebook, and a tenth are late. It is graded once and the result is
recorded for all, because grading has a benchmark of its own.
"""

import sys
import tempfile
import time
from pathlib import Path

from autograder.authoring.init_course import create_course
from autograder.course.grade_class import grade_class
from autograder.gradebook.book import open_book
from autograder.gradebook.write_scores import GradedWork, Recorder
from autograder.layout import Assignment
from autograder.workers.start import Options

from support.commands import Commands
from support.lms import RIGHT, WORKSHEET, moodle_name, write_text, write_zip


def write_class(folder: Path, size: int) -> tuple[Path, Path]:
    rows = [WORKSHEET.splitlines()[0]]
    for n in range(1, size + 1):
        when = f"{7 if n % 10 == 0 else 5} March 2020 10:00"
        rows.append(f"Participant {n},Student {n},s{n}@example.org,Submitted,,40,Yes,{when},-,")
    entries = {moodle_name(n, f"Student {n}"): RIGHT for n in range(1, size + 1)}
    return write_zip(folder / "all.zip", entries), write_text(folder / "all.csv", "\n".join(rows))


def grade_once_for_all(assignment: Assignment) -> None:
    first, *others = assignment.students_with_work()
    result = grade_class(assignment, Options(1), only=[first]).results[first]
    with open_book(assignment) as book:
        fingerprint = book.stored()[first].fingerprint or ""
        Recorder(book).record(
            [GradedWork(student, fingerprint, None, result) for student in others]
        )
    for student in others:
        assignment.autograded(student).mkdir(parents=True)
        (assignment.autograded(student) / assignment.notebook_name).hardlink_to(
            assignment.autograded(first) / assignment.notebook_name
        )


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = create_course(Path(folder, "course"))
        run, (archive, worksheet) = Commands(course.root), write_class(Path(folder), size)

        def timed(label: str, command: str, *options: object) -> None:
            start = time.perf_counter()
            run(command, "neurons", *options)
            print(f"{label:28}{time.perf_counter() - start:6.1f} s", flush=True)

        run("deadline", "neurons", "2020-03-05 23:59", "--zone", "UTC")
        for label in ("collect", "collect, repeated"):
            timed(label, "collect", "--zip", archive, "--roster", worksheet)
        grade_once_for_all(course.assignment("neurons"))
        timed("deadline", "deadline", "--penalty", 10)
        timed("extend", "extend", "s10@example.org", "--by", "1d")
        timed("grade, nothing changed", "grade")
        timed("export", "export", "--format", "moodle", "--into", worksheet, "--unfinished")
        timed("feedback", "feedback")


if __name__ == "__main__":
    main(int(sys.argv[1]))
