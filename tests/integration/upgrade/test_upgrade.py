"""A course follows a kit that changes. Here the kit's one bundled assignment is `quiz`."""

import json
import shutil
import zipfile

import pytest
from typer.testing import CliRunner

from autograder.authoring import base_record
from autograder.authoring.adopt_course import add_bundled, adopt_course
from autograder.authoring.base_record import record_base, record_path
from autograder.authoring.init_course import create_course
from autograder.cli.application import app
from autograder.errors import CourseError
from autograder.files import read_tree, write_zip
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course, kit_files
from autograder.upgrade import apply, copies, upgrade_course
from autograder.upgrade.copies import FIRST_RELEASE, fixes_are_waiting
from autograder.workers.snapshot import Snapshot

from support import ROOT, notebooks, quiz

PLACES = ("source", "release", "solutions", "tests/hidden")
SOLUTION = "solutions/quiz/warmup.py"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def kit(pristine_quiz, root, tmp_path, monkeypatch):
    """Also makes the course in `root` from it, and goes there."""
    kit = shutil.copytree(pristine_quiz, tmp_path / "kit")
    write_zip(kit / FIRST_RELEASE, base_record.Base.of(quiz.find(kit)).files.items())
    monkeypatch.setattr(copies, "bundled_course", lambda: Course(kit))
    shutil.copytree(pristine_quiz, root)
    record_base(quiz.find(root), quiz.find(kit))
    monkeypatch.chdir(root)
    return kit


@pytest.fixture
def no_build(monkeypatch):
    """Saves seconds where the build decides nothing."""
    monkeypatch.setattr(upgrade_course, "build_apart", lambda _, files: files)


def command(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def prepend(path, line):
    path.write_text(f"{line}\n{path.read_text()}")


def everything(root):
    paths = (path for path in root.rglob("*") if path.name != ".autograder.lock")
    return {path: path.read_bytes() for path in paths if path.is_file()}


def edit_notebook(root, change):
    path = root / "source/quiz/quiz.ipynb"
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook))


def test_new_courses_record_their_base_where_no_student_or_worker_gets_it(tmp_path):
    made = create_course(tmp_path / "made")
    (tmp_path / "adopted").mkdir()
    added = add_bundled(adopt_course(tmp_path / "adopted"), "neurons")
    for assignment in (*made.assignments(), added):
        record = record_path(assignment).read_bytes()
        assert record not in Snapshot.of(assignment).files.values()
        assert record not in read_tree(made.root).values()
        prepend(next(assignment.suite.glob("test_*.py")), "# My edit.")
        assert copies.find_copy(assignment) and not fixes_are_waiting(assignment)
    assert (ROOT / FIRST_RELEASE).read_bytes() not in kit_files().values()


def test_the_repository_is_no_copy():
    assert not any(map(copies.find_copy, Course(ROOT).assignments()))


@pytest.mark.slow
class TestWithAChangingKit:
    @pytest.mark.parametrize("has_record", [True, False])
    def test_the_notice(self, kit, root, has_record):
        if not has_record:
            record_path(quiz.find(root)).unlink()
        prepend(root / SOLUTION, "# Mine.")
        quiz.set_test_points(root, 7)
        (kit / "source/quiz/rules.json").write_text("generated")
        assert "upgrade" not in command("grade", "quiz")
        assert "Up to date: quiz" in command("upgrade")
        prepend(kit / SOLUTION, "# A fix.")
        assert "autograder upgrade quiz" in command("grade", "quiz")

    def test_own_and_deleted_assignments_are_left_alone(self, kit, root):
        prepend(kit / SOLUTION, "# A fix.")
        record_path(quiz.find(root)).unlink()
        for path in [*root.glob("*/quiz/*.py"), *root.glob("tests/hidden/quiz/*.py")]:
            path.unlink()
        assert "Nothing to upgrade" in command("upgrade")
        for place in PLACES:
            shutil.rmtree(root / place / "quiz")
        before = everything(root)
        assert "Nothing to upgrade" in command("upgrade") and everything(root) == before

    @pytest.mark.parametrize(
        ("about", "message"),
        [
            ({"format": 1, "assignment": "quiz", "kit_version": "99.0"}, "would undo its fixes"),
            ({"format": 2}, "has format 2"),
            ({}, "is damaged"),
        ],
    )
    def test_a_record_that_cannot_be_used(self, kit, root, about, message):
        write_zip(record_path(quiz.find(root)), [("about.json", json.dumps(about).encode())])
        assert "upgrade" not in command("grade", "quiz")
        with pytest.raises(CourseError, match=message):
            command("upgrade")

    def test_two_upgrades_with_a_conflict_between(self, kit, root):
        command("new", "quiz", "--exercise", "mine")
        quiz.set_question_points(root, 5)
        (root / "tests/hidden/quiz/test_warmup.py").rename(root / "tests/hidden/quiz/test_1.py")
        quiz.set_test_points(kit, 4)
        assert "tests/hidden/quiz/test_1.py  +1 -1" in command("upgrade")
        handout = json.loads(quiz.find(root).handout_bytes())
        worth = {
            name: notebooks.cell(handout, name)["metadata"]["nbgrader"]["points"]
            for name in ("warmup-check", "written-why", "mine-check")
        }
        assert worth == {"warmup-check": 5, "written-why": 5, "mine-check": 3}
        assert "unused" not in (root / "tests/hidden/quiz/cases.json").read_text()

        quiz.edit(root / "tests/hidden/quiz/test_1.py", r"warmup=4", "warmup=6")
        quiz.set_test_points(kit, 3)
        prepend(kit / SOLUTION, "# A fix.")
        before = everything(root)
        with pytest.raises(CourseError, match=r"(?s)warmup=6.*warmup=3.*--keep tests/\S+test_1"):
            command("upgrade")
        with pytest.raises(CourseError, match="has no conflict"):
            command("upgrade", "--keep", SOLUTION)
        assert everything(root) == before
        command("upgrade", "--keep", "tests/hidden/quiz/test_1.py")
        assert "warmup=6" in (root / "tests/hidden/quiz/test_1.py").read_text()
        assert "# A fix." in (root / SOLUTION).read_text()
        assert not fixes_are_waiting(quiz.find(root))

    def test_a_merge_that_does_not_build(self, kit, root):
        prepend(kit / "tests/hidden/quiz/test_warmup.py", "import absent_module")
        before = everything(root)
        with pytest.raises(CourseError, match=r"(?s)absent_module.*Nothing was changed"):
            command("upgrade")
        assert everything(root) == before
        with pytest.raises(CourseError, match="Mend that"):
            command("upgrade", "--force")
        assert "absent_module" in (root / "tests/hidden/quiz/test_warmup.py").read_text()
        with zipfile.ZipFile(next(root.glob("backups/*.zip"))) as backup:
            assert all(backup.read(name) == before[root / name] for name in backup.namelist())
            assert "tests/hidden/quiz/test_warmup.py" in backup.namelist()

    @pytest.mark.filterwarnings("ignore:Object of type")  # From nbgrader's `add_submission`.
    def test_a_marked_question_is_not_dropped(self, kit, root, no_build):
        with open_gradebook(Course(root)) as gradebook:
            gradebook.add_student("synthetic")
            gradebook.add_submission("quiz", "synthetic")
        quiz.mark(root, "synthetic", "written-why", 1)
        edit_notebook(kit, lambda notebook: notebook["cells"].pop())
        before = everything(root)
        with pytest.raises(CourseError, match="has no cell written-why"):
            command("upgrade")
        assert everything(root) == before

    def test_dry_and_failed_runs_change_nothing(self, kit, root, no_build, monkeypatch):
        prepend(kit / SOLUTION, "# A fix.")
        (kit / "source/quiz/added.txt").write_text("New.")
        before = everything(root)
        assert "+# A fix." in command("upgrade", "--dry-run", "--diff")

        def fill_the_disk(*_):
            raise OSError("No space left on device")

        monkeypatch.setattr(apply, "record_base", fill_the_disk)
        monkeypatch.setattr(apply, "register", lambda *_: None)
        with pytest.raises(OSError, match="No space"):
            command("upgrade")
        assert everything(root) == before

        def save_meanwhile(_, files):
            prepend(root / SOLUTION, "# Just saved.")
            return files

        monkeypatch.setattr(upgrade_course, "build_apart", save_meanwhile)
        with pytest.raises(CourseError, match="saved meanwhile"):
            command("upgrade")

    def test_a_new_term_with_other_names_for_the_assignment_and_the_folders(self, kit, root):
        shutil.rmtree(root / "release")
        (root / "gradebook.db").unlink()
        (root / "source/quiz/quiz.ipynb").rename(root / "source/quiz/week1.ipynb")
        for place in ("source", "solutions", "tests/hidden"):
            (root / place / "quiz").rename(root / place / "week1")
        (root / "source").rename(root / "masters")
        with (root / "nbgrader_config.py").open("a") as config:
            config.write('c.CourseDirectory.source_directory = "masters"\n')
            config.write('c.CourseDirectory.release_directory = "out"\n')
        edit_notebook(kit, lambda notebook: notebook["cells"][0].update(source="A better text."))
        assert "masters/week1/week1.ipynb" in command("upgrade")
        assert "A better text." in (root / "out/week1/week1.ipynb").read_text()
        assert not (root / "source").exists() and not (root / "release").exists()
