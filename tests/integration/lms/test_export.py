"""From an LMS's download to grades and feedback that it can import."""

import shutil
import zipfile

import pytest

from autograder.course.grade_class import grade_class
from autograder.course.handout.tidy_folder import tidy_folder
from autograder.errors import CourseError
from autograder.files import write_table
from autograder.layout import Course
from autograder.lms.collect import collect
from autograder.lms.grade_export import Choices, grade_file
from autograder.workers.start import Options

from support import notebooks
from support.lms import (
    GRADEBOOK,
    RIGHT,
    WORKSHEET,
    WRONG,
    grades_of,
    mark_written,
    moodle_name,
    read_table,
    write_text,
    write_zip,
)


def pages(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.slow
def test_canvas_round_trip(run, course, tmp_path):
    run("release", "neurons")
    handout = tidy_folder(Course(course).assignment("neurons"))
    zipped = pages(course / "outbox/neurons.zip")
    assert zipped == {f"neurons/{name}": text.decode() for name, text in handout.items()}
    entries = {"001student_101_71_neurons.ipynb": RIGHT, "002student_LATE_102_72_hw-1.ipynb": WRONG}
    archive = write_zip(tmp_path / "submissions.zip", entries)
    gradebook = write_text(tmp_path / "gradebook.csv", GRADEBOOK)
    assert (
        "1 marked late" in run("collect", "neurons", "--zip", archive, "--roster", gradebook).stdout
    )
    run("grade", "neurons")
    mark_written(Course(course).assignment("neurons"))

    done = run("export", "neurons", "--format", "canvas", "--into", gradebook)
    assert "missing (synthetic-03)" in done.stdout
    assert "synthetic-02: Canvas marks this as late" in done.stderr
    assert read_table(course / "outbox/neurons-grades-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Neurons (8)"],
        ["Points Possible", "", "", "", "", "40.00"],
        ["001, Student", "101", "9001", "synthetic-01", "A", "40"],
        ["002, Student", "102", "9002", "synthetic-02", "A", "39.5"],
    ]

    run("feedback", "neurons")
    packed = pages(course / "outbox/neurons-feedback-canvas.zip")
    assert len(packed) == 2
    assert "40 / 40" in packed["001student_101_71_neurons-feedback.ipynb"]
    assert "39.5 / 40" in packed["002student_LATE_102_72_neurons-feedback.ipynb"]


@pytest.mark.slow
def test_moodle_round_trip_with_a_deadline(run, course, tmp_path):
    archive = write_zip(tmp_path / "all.zip", {moodle_name(501): WRONG, moodle_name(502): RIGHT})
    worksheet = write_text(tmp_path / "worksheet.csv", WORKSHEET)
    run("collect", "neurons", "--zip", archive, "--roster", worksheet)
    run("deadline", "neurons", "2020-03-05 23:59", "--zone", "America/Chicago", "--penalty", 10)
    run("grade", "neurons")
    mark_written(Course(course).assignment("neurons"))

    run("export", "neurons", "--format", "moodle", "--into", worksheet)
    expected = [row[:-1] for row in read_table(worksheet)[:3]]
    expected[1][4], expected[2][4] = "39.5", "32"
    assert read_table(course / "outbox/neurons-grades-moodle.csv") == expected
    assert "32 -> 36" in run("extend", "neurons", "s2@example.org", "--by", "1d").stdout
    run.nbgrader("export")
    assert run.exported()["student-002-502"]["score"] == "36.0"

    run("feedback", "neurons")
    packed = pages(course / "outbox/neurons-feedback-moodle.zip")
    assert "36 / 40" in packed["Student 002_502_assignsubmission_file_/neurons-feedback.html"]


@pytest.fixture(scope="module")
def mixed(pristine_course, tmp_path_factory):
    """A graded class with one student of each standing, in the order of their numbers."""
    folder = tmp_path_factory.mktemp("mixed")
    neurons = Course(shutil.copytree(pristine_course, folder / "course")).assignment("neurons")
    blank = notebooks.as_bytes(notebooks.blank())
    files = {501: RIGHT, 502: blank, 504: RIGHT, 505: b"{ cut off", 506: b""}
    archive = write_zip(folder / "all.zip", {moodle_name(n): file for n, file in files.items()})
    with zipfile.ZipFile(archive, "a") as more:
        more.writestr(moodle_name(507), RIGHT, zipfile.ZIP_BZIP2)
    others = (f"Participant {n},Student {n - 500:03},,Submitted,,,,-,-,\n" for n in range(504, 508))
    collect(neurons, archive, write_text(folder / "worksheet.csv", WORKSHEET + "".join(others)))
    collect(neurons, None, write_text(folder / "gradebook.csv", GRADEBOOK))
    grade_class(neurons, Options(1))
    mark_written(neurons, only="student-001-501")
    return neurons


@pytest.fixture
def filled(mixed, tmp_path):
    def filled(system, text=None, **choices):
        template = text and write_text(tmp_path / "own.csv", text)
        return grade_file(mixed, system, template, Choices(**choices))

    return filled


def test_every_standing_is_told_apart(mixed, filled):
    assert [(g.status, g.exported_score()) for g in grades_of(mixed).values()] == [
        ("final", 40),
        ("final", 0),
        ("missing", None),
        ("unmarked", None),
        *[("unreadable", None)] * 3,
    ]
    assert filled("moodle").table == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 501", "Student 001", "40", "-"],
        ["Participant 502", "Student 002", "0", "-"],
    ]
    lenient = filled("moodle", unfinished=True, missing_zero=True)
    assert [row[2] for row in lenient.table[1:]] == ["40", "0", "0", "30"]
    assert list(lenient.held_back) == ["unreadable"]


def test_canvas_without_a_template(filled):
    made = filled("canvas", column="Homework 1")
    assert made.table == [
        ["Student", "ID", "Section", "Homework 1"],
        ["Points Possible", "", "", "40"],
        ["001, Student", "101", "", "40"],
        ["002, Student", "102", "", "0"],
    ]
    assert "student-004-504" in made.held_back["no Canvas id"]


def test_an_excused_student_stays_excused(filled):
    made = filled("canvas", GRADEBOOK.replace("12.00", "EX"), missing_zero=True)
    assert [(row[1], row[-1]) for row in made.table[2:]] == [("101", "40"), ("102", "0")]


def test_other_points_need_scale(filled):
    text = WORKSHEET.replace("40.00", '"100,00"')
    with pytest.raises(CourseError, match="40 points here and 100"):
        filled("moodle", text)
    assert [row[4] for row in filled("moodle", text, scale=True).table[1:]] == ["100", "0"]


@pytest.mark.parametrize(
    ("worth", "grade"),
    [("40.000", "40"), ("40,00000", "40"), ("100.000", "100"), ("1,000.00", "1000")],
)
def test_the_maximum_with_any_decimal_places(filled, worth, grade):
    text = WORKSHEET.replace("40.00", f'"{worth}"')
    assert filled("moodle", text, scale=grade != "40").table[1][4] == grade


@pytest.mark.parametrize("worth", ["1.000", "10,000"])
def test_a_maximum_that_may_be_thousands_is_refused(filled, worth):
    with pytest.raises(CourseError, match="two decimals"):
        filled("moodle", WORKSHEET.replace("40.00", f'"{worth}"'), scale=True)


@pytest.mark.parametrize(
    ("saved", "cell"),
    [
        ("- check the bias", "- check the bias"),
        ("  indented ", "  indented "),
        ('" one\r\ntwo\rthree\n"', " one\r\ntwo\rthree\n"),
        ('"=""a"", b"', '="a", b'),
        pytest.param("x" * 200_000, "x" * 200_000, id="long"),
    ],
)
def test_cells_that_are_not_filled_stay_as_they_are(filled, tmp_path, saved, cell):
    text = WORKSHEET.replace('PM",-,', f'PM",-,{saved}').replace("No submission,", "Submitted,12")
    write_table(tmp_path / "out.csv", filled("moodle", text).table)
    assert [(row[0], row[-1]) for row in read_table(tmp_path / "out.csv")[1:]] == [
        ("Participant 501", cell),
        ("Participant 502", ""),
    ]


def test_a_title_of_our_own_is_guarded(filled):
    assert filled("canvas", column="=1+1").table[0][-1] == "'=1+1"


def test_a_teams_grade_reaches_no_participant(course, tmp_path):
    neurons = Course(course).assignment("neurons")
    collect(neurons, write_zip(tmp_path / "teams.zip", {moodle_name(503, "Team A"): RIGHT}))
    grade_class(neurons, Options(1))
    worksheet = write_text(tmp_path / "worksheet.csv", WORKSHEET)
    blind = write_text(
        tmp_path / "blind.csv", "Identifier,Group,Grade\nParticipant 501,Team A,\nParticipant 503,,"
    )
    for template, cause in ((None, "a team's"), (worksheet, "for a team"), (blind, "--roster")):
        with pytest.raises(CourseError, match=cause):
            grade_file(neurons, "moodle", template, Choices(unfinished=True))
    collect(neurons, None, worksheet)
    for template in (None, worksheet):
        assert grade_file(neurons, "moodle", template, Choices(unfinished=True)).table[1:] == []


def test_a_resaved_worksheet_becomes_importable_again(filled):
    header, rows = WORKSHEET.split("\n", 1)
    text = f"Title\n{header.lower()}\n{rows}".replace(", ", "\0").replace(",", ";")
    made = filled("moodle", text.replace("\0", ", ").replace("40.00", "40,00"))
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(made.table[0])
    assert [row[4] for row in made.table[1:]] == ["40", "0"]


def test_a_worksheet_in_another_language(filled):
    text = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert\n"
        'Teilnehmer/in501,Student 001,Abgegeben,,"40,00","Donnerstag, 5. März 2020, 23:58",-\n'
    )
    with pytest.raises(CourseError, match=r"--column.*Bewertung"):
        filled("moodle", text)
    assert filled("moodle", text, column="Bewertung").table[1][3] == "40"


@pytest.mark.parametrize(
    ("system", "text", "cause"),
    [
        ("moodle", WORKSHEET.replace("Participant 5", "Participant 7"), "another Moodle"),
        ("moodle", GRADEBOOK, "not a Moodle"),
        ("canvas", GRADEBOOK.replace("Neurons", "Homework 1"), r"--column: Quiz \(7\), Homework"),
        ("canvas", GRADEBOOK.replace("Quiz", "neurons"), "2 columns"),
    ],
    ids=["other-assignment", "other-system", "no-column", "two-columns"],
)
def test_the_wrong_template_is_refused(filled, system, text, cause):
    with pytest.raises(CourseError, match=cause):
        filled(system, text)
