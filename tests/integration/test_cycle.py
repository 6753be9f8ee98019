"""A right, a wrong and a blank notebook, from release to exported grades, by both routes."""

import pytest

from autograder.course.handout.tidy_folder import tidy_folder
from autograder.files import read_tree
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course

from support import notebooks, slow

CLASS = {"right": notebooks.answered(), "wrong": notebooks.wrong(), "blank": notebooks.blank()}


def student_side(run, step, student):
    home = run.course.parent / student
    home.mkdir(exist_ok=True)
    places = [f"--Exchange.assignment_dir={home}", f"--Exchange.cache={home}/cache"]
    run.nbgrader(step, "neurons", f"--CourseDirectory.student_id={student}", *places)
    return home / "neurons"


def hand_in(run, by_stock):
    """One student uses the real commands. For speed, the others use the same exchange classes."""
    from autograder.course.exchange import run_exchange

    assignment = Course(run.course).assignment("neurons")
    for student, notebook in CLASS.items():
        home = run.course.parent / student
        if by_stock and student == "wrong":
            fetched = student_side(run, "fetch_assignment", student)
            assert read_tree(fetched) == tidy_folder(assignment)
            (fetched / "neurons.ipynb").write_bytes(notebooks.as_bytes(notebook))
            student_side(run, "submit", student)
        else:
            (home / "neurons").mkdir(parents=True)
            (home / "neurons/neurons.ipynb").write_bytes(notebooks.as_bytes(notebook))
            run_exchange(
                assignment, "Submit", student, assignment_dir=str(home), cache=f"{home}/cache"
            )


@pytest.mark.parametrize("route", ["autograder", slow("nbgrader")])
def test_the_whole_cycle(run, course, route):
    (course / "gradebook.db").unlink()
    if route == "autograder":
        run("release", "neurons")
        hand_in(run, by_stock=False)
        run("collect", "neurons")
        run("grade", "neurons")
    else:
        released = read_tree(course / "release")
        run.nbgrader("generate_assignment", "neurons", "--force")
        assert read_tree(course / "release") == released
        run.nbgrader("release_assignment", "neurons")
        hand_in(run, by_stock=True)
        run.nbgrader("collect", "neurons")
        run.nbgrader("autograde", "neurons")

    with open_gradebook(Course(course)) as gradebook:
        scores = {name: gradebook.find_submission("neurons", name).score for name in CLASS}
        assert scores == {"right": 30, "wrong": 29.5, "blank": 0}
        for grade in gradebook.find_submission_notebook("neurons", "neurons", "wrong").grades:
            if grade.needs_manual_grade:
                grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()

    if route == "autograder":
        run("feedback", "neurons", "--release")
        run("export")
    else:
        run.nbgrader("generate_feedback", "neurons")
        run.nbgrader("release_feedback", "neurons")
        run.nbgrader("export")
    (page,) = student_side(run, "fetch_feedback", "wrong").glob("feedback/*/neurons.html")
    assert "34.5 / 40" in page.read_text()
    assert "gives -1 where z is exactly 0" in page.read_text()
    rows = {name: (row["raw_score"], row["status"]) for name, row in run.exported().items()}
    assert rows == {
        "right": ("30.0", "unmarked"),
        "wrong": ("34.5", "final"),
        "blank": ("0.0", "final"),
    }
    assert run.exported()["wrong"]["score"] == "34.5"


@pytest.mark.slow
def test_validate_runs_the_self_checks(run, course):
    (course / "release/neurons/wrong.ipynb").write_bytes(notebooks.as_bytes(notebooks.wrong()))
    output = run.nbgrader(
        "validate", "source/neurons/neurons.ipynb", "release/neurons/wrong.ipynb"
    ).stdout
    assert output.count("Success! Your notebook passes all the tests.") == 1
    assert "VALIDATION FAILED ON 1 CELL" in output


@pytest.mark.slow
def test_without_the_courses_configuration_test_cells_give_nothing(run, course):
    (course / "nbgrader_config.py").write_text("c = get_config()\n")
    run.submit("right", notebooks.answered(written=None))
    run.nbgrader("autograde", "neurons")
    with open_gradebook(Course(course)) as gradebook:
        assert gradebook.find_submission("neurons", "right").score == 0


def test_collect_follows_no_link_and_keeps_replaced_work(run, course):
    inbound = course / "exchange/perceptrons/inbound"
    for hour, notebook in ((10, notebooks.wrong()), (11, notebooks.answered())):
        stamp = f"2027-01-01 {hour}:00:00.000000 UTC"
        folder = inbound / f"synthetic-1+neurons+{stamp}+abc"
        folder.mkdir(parents=True)
        (folder / "timestamp.txt").write_text(stamp)
        (folder / "neurons.ipynb").write_bytes(notebooks.as_bytes(notebook))
        (folder / "answers.py").symlink_to(course / "solutions/neurons/sgd.py")
        (inbound / f"thief+neurons+{stamp}+abc").symlink_to(course / "source/neurons")
        run.nbgrader("collect", "neurons", "--update") if hour == 10 else run("collect", "neurons")
    assert (course / "submitted/synthetic-1/neurons/answers.py").is_symlink()
    assert not (course / "submitted/thief").exists()
    (kept,) = (course / "replaced/synthetic-1/neurons").glob("*/neurons.ipynb")
    assert kept.read_bytes() == notebooks.as_bytes(notebooks.wrong())


def test_names_stay_text_in_the_export(run, course):
    run.submit("=1+1", notebooks.blank())
    run("grade", "neurons")
    with open_gradebook(Course(course)) as gradebook:
        gradebook.update_or_create_student(
            "=1+1", last_name='Student, "Synthetic"', first_name="@x"
        )
    run("export")
    row = run.exported()["'=1+1"]
    assert (row["last_name"], row["first_name"], row["score"]) == (
        'Student, "Synthetic"',
        "'@x",
        "0.0",
    )
