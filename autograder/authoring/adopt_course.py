"""Makes an existing nbgrader course one of the kit's, and adds bundled assignments to a course."""

from pathlib import Path

from autograder import settings
from autograder.authoring.base_record import record_base
from autograder.authoring.init_course import PYTEST_INI, bundled_course
from autograder.errors import CourseError
from autograder.files import Files, read_tree, write_tree
from autograder.layout import NBGRADER_CONFIG, Assignment, Course

_SETTINGS = """\
# The course's settings. After a change, `autograder grade` regrades what it affects.
format = 1

# [assignments.NAME]
# show_hidden_tests = true   # in the students' feedback
# run_unconfined = true      # for another kernel, subprocesses or the network: read the docs first
#
# [assignments.NAME.limits]
# cpu_seconds = 30           # for one cell
# memory_mb = 2048
"""
_ROUTING = """

# Added by `autograder init`. It sends nbgrader's commands through the kit, which confines them.
from autograder.course.config import route_through_kit  # noqa: E402

route_through_kit(get_config(), __file__{options})  # noqa: F821
"""
_UNUSED = (
    ("Autograde", "sanitize_preprocessors"),
    ("Autograde", "autograde_preprocessors"),
    ("Autograde", "pre_convert_hook"),
    ("Autograde", "post_convert_hook"),
    ("AssignLatePenalties", "plugin_class"),
)


def is_nbgrader_course(folder: Path) -> bool:
    has_notebooks = any(folder.glob("source/*/*.ipynb"))
    return has_notebooks or (folder / NBGRADER_CONFIG).is_file()


def adopt_course(folder: Path) -> Course:
    """It adds `autograder.toml`, and three lines at the end of nbgrader's configuration."""
    root = folder.resolve()
    if (root / settings.FILE_NAME).exists():
        raise CourseError(f"{folder} is one of this kit's courses already.")
    config = Course(root).nbgrader_config
    if (root / config.CourseDirectory.get("root", "")).resolve() != root:
        raise CourseError(
            f"{NBGRADER_CONFIG} puts the course in {config.CourseDirectory.root}. "
            "Move that file there, and adopt that folder."
        )
    if unused := [f"{group}.{name}" for group, name in _UNUSED if name in config[group]]:
        raise CourseError(
            f"{NBGRADER_CONFIG} sets {', '.join(unused)}, which the kit would not apply, so grades "
            "could differ. Remove that first. `autograder deadline` sets late penalties."
        )
    with (root / NBGRADER_CONFIG).open("a", encoding="utf-8") as file:
        file.write(
            _ROUTING.format(options=", has_own_exchange=True" * bool(config.ExchangeFactory))
        )
    (root / settings.FILE_NAME).write_text(_SETTINGS, encoding="utf-8")
    return Course(root)


def add_bundled(course: Course, name: str) -> Assignment:
    kit = bundled_course()
    if name not in kit.assignment_names():
        raise CourseError(f"The bundled assignments are: {', '.join(kit.assignment_names())}.")
    theirs, ours, files = Assignment(kit, name), Assignment(course, name), Files()
    for part in ("source", "release", "solutions", "suite"):
        target: Path = getattr(ours, part)
        if target.exists():
            raise CourseError(f"{course.shown(target)} exists already, so {name} was not added.")
        found = read_tree(getattr(theirs, part))
        files |= {course.shown(target / path): content for path, content in found.items()}
    shared = {kit.shown(path): path.read_bytes() for path in kit.suites.glob("*.py")}
    shared["pytest.ini"] = PYTEST_INI.encode()
    files |= {path: data for path, data in shared.items() if not (course.root / path).exists()}
    write_tree(course.root, files)
    record_base(ours, theirs)
    if name in kit.settings.assignments and name not in course.settings.assignments:
        with (course.root / settings.FILE_NAME).open("a", encoding="utf-8") as file:
            file.write(f"\n{settings.as_toml(name, theirs.settings)}")
    return Course(course.root).assignment(name)
