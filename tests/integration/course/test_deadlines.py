"""Due dates, extensions and late resubmissions."""

import shutil
from datetime import timedelta

import pytest

from autograder.course.exchange import run_exchange
from autograder.course.finality import refresh_grades
from autograder.course.grade_class import grade_class
from autograder.course.late import commands, times
from autograder.errors import CourseError
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course
from autograder.lms.collect import collect
from autograder.workers.start import Options

from support import notebooks
from support.commands import Commands
from support.exchange import into_exchange
from support.lms import (
    RIGHT,
    WORKSHEET,
    WRONG,
    grades_of,
    mark_written,
    moodle_name,
    write_text,
    write_zip,
)

pytestmark = pytest.mark.slow

BERLIN = times.find_zone("Europe/Berlin")
DUE, ON_TIME, LATE = "2020-03-27 12:00", "2020-03-27 11:00", "2020-03-27 13:00"
REWORDED = notebooks.as_bytes(notebooks.answered(written="Another synthetic answer."))
STUBS = notebooks.as_bytes(notebooks.blank())


def submit(assignment, student, time, notebook, claimed=None):
    """Leaves what `nbgrader submit` would have left at that time."""
    files = {"neurons.ipynb": notebook, "timestamp.txt": f"{claimed or time}:00 UTC".encode()}
    into_exchange(assignment, student, time, files)


def collect_and_grade(assignment):
    run_exchange(assignment, "Collect", update=True)
    return grade_class(assignment, Options(1))


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    """Everything arrives before the first collection. Written answers get 2 points each."""
    root = shutil.copytree(pristine_course, tmp_path_factory.mktemp("late") / "course")
    neurons = Course(root).assignment("neurons")
    commands.set_deadline(neurons, f"{DUE}Z", "Europe/Berlin", "15m", 10)
    commands.extend(neurons, "extended", by="2h", new=True)
    for student, *submission in [
        ("in-grace", "2020-03-27 12:15", RIGHT),
        ("late", LATE, RIGHT),
        ("backdated", LATE, RIGHT, ON_TIME),
        ("extended", LATE, RIGHT),
        ("very-late", "2020-05-01 00:00", RIGHT),
        ("polished", ON_TIME, WRONG),
        ("polished", LATE, RIGHT),
        ("improved", ON_TIME, STUBS),
        ("improved", LATE, RIGHT),
        ("reworded", ON_TIME, RIGHT),
        ("reworded", LATE, REWORDED),
    ]:
        submit(neurons, student, *submission)
    collect_and_grade(neurons)
    mark_written(neurons)
    return root


@pytest.fixture
def neurons(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "late")).assignment("neurons")


def scores(assignment):
    return {grade.student: grade.exported_score() for grade in refresh_grades(assignment)}


def in_nbgrader(assignment, student):
    with open_gradebook(assignment.course) as gradebook:
        submission = gradebook.find_submission("neurons", student)
        return submission.late_submission_penalty, submission.extension


def test_scores_of_the_class(neurons):
    assert scores(neurons) == {
        "in-grace": 40,
        "late": 36,
        "backdated": 36,
        "extended": 40,
        "very-late": 0,
        "polished": 39.5,
        "improved": 36,
        "reworded": None,
    }
    assert "39.5 earned on time stand" in grades_of(neurons)["polished"].notices[0]
    assert in_nbgrader(neurons, "late") == (4, None)
    assert in_nbgrader(neurons, "polished") == (0.5, None)
    assert in_nbgrader(neurons, "extended") == (0, timedelta(hours=2))
    assert run_exchange(neurons, "Collect", update=True).collected == []


def test_the_penalty_follows_the_deadline_and_the_marks(neurons):
    mark_written(neurons, 0, "late")
    assert (scores(neurons)["late"], in_nbgrader(neurons, "late")[0]) == (27, 3)
    commands.set_deadline(neurons, "2020-03-26 13:00")
    assert in_nbgrader(neurons, "late")[0] == 6
    assert scores(neurons)["polished"] == 32  # Its first version is late too now.
    commands.set_deadline(neurons, clear=True)
    assert in_nbgrader(neurons, "late")[0] == 0
    assert in_nbgrader(neurons, "extended")[1] is None  # nbgrader would fail on it.
    commands.set_deadline(neurons, f"{DUE}Z")
    assert (scores(neurons)["extended"], scores(neurons)["polished"]) == (40, 39.5)
    run = grade_class(neurons, Options(1))
    assert (run.redone, run.notices) == ([], {})


def test_nbgraders_own_dates_count(neurons):
    with open_gradebook(neurons.course) as gradebook:
        gradebook.update_or_create_assignment("neurons", duedate="2020-03-25 12:00:00 UTC")
        gradebook.grant_extension("neurons", "in-grace", days=1)
    now = scores(neurons)
    assert (now["late"], now["in-grace"]) == (28, 36)


def test_an_extension_keeps_the_hour_when_the_clocks_change(neurons):
    change = commands.extend(neurons, "late", by="3d")
    assert times.show(change.after["late"].due, BERLIN) == "Mon 2020-03-30 13:00 Europe/Berlin"
    assert commands.extend(neurons, "LATE", by="0").after["late"].score == 36


def test_refused_commands_change_nothing(neurons):
    before = scores(neurons)
    for cause, attempt in {
        "no student": lambda: commands.extend(neurons, "lat", by="1d"),
        "before the due": lambda: commands.extend(neurons, "late", until="2020-01-01 10:00"),
        "zone's name": lambda: commands.set_deadline(neurons, zone="EST"),
        "time of day": lambda: commands.set_deadline(neurons, "2020-03-01", percent_per_day=50),
        "0 to 100": lambda: commands.set_deadline(neurons, percent_per_day=float("nan")),
        "0 to 2": lambda: commands.mark_on_time_work(neurons, "reworded", ["written-xor=3"]),
    }.items():
        with pytest.raises(CourseError, match=cause):
            attempt()
    assert scores(neurons) == before


def test_on_time_answers_that_nobody_saw_wait_for_marks(neurons):
    found = grades_of(neurons)["reworded"]
    assert found.status == "late-undecided" and "up to 40" in found.notices[0]
    given = [f"{cell}=1.5" for cell in notebooks.written_ids(notebooks.blank())]
    Commands(neurons.course.root)("mark-on-time", "neurons", "reworded", *given)
    assert scores(neurons)["reworded"] == 37.5


def test_a_marked_grade_survives_worse_and_unreadable_late_work(neurons):
    submit(neurons, "in-grace", "2020-03-28 10:00", STUBS)
    submit(neurons, "extended", "2020-03-28 10:00", b"{ cut off")
    run = collect_and_grade(neurons)
    mark_written(neurons, 0, "in-grace")
    assert (scores(neurons)["in-grace"], scores(neurons)["extended"]) == (40, 40)
    assert "cannot be graded" in run.notices["extended"][0]


def test_a_date_needs_a_zone(course):
    with pytest.raises(CourseError, match="no time zone"):
        commands.set_deadline(Course(course).assignment("neurons"), DUE)


def test_canvas_marks_lateness_without_a_time(course, run, tmp_path):
    neurons = Course(course).assignment("neurons")
    commands.set_deadline(neurons, DUE, "UTC", percent_per_day=10)
    first = {"a_1_10_n.ipynb": WRONG, "b_2_11_n.ipynb": RIGHT, "c_LATE_3_12_n.ipynb": RIGHT}
    second = {"a_LATE_1_20_n-1.ipynb": RIGHT, "b_LATE_2_21_n-1.ipynb": RIGHT}
    for entries in (first, second):
        collect(neurons, write_zip(tmp_path / "all.zip", entries))
    grade_class(neurons, Options(1))
    mark_written(neurons)
    assert scores(neurons) == {"a-1": None, "b-2": 40, "c-3": None}
    assert "2 day(s) late" in run("handed-in", "neurons", "c-3", "2020-03-28 13:00").stdout
    commands.set_hand_in_time(neurons, "a-1", LATE)
    assert scores(neurons) == {"a-1": 39.5, "b-2": 40, "c-3": 32}


def test_a_worksheets_time_goes_to_the_work_that_it_describes(course, tmp_path):
    neurons = Course(course).assignment("neurons")
    commands.set_deadline(neurons, "2020-03-05 23:59", "Asia/Tokyo", percent_per_day=10)
    old = write_text(tmp_path / "old.csv", WORKSHEET)
    new = write_text(tmp_path / "new.csv", WORKSHEET.replace("Thu, 5", "Fri, 6"))

    def bring(content, worksheet):
        archive = content and write_zip(tmp_path / "all.zip", {moodle_name(501): content})
        problems = " ".join(collect(neurons, archive, worksheet).problems)
        found = refresh_grades(neurons)[0]
        return found.days_late, found.awaits("late-undecided"), problems

    assert bring("first", None) == (0, True, "")
    after_collection = write_text(tmp_path / "again.csv", WORKSHEET.replace("2020", "2999"))
    assert bring("first", after_collection) == (0, True, "")
    assert bring(None, old) == (0, False, "")
    days, _, problems = bring(None, new)
    assert days == 0 and "Download the zip again" in problems
    _, undecided, problems = bring("second", old)
    assert undecided and "worksheet is older" in problems
    assert bring("second", new) == (1, False, "")
