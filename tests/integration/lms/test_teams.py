"""Work that is handed in once counts for a whole team, and for nobody else."""

import io
import json
import shutil
import zipfile

import nbformat
import pytest

from autograder.course.exchange import run_exchange
from autograder.course.final_grade import by_student
from autograder.course.finality import read_grades
from autograder.course.grade_class import grade_class
from autograder.course.late.commands import extend, set_deadline
from autograder.course.settle import Answer, settle
from autograder.course.submissions import note_uncollected
from autograder.course.teams.choose import choose_hand_in
from autograder.errors import CourseError
from autograder.files import write_tree
from autograder.gradebook.book import open_book
from autograder.lms.collect import collect
from autograder.lms.grade_export import Choices, grade_file
from autograder.lms.hand_in_times import set_hand_in_times
from autograder.lms.outbox import pack_feedback
from autograder.lms.teams import set_teams
from autograder.reports.feedback_page import write_feedback
from autograder.workers.start import Options

from support import quiz
from support.commands import Commands
from support.exchange import into_exchange
from support.lms import GRADEBOOK, moodle_name, write_text, write_zip

pytestmark = pytest.mark.slow
TEAMS = "student,team\na1,Team A\na2,Team A\nb1,Team B\nb2,Team B\n"
GROUP_SET = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"001, Student",101,9001,synthetic-01,A,Team A,55,
"002, Student",102,9002,synthetic-02,A,Team A,55,
"003, Student",103,9003,synthetic-03,A,Team B,56,
"""


@pytest.fixture
def assignment(pristine_quiz, tmp_path):
    return quiz.find(shutil.copytree(pristine_quiz, tmp_path / "course"))


@pytest.fixture
def saved(tmp_path):
    return lambda text: write_text(tmp_path / "file.csv", text)


@pytest.fixture
def bring(assignment, tmp_path, saved):
    def bring(entries=None, roster=None):
        archive = entries and write_zip(tmp_path / "download.zip", entries)
        return collect(assignment, archive, roster and saved(roster))

    return bring


def notebook(assignment, code="right", written=""):
    """A right one earns 3, and needs no marking unless it has a written answer."""
    return quiz.work(assignment.course.root, code, written)["quiz.ipynb"]


def standing(assignment):
    grades = by_student(read_grades(assignment))
    return {g.student: g.score if g.status == "final" else str(g.status) for g in grades}


def whose_work(assignment):
    return {m.student: grade.student for grade in read_grades(assignment) for m in grade.members}


def in_gradebook(assignment):
    with open_book(assignment) as book:
        return sorted(book.submissions())


def worksheet(*groups, time="2020-03-05 12:00"):
    rows = (f'Participant {n},Student {n},"{g}",{time},\n' for n, g in enumerate(groups, start=7))
    return f"Identifier,Full name,Group,Last modified (submission),Grade\n{''.join(rows)}"


def feedback_zip(assignment):
    pages, _ = write_feedback(assignment, Options(1))
    (path,), _ = pack_feedback(assignment, read_grades(assignment), pages)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_moodle_groups_from_download_to_import(assignment, bring, saved):
    sheet = worksheet("Team B", "Team A", "Team A", "Team B").replace("12:00", "13:00", 1)
    set_deadline(assignment, "2020-03-05 12:30", "UTC", percent_per_day=10)
    right, wrong = notebook(assignment, written="Because."), notebook(assignment, "nothing")
    bring({moodle_name(7, "Team A", "q.ipynb"): right, moodle_name(8, "Team B", "q.ipynb"): wrong})
    bring(roster=sheet)
    grade_class(assignment, Options(1))
    assert in_gradebook(assignment) == ["team-a-7", "team-b-8"]
    settle(assignment, "Student 8", Answer(["written-why=2"]))
    settle(assignment, "Student 7", Answer(["warmup=1"]))
    for template in (None, saved(sheet)):
        header, *rows = grade_file(assignment, "moodle", template, Choices()).table
        grades = {row[0][12:]: row[header.index("Grade")] for row in rows}
        assert grades == {"7": "0.9", "8": "5", "9": "5", "10": "0.9"}

    moved = saved(sheet.replace('8,"Team A"', '8,"Team B"'))
    made = grade_file(assignment, "moodle", moved, Choices(missing_zero=True))
    assert list(made.held_back.values()) == [["student-8-8"]] and made.filled == 3
    pages = feedback_zip(assignment)
    assert len(pages) == 2
    assert b"(Student 8, Student 9)" in pages["Team A_7_assignsubmission_file_/quiz-feedback.html"]


@pytest.mark.parametrize("order", ["together", "roster-first", "zip-first"])
def test_a_groups_id_is_never_a_participants(assignment, bring, order):
    entries = {moodle_name(7, "R D, 1.1"): "a", moodle_name(8, "R D, 11"): "b"}
    sheet = worksheet("R_D, 11", "R_D, 1.1", "R_D, 1.1", "No work")
    steps = {"together": [(entries, sheet)], "roster-first": [(None, sheet), (entries, None)]}
    for step in steps.get(order, [(entries, None), (None, sheet)]):
        bring(*step)
    files = {
        student: (assignment.submitted(team) / "neurons.ipynb").read_text()
        for student, team in whose_work(assignment).items()
    }
    assert files == {"student-7-7": "b", "student-8-8": "a", "student-9-9": "a"}
    assert standing(assignment)["student-10-10"] == "missing"


def test_a_member_follows_the_worksheet_to_a_group_that_handed_in_earlier(assignment, bring):
    bring({moodle_name(1, "A"): "a", moodle_name(2, "B"): "b"}, worksheet("A", "A", "B"))
    told = bring(roster=worksheet("B", "A", "B", time="2020-03-01 12:00")).problems
    assert "student-7-7 has moved from A to B." in told
    assert whose_work(assignment)["student-7-7"] == "b-2"


def test_groups_that_cannot_be_told_apart_are_held_until_a_file_tells(assignment, bring, saved):
    entries = {moodle_name(1, "A"): "a", moodle_name(2, "A"): "b"}
    entries["Default group_assignsubmission_file/q.py"] = "c"
    bring(entries, worksheet("A", "A", "Default group"))
    assert whose_work(assignment) == {}
    assert [s for name, s in standing(assignment).items() if "student" in name] == ["held"] * 3
    set_teams(assignment, saved("student,team\na-1,X\nStudent 7,X\na-2,Y\nStudent 8,Y\n"))
    assert whose_work(assignment) == {"student-7-7": "a-1", "student-8-8": "a-2"}
    assert standing(assignment)["student-9-9"] == "held"


def test_older_moodles_repeat_the_work_for_each_member(assignment, bring):
    bring({moodle_name(n, f"A-Student {n}"): "a" for n in (7, 8)}, worksheet("A", "A", "B", "B"))
    assert whose_work(assignment) == dict.fromkeys(["student-7-7", "student-8-8"], "student-7-7")


def test_a_group_column_alone_makes_no_team(assignment, bring):
    bring({moodle_name(7, "Student 7"): "a"}, worksheet("A", "A"))
    assert whose_work(assignment) == {}


def test_canvas_groups_with_their_times(assignment, bring, saved):
    set_deadline(assignment, "2020-03-05 12:00", "Europe/Berlin", percent_per_day=10)
    archive = io.BytesIO()
    write_zip(archive, {"quiz.ipynb": notebook(assignment)})
    entries = {"teama_LATE_102_1_q.ipynb": notebook(assignment), "teama_LATE_102_2_x.txt": ""}
    bring(entries | {"teamb_103_3_all.zip": archive.getvalue()})
    set_teams(assignment, saved(GROUP_SET))
    grade_class(assignment, Options(1))
    assert list(standing(assignment).values()) == ["late-undecided"] * 2 + [3]

    times = "user_id,submitted_at\n101,2020-03-06T11:30:00Z\n101,2020-03-01 10:00\n103,\n7,{}\n"
    with pytest.raises(CourseError, match=r"Nothing was changed.*line 5.*could be"):
        set_hand_in_times(assignment, saved(times.format("03/05/2020 10:00")))
    _, count, (unknown,) = set_hand_in_times(assignment, saved(times.format("2020-03-01 10:00")))
    assert count == 1 and "no student '7'" in unknown
    sheet = saved(
        GRADEBOOK.replace("Quiz", "Other").replace("Neurons", "Quiz").replace("40.", "5.")
    )
    rows = grade_file(assignment, "canvas", sheet, Choices()).table[2:]
    assert [(row[1], row[-1]) for row in rows] == [("101", "2.4"), ("102", "2.4"), ("103", "3")]

    returned = feedback_zip(assignment)
    page = json.loads(returned["teama_LATE_102_1_quiz-feedback.ipynb"])
    nbformat.validate(page)
    assert "2.4 / 5" in page["cells"][0]["outputs"][0]["data"]["text/html"]
    with zipfile.ZipFile(io.BytesIO(returned["teamb_103_3_quiz-feedback.zip"])) as inner:
        assert b"3 / 5" in inner.read("feedback.html")

    bring({"teama_LATE_102_4_q.ipynb": notebook(assignment, "median")})
    _, count, notices = set_hand_in_times(assignment, saved(times.format("")))
    assert count == 0 and "that of earlier work" in notices[0]


def test_work_that_canvas_gives_to_another_team_is_held(assignment, bring, saved):
    set_teams(assignment, saved(GROUP_SET))
    bring({"teamb_102_1_q.ipynb": "b"})
    (team,) = (grade for grade in read_grades(assignment) if grade.members)
    assert team.awaits("held") and "as that of Team B" in team.notices[0]


def test_teams_in_the_exchange(assignment, saved):
    run = Commands(assignment.course.root)

    def hand_in(student, stamp, code):
        files = {
            "quiz.ipynb": notebook(assignment, code),
            "submission_secret.txt": student.encode(),
        }
        into_exchange(assignment, student, f"2020-03-{stamp} 12:00", files)
        run_exchange(assignment, "Collect", update=True)

    set_deadline(assignment, "2020-03-05 12:00", "UTC", percent_per_day=50)
    hand_in("a1", "04", "right")
    hand_in("a2", "09", "right")
    hand_in("b1", "06", "right")
    grade_class(assignment, Options(1))
    assert "check the spelling: b2" in run("teams", "quiz", saved(TEAMS)).stderr
    assert in_gradebook(assignment) == ["a1", "b1"]
    assert standing(assignment) == {"a1": 3, "a2": 3, "b1": 1.5, "b2": 1.5}
    extend(assignment, "b2", by="1d")
    assert standing(assignment)["b1"] == 3
    assert "of b2 are in feedback/" in run("feedback", "quiz", "--release").stderr
    assert (assignment.feedback("a2") / "submission_secret.txt").read_text() == "a2"
    assert "Team B (b1, b2)" in assignment.feedback_page("b2").read_text()

    hand_in("a2", "10", "nothing")
    grade_class(assignment, Options(1))
    assert in_gradebook(assignment) == ["a2", "b1"]
    assert standing(assignment) == {"a1": "held", "a2": "held", "b1": 3, "b2": 3}
    write_feedback(assignment, Options(1))
    assert not assignment.feedback_page("a1").exists()
    choose_hand_in(assignment, None)
    assert standing(assignment)["a1"] == 3, "What a teammate earned on time stands"
    run("export", "quiz")
    assert [row["team"] for row in run.exported().values()] == ["Team A"] * 2 + ["Team B"] * 2

    note_uncollected(assignment, "b2", "Too large.")
    assert standing(assignment)["b1"] == "held"
    settle(assignment, "b2", Answer())
    assert standing(assignment)["b1"] == 3
    shutil.rmtree(assignment.submitted("b1"))
    assert standing(assignment)["b2"] == "held"


def test_a_choice_lapses_when_a_hand_in_changes(assignment, saved):
    set_teams(assignment, saved(TEAMS))
    for student in ("a1", "a2"):
        write_tree(assignment.submitted(student), {"quiz.py": student.encode()})
    choose_hand_in(assignment, "a1")
    assert whose_work(assignment)["a2"] == "a1" and not read_grades(assignment)[0].awaits("held")
    write_tree(assignment.submitted("a2"), {"quiz.py": b"newer"})
    assert read_grades(assignment)[0].awaits("held")
    with pytest.raises(CourseError, match="not one of several"):
        choose_hand_in(assignment, "b1")


def test_work_changes_team_only_when_asked(assignment, saved):
    write_tree(assignment.submitted("a1"), {"quiz.py": b""})
    set_teams(assignment, saved(TEAMS))
    swapped = "student,team\na1,Team B\na2,Team A\nb1,Team A\nb2,Team B\n"
    with pytest.raises(CourseError, match="--move-work"):
        set_teams(assignment, saved(swapped))
    set_teams(assignment, saved(TEAMS.replace("Team", "Renamed")))
    assert whose_work(assignment) == {"a1": "a1", "a2": "a1"}
    set_teams(assignment, saved(swapped), move_work=True)
    assert whose_work(assignment) == {"a1": "a1", "b2": "a1"}
    set_teams(assignment, None)
    assert whose_work(assignment) == {}


def test_a_file_of_teams_is_read_as_saved_or_refused_whole(assignment, bring, saved):
    bring({"001student_101_1_q.py": ""}, GRADEBOOK)
    for text, cause in {
        "student,team\nsynthetic-01,A\n101,B\n": "line 3: synthetic-01 is in both A and B",
        "student,team\nsynthetic-01,A\nNo Body,A\n": "line 3: the gradebook has no student",
        "id,name,team\n101,Student 002,A\n": "that of Student 001, not of Student 002",
        "team,member 1,member 2\nA,x,y\n": "no header row",
    }.items():
        with pytest.raises(CourseError, match=cause):
            set_teams(assignment, saved(text))
    assert whose_work(assignment) == {}
    set_teams(
        assignment, saved("\ufeffTeams\r\nGroup;Student\r\nA ; 101\r\na;002, Student\r\n;103")
    )
    assert whose_work(assignment) == dict.fromkeys(["synthetic-01", "synthetic-02"], "synthetic-01")
