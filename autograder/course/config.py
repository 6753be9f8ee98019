"""What a course's `nbgrader_config.py` calls."""

import os
import sys
import sysconfig
from pathlib import Path

from traitlets.config import Config
from traitlets.utils.importstring import import_item


def configure(c: Config, config_file: str) -> None:
    """For a course that `autograder init` made."""
    root = Path(config_file).resolve().parent
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback"]
    c.Exchange.root = str(root / "exchange")
    route_through_kit(c, config_file)


def route_through_kit(c: Config, config_file: str, has_own_exchange: bool = False) -> None:
    """For any course. Its own exchange, export plugin and hook stay as they are."""
    c.CourseDirectory.root = str(Path(config_file).resolve().parent)
    c.Autograde.exporter_class = "autograder.nbgrader_hooks.GradingExporter"
    c.GenerateFeedback.exporter_class = "autograder.nbgrader_hooks.FeedbackExporter"
    c.GenerateAssignment.setdefault(
        "pre_convert_hook", "autograder.nbgrader_hooks.before_generating"
    )
    if not has_own_exchange:
        c.ExchangeFactory.setdefault("release_assignment", "autograder.course.exchange.Release")
        c.ExchangeFactory.setdefault("collect", "autograder.course.exchange.Collect")
        c.ExchangeFactory.setdefault(
            "release_feedback", "autograder.nbgrader_hooks.ReleaseFeedback"
        )
    c.ExportApp.setdefault("plugin_class", "autograder.nbgrader_hooks.ExportPlugin")
    c.GenerateAssignment.exporter_class = "autograder.formgrader.generate.BuildingExporter"
    if "nbgrader.server_extensions.formgrader.base" in sys.modules:  # In a Jupyter server.
        import_item("autograder.formgrader.api.install")()
    # nbgrader runs `alembic` to create a gradebook, also from an environment that is not active.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = f"{scripts}{os.pathsep}{path}"
