"""Runs the kit's and nbgrader's commands as an instructor would, with no environment activated."""

import csv
import json
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from support import notebooks

SCRIPTS = Path(sysconfig.get_path("scripts"))


class Commands:
    def __init__(self, course):
        self.course = course
        paths = [path for path in os.environ["PATH"].split(os.pathsep) if path != str(SCRIPTS)]
        jupyter = str(Path(tempfile.gettempdir(), "autograder-tests-jupyter"))
        self.environment = os.environ | {
            "PATH": os.pathsep.join(paths),
            "JUPYTER_DATA_DIR": jupyter,
        }

    def __call__(self, *arguments, program="autograder", status=0, env=None, cwd=None):
        done = subprocess.run(
            [SCRIPTS / program, *map(str, arguments)],
            cwd=cwd or self.course,
            env=self.environment | (env or {}),
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def nbgrader(self, *arguments, **options):
        return self(*arguments, program="nbgrader", **options)

    def json(self, *arguments, **options):
        """The `--json` lines, by submission."""
        lines = self(*arguments, "--json", **options).stdout.splitlines()
        return {line["submission"]: line for line in map(json.loads, lines)}

    def submit(self, student, notebook, name="neurons.ipynb", assignment="neurons"):
        """Put a notebook, or bytes, straight into submitted/."""
        path = self.course / "submitted" / student / assignment / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(notebook if isinstance(notebook, bytes) else notebooks.as_bytes(notebook))
        return path

    def exported(self, name="grades.csv"):
        with (self.course / name).open(newline="", encoding="utf-8-sig") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}
