"""Where things are in a course folder."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder import settings
from autograder.errors import CourseError
from autograder.files import Files, read_tree

PACKAGE = Path(__file__).resolve().parent
CASES_FILE = "cases.json"
LAST_BUILT = ".last-built"
"""In a worker's copy of a course: the solutions edited since the last build, as they were."""
RUNNER_FILES = ("selfcheck.py", "test_selfcheck.py")
"""The self-check runner, which is released with every assignment."""
NBGRADER_CONFIG = "nbgrader_config.py"
_FIXED_LAYOUT = {
    "source_directory": "source",
    "release_directory": "release",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
}


def runner_files() -> Files:
    """The runner as this version of the kit has it."""
    return {name: (PACKAGE / "student" / name).read_bytes() for name in RUNNER_FILES}


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def here(cls) -> Course:
        """The course that holds the working directory."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / settings.FILE_NAME).is_file():
                course = cls(folder.resolve())
                _ = course.nbgrader_config  # Raises if the folders are not where the kit looks.
                return course
        raise CourseError(
            f"This is not a course folder: it has no {settings.FILE_NAME}. "
            "Change to one, or make one with `autograder init DIR`."
        )

    @property
    def suites(self) -> Path:
        return self.root / "tests" / "hidden"

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.read_settings(self.root)

    @cached_property
    def nbgrader_config(self) -> Config:
        """Read without importing nbgrader, which is slow. Copy it before changing it."""
        try:
            config: Config = PyFileConfigLoader(NBGRADER_CONFIG, str(self.root)).load_config()
        except Exception as error:
            raise CourseError(f"{NBGRADER_CONFIG} cannot be read: {error}") from error
        for name, fixed in _FIXED_LAYOUT.items():
            if Path(config.CourseDirectory.get(name, fixed)) != Path(fixed):
                raise CourseError(
                    f"{NBGRADER_CONFIG} changes CourseDirectory.{name}, which the kit needs to be "
                    f"{fixed!r}. Remove that line."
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
        """nbgrader's `submitted`, `autograded` or `feedback`, by the name that this course uses."""
        return self.root / str(self.nbgrader_config.CourseDirectory.get(f"{step}_directory", step))

    def shown(self, path: Path) -> str:
        """The path as the instructor knows it."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def assignment_names(self) -> list[str]:
        """The assignments that this kit grades: those with a notebook and a hidden suite."""
        names = sorted(path.name for path in (self.root / "source").glob("*"))
        return [name for name in names if (self.suites / name).is_dir()]

    def assignment(self, name: str) -> Assignment:
        names, name = self.assignment_names(), name.rstrip("/\\")
        for wanted in (name, *self.settings.assignments):
            if wanted not in names:
                where = "" if wanted == name else f" (named in {settings.FILE_NAME})"
                raise CourseError(
                    f"There is no assignment {wanted!r}{where}. "
                    f"This course has: {', '.join(names) or 'none'}."
                )
        return Assignment(self, name)

    def assignments(self, only: str | None = None) -> list[Assignment]:
        return [self.assignment(name) for name in ([only] if only else self.assignment_names())]


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def source(self) -> Path:
        return self.course.root / "source" / self.name

    @property
    def release(self) -> Path:
        return self.course.root / "release" / self.name

    @property
    def solutions(self) -> Path:
        return self.course.root / "solutions" / self.name

    @property
    def suite(self) -> Path:
        return self.course.suites / self.name

    @property
    def notebook_name(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def settings(self) -> settings.AssignmentSettings:
        return self.course.settings.assignments.get(self.name, settings.AssignmentSettings())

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

    def handout_bytes(self) -> bytes:
        path = self.release / self.notebook_name
        if not path.is_file():
            raise CourseError(
                f"release/{self.name}/{path.name} is missing. Run `autograder build`."
            )
        return path.read_bytes()

    def students_with_work(self) -> list[str]:
        folder = self.course.folder("submitted")
        names = sorted(path.name for path in folder.glob("[!.]*"))
        return [name for name in names if os.path.lexists(self.submitted(name))]

    def support_files(self) -> Files:
        """What students get beside the notebook. The runner is the one that they were given, so
        an upgrade of the kit changes nothing here."""
        runner = (self.release / name for name in RUNNER_FILES)
        return {path.name: path.read_bytes() for path in runner if path.is_file()} | {
            name: content
            for name, content in read_tree(self.source).items()
            if not name.endswith(".ipynb")
        }

    def grading_files(self) -> Files:
        """Every file of the course that can change a grade, the settings aside."""
        root = self.course.root
        files = {f"source/{self.name}/{name}": data for name, data in self.support_files().items()}
        for folder in (self.solutions, self.suite):
            files |= read_tree(folder, root)
        for path in (self.release / self.notebook_name, *self.course.suites.glob("*.py")):
            if path.is_file():
                files[path.relative_to(root).as_posix()] = path.read_bytes()
        return files
