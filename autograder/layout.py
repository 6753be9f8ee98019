"""Where things are in a course folder."""

import json
import os
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder import master_cells, settings
from autograder.adaptation import labels, renames
from autograder.adaptation.notebook import adapt_notebook
from autograder.errors import CourseError, NoCourse
from autograder.files import Files, digest, read_tree, visible_files

PACKAGE = Path(__file__).resolve().parent
CASES_FILE = "cases.json"
LAST_BUILT = ".last-built"
"""In a worker's copy of a course: the solutions edited since the last build, as they were, or an
ordinary assignment's source notebooks. No grade is out of date for a change to them."""
RUNNER_FILES = ("selfcheck.py", "test_selfcheck.py")
"""The self-check runner, which is released with every assignment."""
MARKING_GUIDE = "marking.md"
"""Among an assignment's solutions. It changes no automatic score."""
NBGRADER_CONFIG = "nbgrader_config.py"
MASTER_CELLS = "master-cells"
"""In a copy of a course that has no gradebook: a file of `Masters` for an ordinary assignment."""
_CHECK_FILES = ("checks.py", "public_checks.py")
_NO_TIMEOUT_SECONDS = 600
_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"


def runner_files() -> Files:
    """The runner as this version of the kit has it."""
    return {name: (PACKAGE / "student" / name).read_bytes() for name in RUNNER_FILES}


def _plain(configured: Any, default: Any) -> Any:
    """A list or dict that the configuration extends or updates has no value of its own."""
    return (
        configured.get_value(default) if hasattr(configured, "get_value") else configured or default
    )


def kit_files() -> Files:
    """The kit, less a wheel's copy of a whole course, which has solutions."""
    return {n: data for n, data in read_tree(PACKAGE).items() if not n.startswith("bundled/")}


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def here(cls) -> Course:
        """The course that holds the working directory."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / settings.FILE_NAME).is_file():
                course = cls(folder.resolve())
                if not (folder / NBGRADER_CONFIG).is_file():
                    raise CourseError(f"The course in {folder} has no {NBGRADER_CONFIG}.")
                _ = course.nbgrader_config  # Raises if the folders are not where the kit looks.
                return course
        raise NoCourse(
            f"This is not a course folder: it has no {settings.FILE_NAME}. "
            "Change to one, or make one with `autograder init DIR`. In an nbgrader course, "
            "`autograder init .` adopts it."
        )

    @property
    def suites(self) -> Path:
        return self.root / "tests" / "hidden"

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.read_settings(self.root, lambda name: Assignment(self, name).limits)

    @cached_property
    def nbgrader_config(self) -> Config:
        """Read without importing nbgrader, which is slow. Copy it before changing it."""
        config = Config()
        if not (self.root / NBGRADER_CONFIG).is_file():  # A worker's copy has the usual layout.
            return config
        for folder in (*map(Path, reversed(jupyter_config_path())), self.root):
            try:
                if (folder / NBGRADER_CONFIG).is_file():
                    config.merge(PyFileConfigLoader(NBGRADER_CONFIG, str(folder)).load_config())
            except Exception as error:
                shown = NBGRADER_CONFIG if folder == self.root else folder / NBGRADER_CONFIG
                raise CourseError(f"{shown} cannot be read: {error}") from error
        if Path(config.CourseDirectory.get("directory_structure", _STRUCTURE)) != Path(_STRUCTURE):
            raise CourseError(
                f"{NBGRADER_CONFIG} changes CourseDirectory.directory_structure, which the kit "
                f"needs to be {_STRUCTURE!r}. Remove that line."
            )
        return config

    @property
    def database_url(self) -> str:
        configured = self.nbgrader_config.CourseDirectory.get("db_url")
        return str(configured or f"sqlite:///{self.root / 'gradebook.db'}")

    @property
    def id(self) -> str:
        return str(self.nbgrader_config.CourseDirectory.get("course_id", ""))

    def folder(self, step: str) -> Path:
        """The folder of one of nbgrader's steps, such as `source`, by this course's name for it."""
        return self.root / str(self.nbgrader_config.CourseDirectory.get(f"{step}_directory", step))

    def shown(self, path: Path) -> str:
        """The path as the instructor knows it."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def assignment_names(self) -> list[str]:
        """Those that have a hidden suite, and the ordinary ones."""
        found = (
            Assignment(self, path.name) for path in sorted(self.folder("source").glob("[!.]*"))
        )
        return [each.name for each in found if each.suite.is_dir() or each.is_ordinary]

    def assignment(self, name: str) -> Assignment:
        names, name = self.assignment_names(), name.rstrip("/\\")
        for wanted in (name, *self.settings.assignments):
            if wanted not in names:
                where = "" if wanted == name else f" (named in {settings.FILE_NAME})"
                raise CourseError(
                    f"There is no assignment {wanted!r}{where}. "
                    f"This course has: {', '.join(names) or 'none'}."
                )
        assignment = Assignment(self, name)
        own = assignment.settings
        if not assignment.is_ordinary and (own.run_unconfined or own.show_hidden_tests):
            raise CourseError(
                f"In {settings.FILE_NAME}, run_unconfined and show_hidden_tests are for ordinary "
                f"assignments, but {name} has a hidden suite."
            )
        if assignment.is_ordinary and (own.skip or own.labels):
            raise CourseError(
                f"In {settings.FILE_NAME}, skip and labels are for assignments with a hidden "
                f"suite, but {name} is an ordinary one. Edit its notebooks instead."
            )
        return assignment

    def assignments(self, only: str | None = None) -> list[Assignment]:
        return [self.assignment(name) for name in ([only] if only else self.assignment_names())]

    def grading_files(self) -> Files:
        return {n: data for each in self.assignments() for n, data in each.grading_files().items()}


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def source(self) -> Path:
        return self.course.folder("source") / self.name

    @property
    def release(self) -> Path:
        return self.course.folder("release") / self.name

    @property
    def solutions(self) -> Path:
        return self.course.root / "solutions" / self.name

    @property
    def suite(self) -> Path:
        return self.course.suites / self.name

    @cached_property
    def is_ordinary(self) -> bool:
        """Whether its tests are in its notebooks. One that has lost its hidden suite is not, or
        it would be graded by its self-checks."""
        has_checks = any((self.source / name).exists() for name in _CHECK_FILES)
        if self.suite.is_dir() or (has_checks and (self.source / "rules.json").exists()):
            return False
        return self._masters_file.is_file() or any(self.source.glob("[!.]*.ipynb"))

    @cached_property
    def notebook_names(self) -> list[str]:
        """In the order in which they run."""
        released = self.masters.notebooks if self.is_ordinary else ()
        return sorted(f"{stem}.ipynb" for stem in released) or [f"{self.name}.ipynb"]

    @property
    def notebook_name(self) -> str:
        return self.notebook_names[0]

    @property
    def _masters_file(self) -> Path:
        return self.course.root / MASTER_CELLS / f"{self.name}.json"

    @cached_property
    def masters(self) -> master_cells.Masters:
        """Of an ordinary assignment."""
        if self._masters_file.is_file():
            return msgspec.json.decode(self._masters_file.read_bytes(), type=master_cells.Masters)
        config = self.course.nbgrader_config
        ignore = config.IgnorePattern
        return master_cells.Masters(
            master_cells.read_notebooks(self.course.database_url, self.name),
            list(_plain(config.Autograde.get("exclude_overwriting"), {}).get(self.name, [])),
            ignore.get("pattern", "") if ignore.get("enabled") else "",
        )

    def forget_notebooks(self) -> None:
        """Call it once the gradebook has other cells."""
        for name in ("masters", "notebook_names"):
            vars(self).pop(name, None)

    @property
    def limits(self) -> settings.Limits:
        """Those that hold unless the settings give others."""
        if not self.is_ordinary:
            return settings.Limits()
        config, usual = self.course.nbgrader_config, settings.ORDINARY_LIMITS
        timeout = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 0))
        seconds = _NO_TIMEOUT_SECONDS if timeout is None or timeout < 0 else timeout
        return msgspec.structs.replace(usual, cpu_seconds=float(seconds or usual.cpu_seconds))

    @property
    def settings(self) -> settings.AssignmentSettings:
        own = self.course.settings.assignments.get(self.name)
        return own or settings.AssignmentSettings(limits=self.limits)

    @property
    def wording(self) -> labels.Wording:
        """What the setting `labels` changes. A copy of `grading_files` has been reworded."""
        is_copy = not (self.course.root / NBGRADER_CONFIG).is_file()
        return labels.Wording.read(
            self.solutions, None if is_copy else self.settings.labels or None
        )

    def adapted(self, source: Files) -> Files:
        """The files of `source/` as the settings `skip` and `labels` have them."""
        name, wording = self.notebook_name, self.wording
        notebook = adapt_notebook(name, source[name], self.settings, wording)
        return wording.files(source) | {name: notebook}

    def submitted(self, student: str) -> Path:
        return self.course.folder("submitted") / student / self.name

    def autograded(self, student: str) -> Path:
        return self.course.folder("autograded") / student / self.name

    def feedback(self, student: str) -> Path:
        return self.course.folder("feedback") / student / self.name

    def replaced(self, student: str) -> Path:
        return self.course.root / "replaced" / student / self.name

    def feedback_page(self, student: str) -> Path:
        return self.feedback(student) / f"{self.name}.html"

    @property
    def report_page(self) -> Path:
        return self.course.root / "reports" / f"{self.name}.html"

    def outbox(self, ending: str) -> Path:
        """A file to upload."""
        return self.course.root / "outbox" / f"{self.name}{ending}"

    def answer_files(self) -> list[Path]:
        """The files among the solutions that are answer cells, rather than lists of mistakes."""
        paths = sorted(self.solutions.glob("*.py"))
        return [path for path in paths if b"BEGIN SOLUTION" in path.read_bytes()]

    def solution_text(self, exercise: str) -> str:
        path = self.solutions / f"{exercise}.py"
        if not path.is_file():
            raise CourseError(f"The exercise {exercise!r} needs solutions/{self.name}/{path.name}.")
        return path.read_text(encoding="utf-8-sig")

    def last_built(self) -> dict[str, str]:
        """The solutions that were edited since the last build, as they were. `build` leaves each
        in its answer cell of the source notebook, with a digest."""
        if copies := list((self.course.root / LAST_BUILT).glob("*.py")):
            return {path.stem: path.read_text(encoding="utf-8") for path in copies}
        try:
            notebook = json.loads((self.source / self.notebook_name).read_bytes())
            built = {
                cell["metadata"]["nbgrader"]["grade_id"]: text
                for cell in notebook["cells"]
                for text in ["".join(cell["source"])]
                if cell["metadata"].get("generated_from_solution") == digest(text)
            }
        except OSError, ValueError, LookupError, TypeError:
            return {}  # Grading needs no source notebook, and `build` says what is wrong with it.
        return {
            exercise: text
            for exercise, text in built.items()
            if (self.solutions / f"{exercise}.py").is_file()
            and self.solution_text(exercise).rstrip("\n") != text
        }

    def namings(self) -> list[renames.Naming]:
        """The names that the solutions' variables had before they were renamed."""
        built = self.last_built()
        now = {exercise: self.solution_text(exercise) for exercise in built}
        return renames.follow(renames.read_namings(self.solutions), built, now)

    def renames_file(self) -> Files:
        """What `build` writes to remember them, by its path in the course."""
        path, namings = self.solutions / renames.FILE_NAME, self.namings()
        is_needed = namings or path.is_file()
        return {self.course.shown(path): renames.as_file(namings)} if is_needed else {}

    def handout_bytes(self, notebook_name: str | None = None) -> bytes:
        if self.is_ordinary and not self.masters.notebooks:
            raise CourseError(
                f"{self.name} is not in the gradebook yet. Run `autograder build {self.name}`."
            )
        path = self.release / (notebook_name or self.notebook_name)
        if not path.is_file():
            raise CourseError(f"{self.course.shown(path)} is missing. Run `autograder build`.")
        return path.read_bytes()

    def students_with_work(self) -> list[str]:
        folder = self.course.folder("submitted")
        names = sorted(path.name for path in folder.glob("[!.]*"))
        return [name for name in names if os.path.lexists(self.submitted(name))]

    def support_files(self) -> Files:
        """What students get beside the notebook. The runner is the one that they were given, so
        an upgrade of the kit changes nothing here."""
        if self.is_ordinary:
            ignored = _plain(self.course.nbgrader_config.CourseDirectory.get("ignore"), [])
            return {
                path.relative_to(self.source).as_posix(): path.read_bytes()
                for path in visible_files(self.source)
                if not any(
                    fnmatch(part, pattern)
                    for part in path.relative_to(self.source).parts
                    for pattern in ("*.ipynb", *ignored)
                )
            }
        runner = (self.release / name for name in RUNNER_FILES)
        return {path.name: path.read_bytes() for path in runner if path.is_file()} | {
            name: content
            for name, content in read_tree(self.source).items()
            if not name.endswith(".ipynb")
        }

    def grading_files(self) -> Files:
        """Every file of the course that can change a grade, the settings aside, in the form for
        its `labels`. `source` and `release` go by those names."""
        root = self.course.root
        files = {f"source/{self.name}/{name}": data for name, data in self.support_files().items()}
        for path in (self.release / name for name in self.notebook_names):
            if path.is_file():
                files[f"release/{self.name}/{path.name}"] = path.read_bytes()
        if self.is_ordinary:
            masters = msgspec.json.encode(self.masters, order="sorted")
            return files | {f"{MASTER_CELLS}/{self.name}.json": masters}
        for folder in (self.solutions, self.suite):
            files |= read_tree(folder, root)
        for path in self.course.suites.glob("*.py"):
            if path.is_file():
                files[path.relative_to(root).as_posix()] = path.read_bytes()
        wording, found = self.wording, set[tuple[str, str]]()
        files = wording.files(files, found=found)
        wording.require_all(found, ".py")
        # These change no grade by themselves, and nor do an editor's backups of them.
        aside = tuple(f"solutions/{self.name}/{name}" for name in (MARKING_GUIDE, labels.FILE_NAME))
        return {name: content for name, content in files.items() if not name.startswith(aside)}
