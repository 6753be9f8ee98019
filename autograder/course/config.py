"""nbgrader's configuration for a course. Reading it does not import nbgrader, which is slow."""

import os
import sysconfig
from functools import cache
from pathlib import Path

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder.errors import CourseError
from autograder.layout import Course

FILE_NAME = "nbgrader_config.py"


def configure(c: Config, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback"]
    c.Exchange.root = str(root / "exchange")
    c.Autograde.exporter_class = "autograder.stock.GradingExporter"
    c.GenerateFeedback.exporter_class = "autograder.stock.FeedbackExporter"
    c.GenerateAssignment.pre_convert_hook = "autograder.stock.before_generating"
    c.ExchangeFactory.collect = "autograder.course.exchange.Collect"
    c.ExportApp.plugin_class = "autograder.stock.ExportPlugin"
    # nbgrader runs `alembic` to create a gradebook, also from an environment that is not active.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = f"{scripts}{os.pathsep}{path}"


@cache
def nbgrader_config(course: Course) -> Config:
    """Shared between callers: copy it before changing it."""
    try:
        config: Config = PyFileConfigLoader(FILE_NAME, str(course.root)).load_config()
    except Exception as error:
        raise CourseError(f"{FILE_NAME} cannot be read: {error}") from error
    return config


def database_url(course: Course) -> str:
    configured = nbgrader_config(course).CourseDirectory.get("db_url")
    return str(configured or f"sqlite:///{course.root / 'gradebook.db'}")


def course_id(course: Course) -> str:
    return str(nbgrader_config(course).CourseDirectory.get("course_id", ""))
