"""A grade is final only if it is of the present work, suite and settings, and not in doubt."""

import errno
import os
import shutil
import sqlite3
import zipfile

import pytest

from autograder.authoring.build import build
from autograder.course.exchange import run_exchange
from autograder.course.finality import read_grades
from autograder.course.grade_class import grade_class
from autograder.course.late import commands
from autograder.course.settle import Answer, settle
from autograder.errors import CourseError
from autograder.files import read_tree
from autograder.intake import size_limits
from autograder.lms.canvas_feedback import as_uploaded
from autograder.lms.collect import collect
from autograder.lms.outbox import pack_feedback
from autograder.reports.class_report import write_report
from autograder.reports.feedback_page import write_feedback
from autograder.workers.start import Options

from support import quiz
from support.exchange import into_exchange
from support.lms import write_zip

EARLY, DUE, LATE = "2020-03-27 10:00", "2020-03-27 12:00", "2020-03-27 13:00"
WHY, CODE = "written-why", "warmup-check"


def grade(course, **options):
    return grade_class(quiz.find(course), Options(1), **options)


def grades(course):
    return {each.student: each for each in read_grades(quiz.find(course))}


def standing(course, student):
    """The status, and the score as the most lenient export gives it."""
    found = grades(course)[student]
    return found.status, found.exported_score(unfinished=True, missing_zero=True)


def told(course, student):
    return " ".join(grades(course)[student].notices)


def hand_in(course, student, stamp, *answers, arrived=None):
    files = quiz.work(course, *answers) | {"submission_secret.txt": f"{student} {stamp}".encode()}
    return into_exchange(quiz.find(course), student, stamp, files, arrived)


def collect_exchange(course):
    return run_exchange(quiz.find(course), "Collect", update=True)


@pytest.fixture(scope="module")
def marked(pristine_quiz, tmp_path_factory):
    """Student a has 5 of 5, and b has 3."""
    course = shutil.copytree(pristine_quiz, tmp_path_factory.mktemp("marked") / "course")
    hand_in(course, "a", EARLY, "right")
    hand_in(course, "b", EARLY, "median")
    collect_exchange(course)
    grade(course)
    for student in "ab":
        quiz.mark(course, student, WHY, 2)
    write_feedback(quiz.find(course), Options(1))
    assert [standing(course, student) for student in "ab"] == [("final", 5), ("final", 3)]
    return course


@pytest.fixture
def course(marked, tmp_path):
    return shutil.copytree(marked, tmp_path / "course")


@pytest.mark.parametrize(
    "change",
    [
        lambda course: quiz.set_test_points(course, 7),
        quiz.accept_median,
        lambda course: quiz.edit(course / "solutions/quiz/warmup.py", "np.mean", "np.average"),
        lambda course: (course / "source/quiz/data.csv").write_text("1"),
        lambda course: quiz.edit(course / "tests/hidden/quiz/cases.json", r"\[0\]", "[1]"),
    ],
)
def test_any_change_to_the_assignment_takes_the_scores_back(course, change):
    change(course)
    assert standing(course, "a") == ("not-graded", None)
    assert "changed since this was graded. Run `autograder grade`" in told(course, "a")


@pytest.mark.slow
def test_no_stale_score_leaves_by_either_route(course, run):
    quiz.set_test_points(course, 7)
    run("build")
    for export in (lambda: run("export", "--unfinished"), lambda: run.nbgrader("export")):
        export()
        row = run.exported()["a"]
        assert (row["status"], row["score"], row["raw_score"]) == ("not-graded", "", "")
    run("report", "quiz")
    assert "0 with a score" in (course / "reports/quiz.html").read_text()
    pages = read_tree(course / "feedback")
    for command in ("release_feedback", "generate_feedback"):
        assert run.nbgrader(command, "quiz", status=1)
        assert (
            list(course.glob("*/**/feedback/*.html")) + list(course.glob("feedback/**/*.html"))
            == []
        )
    assert pages and "No page for a, b" in run("feedback", "quiz", status=1).stderr
    run("grade", "quiz")
    run("export")
    assert [run.exported()["a"][name] for name in ("score", "max_score")] == ["10.0", "10.0"]


def test_a_page_older_than_the_marks_is_neither_linked_nor_released(course):
    quiz.mark(course, "b", WHY, 1)
    assert write_report(quiz.find(course))[1] == 1
    with pytest.raises(CourseError, match="pages of b were older"):
        run_exchange(quiz.find(course), "ReleaseFeedback")
    (released,) = (course / "exchange/perceptrons/feedback").iterdir()
    assert "5 / 5" in released.read_text()


def test_scores_that_nbgrader_rewrote_are_graded_again(course):
    with sqlite3.connect(course / "gradebook.db") as database:
        database.execute("UPDATE grade SET auto_score = 0 WHERE auto_score = 3")
    assert standing(course, "a") == ("not-graded", None)
    assert grade(course).redone == ["a"]
    assert standing(course, "a") == ("final", 5)


@pytest.mark.parametrize(("points", "scaled"), [(1, 4), (4, 7)])
def test_marks_on_an_old_scale_need_a_person(course, points, scaled):
    quiz.set_question_points(course, points)
    build(quiz.find(course))
    grade(course)
    assert standing(course, "a") == ("held", None)
    assert f"given 2 by hand out of 2, but is now worth {points}" in told(course, "a")
    quiz.mark(course, "b", WHY, 1)
    assert standing(course, "b") == ("final", 2)
    if points == 1:
        with pytest.raises(CourseError, match="Add --scale"):
            settle(quiz.find(course), "a", Answer())
    settle(quiz.find(course), None, Answer(scale=True))
    assert (standing(course, "a"), standing(course, "b")) == (("final", scaled), ("final", 2))


def test_a_mark_above_the_points_is_held_but_extra_credit_is_not(course):
    quiz.mark(course, "a", WHY, 20)
    quiz.mark(course, "b", WHY, 2, extra_credit=1)
    assert (standing(course, "a"), standing(course, "b")) == (("held", None), ("final", 4))


@pytest.mark.parametrize("mark", [(2, None), (None, 1)], ids=["override", "extra credit"])
@pytest.mark.parametrize("cause", ["regrade", "resubmission"])
@pytest.mark.slow
def test_an_override_needs_a_person_once_the_automatic_score_moves(course, cause, mark):
    quiz.mark(course, "b", CODE, *mark)
    if cause == "regrade":
        quiz.accept_median(course)
    else:
        quiz.submit(course, "b", "right")
    assert "automatic score has since gone from 1 to 3" in grade(course).notices["b"][0]
    assert (standing(course, "a"), standing(course, "b")) == (("final", 5), ("held", None))
    assert list(write_feedback(quiz.find(course), Options(1))[0]) == ["a"]
    settle(quiz.find(course), "b", Answer())
    assert standing(course, "b") == ("final", 4 if mark[0] else 6)


def test_an_override_outlasts_a_regrade_that_changes_nothing(course):
    quiz.mark(course, "b", CODE, 2)
    grade(course, force=True)
    assert standing(course, "b") == ("final", 4)


def test_settling_from_the_command_line(course, run):
    quiz.mark(course, "b", CODE, 2)
    quiz.submit(course, "b", "right")
    grade(course)
    assert "b: warmup was given 2 by hand" in run("settle", "quiz").stdout
    assert "from 0 to 3" in run("settle", "quiz", "b", "warmup=4", status=1).stderr
    assert "b: held -> 5" in run("settle", "quiz", "b", "warmup=auto").stdout
    assert "nothing to settle" in run("settle", "quiz", "--all", status=1).stderr


def test_work_that_is_gone_has_no_score_and_keeps_its_marks(course):
    (course / "submitted/a").rename(course / "submitted/renamed")
    assert grade(course, force=True).results["a"].status == "missing"
    assert standing(course, "a") == ("held", None)
    assert "The same files are under renamed" in told(course, "a")
    assert "graded for a, whose folder is gone" in told(course, "renamed")
    write_feedback(quiz.find(course), Options(1), only={"a"})
    assert list(course.glob("feedback/a/*/*.html")) == []
    settle(quiz.find(course), "a", Answer())
    assert standing(course, "a") == ("missing", 0)
    (course / "submitted/renamed").rename(course / "submitted/a")
    assert standing(course, "a") == ("final", 5)


def test_work_that_is_too_large_to_collect_is_on_record(course):
    for student in ("a", "new"):
        folder = hand_in(course, student, LATE)
        for number in range(size_limits.MAX_FILES):
            (folder / f"{number}.txt").touch()
    collect_exchange(course)
    assert [grade(course).results[student].status for student in ("a", "new")] == ["unreadable"] * 2
    for student in ("a", "new"):
        assert standing(course, student) == ("unreadable", None)
        assert "left in the exchange. There are more files than" in told(course, student)
    assert collect_exchange(course).collected == []
    for file in folder.glob("[0-9]*.txt"):
        file.unlink()
    assert collect_exchange(course).collected == ["new"]


def test_work_that_cannot_be_stored_holds_the_older_score(course, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for student in ("b", "new"):
        hand_in(course, student, LATE)
    with monkeypatch.context() as patch, pytest.raises(CourseError, match="could not be stored"):
        patch.setattr(shutil, "copyfile", full)
        collect_exchange(course)
    for student in ("b", "new"):
        assert standing(course, student) == ("held", None)
        assert "No space left" in told(course, student)
    collect_exchange(course)
    grade(course)
    assert standing(course, "b") == ("final", 5)


def test_odd_entries_in_the_exchange_stop_nobody(course):
    (course / "exchange/perceptrons/inbound/c+quiz+no time").mkdir()
    folder = hand_in(course, "d", LATE)
    if os.geteuid() == 0:
        os.chown(folder, 54321, 54321)  # No account has this id.
    exchange = collect_exchange(course)
    assert exchange.collected == ["d"]
    assert "its name has no timestamp" in exchange.problems[0]


@pytest.mark.parametrize(("by_arrival", "score"), [(False, 5), (True, 4.5)])
def test_a_stamp_well_before_the_files_arrived_needs_a_person(course, by_arrival, score):
    hand_in(course, "a", "2020-03-27 11:00", arrived=LATE)
    hand_in(course, "b", "2020-03-27 11:00", "median", arrived="2020-03-27 11:30")
    collect_exchange(course)
    grade(course)
    assert standing(course, "a") == ("final", 5)
    shutil.rmtree(course / "replaced")
    commands.set_deadline(quiz.find(course), DUE, "UTC", percent_per_day=10)
    assert [grades(course)[student].exported_score() for student in "ab"] == [None, 3]
    assert "11:00 UTC, but its files reached the exchange Fri 2020-03-27 13:00" in told(course, "a")
    settle(quiz.find(course), "a", Answer(by_arrival=by_arrival))
    assert standing(course, "a") == ("final", score)


def test_a_backdated_version_sets_no_floor_unseen(course):
    commands.set_deadline(quiz.find(course), DUE, "UTC", percent_per_day=10)
    hand_in(course, "b", "2020-03-27 11:00", arrived=LATE)
    hand_in(course, "b", "2020-03-27 13:05")
    collect_exchange(course)
    grade(course)
    assert grades(course)["b"].status == "late-undecided"
    settle(quiz.find(course), "b", Answer(by_arrival=True))
    assert standing(course, "b") == ("final", 4.5)


@pytest.mark.root
def test_a_student_cannot_backdate_the_files_too(course):
    commands.set_deadline(quiz.find(course), DUE, "UTC", percent_per_day=10)
    os.chown(hand_in(course, "b", "2020-03-27 11:00"), 54321, 54321)
    collect_exchange(course)
    grade(course)
    assert grades(course)["b"].status == "late-undecided"


@pytest.mark.parametrize("receipts", ["name their student", "are of format 1"])
def test_a_copied_folder_sends_no_page_to_the_wrong_student(course, tmp_path, receipts):
    download = write_zip(
        tmp_path / "all.zip", {"c_3_30_quiz.ipynb": quiz.work(course)["quiz.ipynb"]}
    )
    collect(quiz.find(course), download)
    for original in ("a", "c-3"):
        if receipts == "are of format 1":
            quiz.edit(course / f"submitted/{original}/quiz/.receipt.json", '"student":"[^"]*",', "")
        shutil.copytree(course / "submitted" / original, course / f"submitted/z-{original}")
    grade(course)
    pages, warnings = write_feedback(quiz.find(course), Options(1))
    refused = {"z-a", "z-c-3"} | ({"a", "c-3"} if receipts == "are of format 1" else set())
    assert {warning.split()[3] for warning in warnings} == refused
    secrets = [(pages[name].parent / "submission_secret.txt").read_text() for name in ("a", "z-a")]
    assert [secret == f"a {EARLY}" for secret in secrets] == ["a" not in refused, False]
    sent = [zipfile.ZipFile(path) for path in pack_feedback(quiz.find(course), [], pages)[0]]
    _, page = as_uploaded(pages["c-3"].read_bytes(), quiz.find(course).submitted("c-3"))
    assert [each.read(name) for each in sent for name in each.namelist()] == (
        [] if "c-3" in refused else [page]
    )


@pytest.mark.slow
def test_only_build_draws_cases_and_it_says_so(course, run):
    cases = course / "tests/hidden/quiz/cases.json"
    before = cases.read_bytes()
    quiz.edit(course / "tests/hidden/quiz/test_warmup.py", "max_size=6", "max_size=5")
    assert "Run `autograder build`" in run("grade", "quiz", status=1).stdout
    assert (cases.read_bytes(), standing(course, "a")) == (before, ("grader-error", None))
    assert "drew new cases for 1 test(s), such as test_centres" in run("build").stdout
    assert cases.read_bytes() != before


def test_a_course_may_rename_its_folders_but_not_rearrange_them(course, run):
    def configure(line):
        with (course / "nbgrader_config.py").open("a") as file:
            file.write(f"c.CourseDirectory.{line}\n")

    configure('submitted_directory = "inbox"')
    (course / "submitted").rename(course / "inbox")
    hand_in(course, "c", LATE)
    collect_exchange(course)
    assert run.json("grade", "quiz")["c"]["score"] == 3
    assert (standing(course, "a"), (course / "submitted").exists()) == (("final", 5), False)
    configure('source_directory = "masters"')
    (course / "source").rename(course / "masters")
    assert standing(course, "a") == ("final", 5)
    configure('directory_structure = "{student_id}/{nbgrader_step}/{assignment_id}"')
    assert "CourseDirectory.directory_structure" in run("grade", "quiz", status=1).stderr


@pytest.mark.root
def test_a_read_only_course_can_be_exported(course, run, tmp_path, mount):
    commands.set_deadline(quiz.find(course), "2020-03-27 09:00", "UTC", percent_per_day=10)
    quiz.mark(course, "a", WHY, 1)  # nbgrader's copy of the penalty is now out of date.
    archive = mount("-o", "bind,ro", course)
    run("export", "--to", course / "elsewhere.csv", cwd=archive)
    assert run.exported("elsewhere.csv")["a"]["score"] == "3.6"


@pytest.mark.root
@pytest.mark.slow
def test_a_full_disk_during_collect(course, run, mount):
    disk = mount("-t", "tmpfs", "-o", "size=5m", "tmpfs")
    small = shutil.copytree(course, disk / "course")
    hand_in(small, "b", LATE)
    with (disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free)
    assert "No space left" in run("collect", "quiz", cwd=small, status=1).stderr
    assert standing(small, "b") == ("held", None)
    assert "The disk was full" in told(small, "b")
