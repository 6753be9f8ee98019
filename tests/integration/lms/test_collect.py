"""Downloads and rosters come in. No student code runs here."""

import errno
import shutil
import zipfile

import pytest

from autograder.course.arrival import Receipt, read_receipt, write_receipt
from autograder.course.submissions import uncollected
from autograder.errors import CourseError
from autograder.files import read_tree
from autograder.intake import size_limits
from autograder.layout import Course
from autograder.lms import download
from autograder.lms.collect import collect
from autograder.lms.renaming import restore_names
from autograder.lms.roster import read_roster
from autograder.lms.sheet import read_sheet

from support.lms import GRADEBOOK, WORKSHEET, grades_of, moodle_name, write_text, write_zip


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
    assert grades_of(neurons)["étudiantdeux-102"].lms_user_id == "102"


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
    assert grades_of(neurons)["student-001-501"].lms_user_id is None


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
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 2**20)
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
    assert "over the limit" in grades_of(neurons)["student-003-503"].remarks[0]


def test_a_damaged_download_does_not_replace_good_work(bring, neurons, tmp_path):
    bring({moodle_name(501): "DAMAGE-ME"})
    path = tmp_path / "download.zip"
    path.write_bytes(path.read_bytes().replace(b"DAMAGE-ME", b"damage-me"))
    assert "stays" in collect(neurons, path).problems[-1]
    assert work(neurons) == {"student-001-501": {"neurons.ipynb": b"DAMAGE-ME"}}
    assert uncollected(neurons) == {}


@pytest.mark.parametrize(
    ("first", "second", "is_recorded"),
    [
        (moodle_name(501), {moodle_name(501): "far too large"}, True),
        (
            moodle_name(501),
            {moodle_name(501): "old", moodle_name(501, file="b.py"): "far too large"},
            True,
        ),
        ("a_1_10_n.py", {"a_1_11_n.py": "far too large"}, True),
        ("a_1_10_n.py", {"a_1_9_n.py": "far too large"}, False),
    ],
)
def test_newer_work_that_is_left_out(bring, neurons, monkeypatch, first, second, is_recorded):
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 5)
    [student] = bring({first: "old"}).collected
    bring(second)
    assert [*work(neurons)[student].values()] == [b"old"]
    assert ("over the limit" in uncollected(neurons).get(student, "")) == is_recorded


def test_a_full_disk_is_a_failure(bring, neurons, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("autograder.lms.collect.write_tree", full)
        assert bring({moodle_name(501): "a"}).failed == ["student-001-501"]
    assert "No space" in uncollected(neurons)["student-001-501"]
    assert bring({moodle_name(501): "a"}).failed == []
    assert uncollected(neurons) == {}


@pytest.mark.parametrize("names_its_student", [True, False])
@pytest.mark.parametrize("own", ["a", "b"])
def test_a_copied_receipt_is_not_believed(bring, neurons, own, names_its_student):
    bring({"001student_101_20_n.py": "a"}, GRADEBOOK)
    copy = shutil.copytree(neurons.submitted("synthetic-01"), neurons.submitted("synthetic-02"))
    if not names_its_student:
        receipt = copy / ".receipt.json"
        receipt.write_text(receipt.read_text().replace("synthetic-01", ""))
    assert bring({"002student_102_10_n.py": own}).collected == ["synthetic-02"]
    receipt = read_receipt(copy)
    assert (receipt.student, receipt.return_prefix) == ("synthetic-02", "002student_102_10_")


UUID = "0b7e3c52-9a41-4d6f-8c1e-123456789012"


@pytest.mark.parametrize(
    ("sent", "code", "restored"),
    [
        (f"helper-{UUID}.py", "", "helper.py"),
        (f"helper-1-{UUID}.py", "import helper", "helper.py"),
        (f"data-{UUID}.tar.gz", "", "data.tar.gz"),
        ("data-1.csv", "open('data.csv')", "data.csv"),
        ("fold-1.csv", "open('fold-1.csv'), open('fold.csv')", "fold-1.csv"),
        ("fold-1.csv", "open(f'fold-{n}.csv')", "fold-1.csv"),
        ("fold-1-2.csv", "open('fold-1.csv')", "fold-1.csv"),
        (f"timestamp-{UUID}.txt", "", f"timestamp-{UUID}.txt"),
    ],
)
def test_canvas_renaming_is_undone(sent, code, restored):
    assert list(restore_names({sent: b"", "n.ipynb": code.encode()})) == [restored, "n.ipynb"]


def test_canvas_test_student_is_left_out(bring, neurons):
    done = bring({"001student_101_9_n.py": "a", "studenttest_999_10_n.py": "b"})
    assert list(grades_of(neurons)) == ["001student-101"]
    assert "Test Student" in done.problems[0]


@pytest.fixture(params=["together", "roster-first", "zip-first"])
def bring_both(request, bring):
    """Returns all that the instructor is told."""

    def bring_both(entries, roster):
        steps = {
            "together": [(entries, roster)],
            "roster-first": [(None, roster), (entries, None)],
            "zip-first": [(entries, None), (None, roster)],
        }
        return " ".join(p for step in steps[request.param] for p in bring(*step).problems)

    return bring_both


def worksheet(*rows, columns="Full name"):
    lines = (f"Participant {row},-\n" for row in rows)
    return f"Identifier,{columns},Last modified (submission)\n{''.join(lines)}"


@pytest.mark.parametrize("default", [{}, {"Default group_assignsubmission_file/a_7_1_n.py": "d"}])
def test_a_teams_work_goes_to_nobody_while_its_members_are_unknown(bring_both, neurons, default):
    entries = {moodle_name(7, "Team A"): "a", moodle_name(8, "Team B"): "b"} | default
    for _ in range(2):
        assert "'Team A' is" in bring_both(entries, worksheet("7,Student 007", "9,Student 009"))
        everyone = grades_of(neurons)
        assert sorted(work(neurons)) == ["default-group"] * len(default) + ["team-a-7", "team-b-8"]
        assert (everyone["team-a-7"].first_name, len(everyone)) == ("Team", 4 + len(default))
        assert read_receipt(neurons.submitted("team-a-7")).return_prefix == ""


@pytest.mark.parametrize(
    ("listed", "in_zip"),
    [
        ("Étudiant Müller", "Etudiant Mueller"),
        ("Słuchacz Żółty", "Sluchacz Zolty"),
        ("Étudiant Un", "E\u0301tudiant Un"),
        ("Étudiant Un", "\ufffdtudiant Un"),
        ("L'Élève Un_Deux", "LÉlève Un Deux"),
        ('"001, Student"', "Student 001"),
        ("Student Middle 001", "001 Student"),
        ("Student 001", "Team A-Student 001"),
        ("Student 001", "Participant"),
        ("学生 一", "一学生"),
    ],
)
def test_spellings_of_one_name(bring_both, neurons, listed, in_zip):
    assert bring_both({moodle_name(7, in_zip): "a"}, worksheet(f"7,{listed}")) == ""
    assert list(grades_of(neurons)) == list(work(neurons))


@pytest.mark.parametrize(
    ("listed", "in_zip"), [("Student 012", "Student 021"), ("Student A", "A"), ("学生 1", "小组 1")]
)
def test_similar_names_are_not_one(bring_both, neurons, listed, in_zip):
    assert "for a team" in bring_both({moodle_name(7, in_zip): "a"}, worksheet(f"7,{listed}"))
    assert len(grades_of(neurons)) == 2


def test_a_teams_work_in_a_students_folder_is_held(bring, neurons):
    bring(roster=WORKSHEET)
    address = "Team A_501_assignsubmission_file_/"
    write_receipt(neurons.submitted("student-001-501"), Receipt(return_prefix=address))
    bring({moodle_name(501, "Team A"): "a"})
    assert "that of 'Team A'" in uncollected(neurons)["student-001-501"]


def test_a_new_name_with_the_same_address(bring, neurons):
    bring({moodle_name(501): "a"}, WORKSHEET)
    renamed = WORKSHEET.replace("Student 001", "Renamed One")
    assert bring({moodle_name(501, "Renamed One"): "b"}, renamed).collected == ["student-001-501"]


def test_canvas_ids_are_checked_against_names(bring_both, neurons):
    told = bring_both({"teama_101_8_n.py": "a", "003student_102_9_n.py": "b"}, GRADEBOOK)
    assert "Canvas names this work 'teama'" in told and "the id 102 belongs to" in told
    everyone = grades_of(neurons)
    owners = {files["n.py"]: everyone[s].lms_user_id for s, files in work(neurons).items()}
    assert owners == {b"a": "101", b"b": None}


def test_a_draft_is_noted_until_it_is_submitted(bring, bring_both, neurons):
    drafted = WORKSHEET.replace("s1@example.org,Submitted", "s1@example.org,Draft (not submitted)")
    entries = {moodle_name(501): "a", moodle_name(502): "b"}
    assert bring_both(entries, drafted).count("Draft") == 1
    assert [read_receipt(neurons.submitted(s)).draft for s in work(neurons)] == [True, False]
    for roster in (WORKSHEET.replace("11:58", "11:59"), drafted):
        bring(roster=roster)
        assert not read_receipt(neurons.submitted("student-001-501")).draft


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
    assert grades_of(neurons)["a-1"].timestamp is None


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
    everyone = grades_of(neurons).values()
    assert len(everyone) == size
    assert [(g.first_name, g.last_name) for g in everyone if g.status != "missing"] == [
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
    assert list(grades_of(neurons)) == ["s1", "s2"]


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
