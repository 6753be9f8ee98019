"""The whole cycle on a new course, with a synthetic class."""

import shlex
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

lazy from nbgrader.api import Grade

from autograder.authoring.build import build
from autograder.authoring.init_course import create_course
from autograder.cli.common import progress_bar, say
from autograder.cli.grade import summarise
from autograder.course.exchange import run_exchange
from autograder.course.finality import refresh_grades
from autograder.course.grade_class import grade_class
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Assignment
from autograder.reports.class_report import write_report
from autograder.reports.feedback_page import write_feedback
from autograder.reports.grades_csv import grade_rows, write_csv
from autograder.workers.pool import Pool
from autograder.workers.snapshot import Snapshot
from autograder.workers.start import Options

ASSIGNMENT = "neurons"
_OWN_CODE = Options(unconfined=True)  # The class is made from the course's own solutions.
_HAS_EXCHANGE = sys.platform != "win32"
_LISTED_STUDENTS = 30


def run_demo(folder: Path | None, students: int) -> None:
    course = create_course(folder or Path(tempfile.mkdtemp(prefix="autograder-demo-")))
    assignment = course.assignment(ASSIGNMENT)
    say(f"1. Made a course in {course.root}")
    with Pool(Snapshot.of(assignment), 1) as pool:  # It loads the suite during the build.
        build(assignment)
        say(f"2. Built {ASSIGNMENT}: the reference gets full marks, and the stubs none")
        notebooks = pool.synthetic_class(students)
    work = {f"synthetic-{n:03}": notebook for n, notebook in enumerate(notebooks, start=1)}
    _hand_in(assignment, work)
    route = "through the exchange" if _HAS_EXCHANGE else "directly (Windows has no exchange)"
    say(f"3. Released it, and collected {students} synthetic submission(s) {route}")

    say("4. Grading")
    with progress_bar("Grading") as progress:
        run = grade_class(assignment, _OWN_CODE, progress=progress)
    summarise(run, lines=students <= _LISTED_STUDENTS)
    if any(result.status != "graded" for result in run.results.values()):
        raise CourseError("The demonstration's own class could not be graded.")
    _mark_written_answers(assignment)
    say("5. Gave the written answers synthetic marks, as you would with `autograder mark`")
    with progress_bar("Writing feedback") as progress:
        pages, _ = write_feedback(assignment, _OWN_CODE, progress=progress)
    if _HAS_EXCHANGE:
        run_exchange(assignment, "ReleaseFeedback")
    write_csv(course.root / "grades.csv", grade_rows(assignment, refresh_grades(assignment)))
    report, _ = write_report(assignment)
    say("6. Wrote the feedback and the class report, and exported the grades\n\nOpen these:")
    shown = [pages[student] for student in list(work)[:2]]
    for path in (
        report,
        *reversed(shown),
        assignment.release / assignment.notebook_name,
        course.root / "grades.csv",
    ):
        say(f"  {path}")
    program = shlex.quote(_program())
    say("\nTo try marking the written answers in your browser:")
    say(f"  cd {shlex.quote(str(course.root))}\n  {program} mark {ASSIGNMENT}")


def _program() -> str:
    """`make demo` and `uv run` leave the command off the user's own PATH."""
    return shutil.which("autograder", path=sysconfig.get_path("scripts")) or "autograder"


def _hand_in(assignment: Assignment, work: dict[str, bytes]) -> None:
    if not _HAS_EXCHANGE:
        for student, notebook in work.items():
            write_tree(assignment.submitted(student), {assignment.notebook_name: notebook})
        return
    run_exchange(assignment, "ReleaseAssignment", force=True)
    with progress_bar("Submitting") as progress:
        for done, (student, notebook) in enumerate(work.items(), start=1):
            with tempfile.TemporaryDirectory() as home:
                places = {"assignment_dir": home, "cache": f"{home}/cache"}
                run_exchange(assignment, "FetchAssignment", student, **places)
                write_tree(Path(home, assignment.name), {assignment.notebook_name: notebook})
                run_exchange(assignment, "Submit", student, **places)
            progress(done, len(work))
    run_exchange(assignment, "Collect")


def _mark_written_answers(assignment: Assignment) -> None:
    with open_gradebook(assignment.course) as gradebook:
        notebook = gradebook.find_notebook(assignment.name, assignment.name)
        for cell in notebook.grade_cells:
            unmarked = gradebook.db.query(Grade).filter_by(cell_id=cell.id, needs_manual_grade=True)
            unmarked.update({"manual_score": cell.max_score, "needs_manual_grade": False})
        gradebook.db.commit()
