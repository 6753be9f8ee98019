"""Downloads and rosters come in. No student code runs here."""

import shutil
import zipfile

import pytest

from autograder.course.receipt import read_receipt
from autograder.errors import CourseError
from autograder.files import read_tree
from autograder.intake import limits
from autograder.layout import Course
from autograder.lms import download
from autograder.lms.collect import collect
from autograder.lms.roster import read_roster
from autograder.lms.sheet import read_sheet

from support.lms import GRADEBOOK, WORKSHEET, marks_of, moodle_name, write_text, write_zip


@pytest.fixture
def neurons(course):
    return Course(course).assignment("neurons")


@pytest.fixture
def bring(neurons, tmp_path):
    def bring(entries=None, roster=None, assignment=neurons):
        archive = entries and write_zip(tmp_path / "download.zip", entries)
        return collect(assignment, archive, roster and write_text(tmp_path / "roster.csv", roster))

    return bring


def work(assignment):
    return {s: read_tree(assignment.submitted(s)) for s in assignment.students_with_work()}


def snapshot(course):
    files = (path for path in course.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def test_canvas_names(bring, neurons):
    done = bring(
        {
            "001student_101_9001_neurons-1.ipynb": "a",
            "001student_101_9002_helper-2.py": "b",
            "étudiant_deux_LATE_102_9003_2020_1_LATE_103_4_x.ipynb": "c",
            "003student_103_text.html": "d",
            "LATE_anon_aB3x9_9004_neurons.ipynb": "e",
            "005student_105_9005_a_501_assignsubmission_file_b.py": "f",
            "006student_106_9006_part-1.py": "g",
            "006student_106_9007_part-2.py": "h",
            "notes.txt": "",
            "__MACOSX/._001student_101_9001_neurons-1.ipynb": "",
        }
    )
    assert work(neurons) == {
        "001student-101": {"neurons.ipynb": b"a", "helper.py": b"b"},
        "étudiantdeux-102": {"2020_1_LATE_103_4_x.ipynb": b"c"},
        "003student-103": {"text.html": b"d"},
        "aB3x9": {"neurons.ipynb": b"e"},
        "005student-105": {"a_501_assignsubmission_file_b.py": b"f"},
        "006student-106": {"part-1.py": b"g", "part-2.py": b"h"},
    }
    assert done.marked_late == ["étudiantdeux-102", "aB3x9"]
    assert len(done.problems) == 1 and "notes.txt" in done.problems[0]
    assert marks_of(neurons)["étudiantdeux-102"].lms_user_id == "102"


def test_moodle_names(bring, neurons):
    bring(
        {
            "Student 001_501_assignsubmission_file/sub/a.py": "a",
            "Student 001_501_assignsubmission_onlinetext/onlinetext.html": "b",
            "Student 002_502_assignsubmission_file_/a.py": "c",
            "Student 003_503_assignsubmission_file_x_102_9_a.py": "d",
            "again/Student 004_504_assignsubmission_file/S_501_assignsubmission_file/a.py": "e",
        }
    )
    assert work(neurons) == {
        "student-001-501": {"sub/a.py": b"a", "onlinetext.html": b"b"},
        "student-002-502": {"a.py": b"c"},
        "student-003-503": {"x_102_9_a.py": b"d"},
        "student-004-504": {"S_501_assignsubmission_file/a.py": b"e"},
    }
    assert marks_of(neurons)["student-001-501"].lms_user_id is None


def test_a_repeat_changes_nothing_and_spares_a_repair(bring, neurons, course):
    entries = {moodle_name(501): "broken", moodle_name(502): "b"}
    bring(entries, WORKSHEET)
    (neurons.submitted("student-001-501") / "neurons.ipynb").write_text("repaired")
    before = snapshot(course)
    done = bring(entries, WORKSHEET)
    assert (done.collected, done.added, done.problems) == ([], [], [])
    assert snapshot(course) == before


@pytest.mark.parametrize("names", [("a_1_10_n.py", "a_1_11_n.py"), (moodle_name(501),) * 2])
def test_an_older_download_does_not_replace_newer_work(bring, neurons, names):
    bring({names[0]: "first"})
    [student] = bring({names[1]: "second"}).collected
    assert "older" in bring({names[0]: "first"}).problems[0]
    assert [*work(neurons)[student].values()] == [b"second"]
    assert [*read_tree(neurons.replaced(student)).values()] == [b"first"]


def test_bad_entries_do_not_stop_the_rest(neurons, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    link = zipfile.ZipInfo(moodle_name(502))
    link.external_attr = 0o120777 << 16
    path = write_zip(
        tmp_path / "download.zip",
        {
            moodle_name(501): "good",
            moodle_name(501, file="../../../../escaped"): "x",
            moodle_name(501, file="n" * 300): "x",
            link: str(tmp_path / "elsewhere"),
            moodle_name(503): bytes(2**20 + 1),
            moodle_name(504): "DAMAGE-ME",
            moodle_name(505, file="a"): "file",
            moodle_name(505, file="a/b"): "below",
        },
    )
    path.write_bytes(path.read_bytes().replace(b"DAMAGE-ME", b"damage-me"))
    done = collect(neurons, path)
    assert work(neurons) == {
        "student-001-501": {"neurons.ipynb": b"good"},
        "student-003-503": {},
        "student-004-504": {},
        "student-005-505": {"a/b": b"below"},
    }
    assert len(done.problems) == 6
    assert not list(tmp_path.rglob("escaped"))
    assert "over the limit" in marks_of(neurons)["student-003-503"].notices[0]


def test_a_damaged_download_does_not_replace_good_work(bring, neurons, tmp_path):
    bring({moodle_name(501): "DAMAGE-ME"})
    path = tmp_path / "download.zip"
    path.write_bytes(path.read_bytes().replace(b"DAMAGE-ME", b"damage-me"))
    assert "stays" in collect(neurons, path).problems[-1]
    assert work(neurons) == {"student-001-501": {"neurons.ipynb": b"DAMAGE-ME"}}


def test_refused_downloads_change_nothing(bring, neurons, course, tmp_path, monkeypatch):
    before = snapshot(course)
    with pytest.raises(CourseError, match="cannot be opened"):
        collect(neurons, write_text(tmp_path / "x.zip", "<html>"))
    with pytest.raises(CourseError, match="not a download"):
        bring({"neurons.ipynb": "a"}, GRADEBOOK)
    monkeypatch.setattr(download, "MAX_BYTES", 3)
    with pytest.raises(CourseError, match="limit"):
        bring({moodle_name(501): "four"})
    assert snapshot(course) == before


def test_a_student_cannot_forge_the_record(bring, neurons):
    forged = {"timestamp.txt": "2001-01-01 00:00 UTC", ".receipt.json": '{"marked_late": false}'}
    bring({f"a_LATE_1_9_{name}": text for name, text in (forged | {"n.py": "x"}).items()})
    assert work(neurons) == {"a-1": {"n.py": b"x"}}
    assert read_receipt(neurons.submitted("a-1")).marked_late
    assert marks_of(neurons)["a-1"].timestamp is None


PLAIN = "student_id,first_name,last_name\nsynthetic-01,Student,001\nsynthetic-03,Student,003\n"


@pytest.mark.parametrize("roster_first", [True, False])
@pytest.mark.parametrize(
    ("name", "roster", "size"),
    [
        ("001student_101_9_n.py", GRADEBOOK, 3),
        ("001student_101_9_n.py", PLAIN, 2),
        (moodle_name(501), WORKSHEET, 3),
        (moodle_name(501), PLAIN, 2),
    ],
    ids=["canvas", "canvas-list", "moodle", "moodle-list"],
)
def test_roster_and_download_name_one_student(bring, neurons, name, roster, size, roster_first):
    steps = [{"roster": roster}, {"entries": {name: "a"}}]
    for step in (steps if roster_first else steps[::-1]) * 2:
        assert bring(**step).problems == []
    everyone = marks_of(neurons).values()
    assert len(everyone) == size
    assert [(m.first_name, m.last_name) for m in everyone if m.status != "missing"] == [
        ("Student", "001")
    ]


def test_namesakes_stay_apart(bring, neurons):
    bring(roster=PLAIN)
    done = bring({moodle_name(501): "a", moodle_name(601): "b"})
    assert done.collected == ["student-001-501", "student-001-601"]
    assert all("may be synthetic-01" in problem for problem in done.problems) and done.problems
    assert bring({moodle_name(701): "c"}).collected != ["student-001-501"]


def test_two_ids_in_a_list_are_two_students(bring, neurons):
    bring(roster="id,name,email\ns1,Student 001,shared@example.org\n")
    bring(roster="id,name,email\ns2,Student 001,shared@example.org\n")
    assert list(marks_of(neurons)) == ["s1", "s2"]


def test_participant_ids_belong_to_one_assignment(bring, neurons, course):
    for folder in ("source", "release", "tests/hidden"):
        shutil.copytree(course / folder / "neurons", course / folder / "second")
    (course / "release/second/neurons.ipynb").rename(course / "release/second/second.ipynb")
    second = Course(course).assignment("second")
    bring({moodle_name(501): "a", moodle_name(502): "b"})
    bring({moodle_name(502, "Student 001"): "c", moodle_name(9, "Student 002"): "d"}, None, second)
    assert work(second) == {
        "student-001-501": {"neurons.ipynb": b"c"},
        "student-002-502": {"neurons.ipynb": b"d"},
    }
    with pytest.raises(CourseError, match="another Moodle assignment"):
        bring({moodle_name(701): "e", moodle_name(702): "f"})


def people(tmp_path, text):
    roster = read_roster(read_sheet(write_text(tmp_path / "sheet.csv", text)))
    assert roster.problems == []
    return [(entry.person, entry.handed_in) for entry in roster.entries]


def header_in_capitals(text):
    header, rest = text.split("\n", 1)
    return f"{header.upper()}\n{rest}"


@pytest.mark.parametrize("clean", [GRADEBOOK, WORKSHEET, PLAIN], ids=["canvas", "moodle", "list"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(", ", "\0").replace(",", ";").replace("\0", ", "),
        lambda text: text.replace(", ", "\0").replace(",", "\t").replace("\0", ", "),
        lambda text: "Spring term, section A\n\n" + text.replace("\n", "\n,,\n\n"),
        lambda text: text.replace("Points ", "Points\xa0").replace(",101,", ",101.0,"),
        header_in_capitals,
    ],
)
def test_sheets_as_spreadsheets_save_them(tmp_path, clean, resave):
    assert people(tmp_path, resave(clean)) == people(tmp_path, clean) != []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\ns1,Étudiant 001\n".encode("cp1252"), "CSV UTF-8"),
        (b"a,b\n1,2\n", "no header row"),
        (b"id,name\ns1,001, Student\n", "line 2 has more cells"),
        (b'id,name\ns1,"Student 001\ns2,Student 002\n', "line 2: check the quotes"),
        (b"id,name\ns1,Student 001\ns1,Student 002\n", "lines 2 and 3"),
        (b"id,name\n1.23E+11,Student 001\n", "rounded"),
        (b"id,name\n../up,Student 001\n", "name of a folder"),
    ],
)
def test_unclear_sheets_name_the_cause(tmp_path, content, cause):
    (tmp_path / "sheet.csv").write_bytes(content)
    with pytest.raises(CourseError, match=cause):
        read_roster(read_sheet(tmp_path / "sheet.csv"))
