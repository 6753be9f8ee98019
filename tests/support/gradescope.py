"""The zip, unpacked and run as Gradescope does it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import notebooks


class Container:
    """Its root is below pytest's private folder, so an unprivileged user cannot walk to it."""

    def __init__(self, root, run):
        self.root, self.source, self.instructor = root, root / "source", run
        (self.archive,) = run.course.glob("outbox/*-gradescope.zip")
        with zipfile.ZipFile(self.archive) as archive:
            for member in archive.infolist():
                Path(archive.extract(member, self.source)).chmod(member.external_attr >> 16)
        shutil.copy(self.source / "run_autograder", root)
        (root / "results").mkdir()
        (root / "submission_metadata.json").write_text('{"previous_submissions": []}')

    def execute(self, *command, env=None, status=0):
        path = f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "UV_PYTHON_DOWNLOADS": "never"} | (env or {})
        done = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True, timeout=300
        )
        self.log = done.stdout + done.stderr
        assert done.returncode == status, self.log

    def grade(self, content, name="neurons.ipynb", **options):
        submission = self.root / "submission"
        shutil.rmtree(submission, ignore_errors=True)
        submission.mkdir()
        if content is not None:
            data = content if isinstance(content, bytes) else notebooks.as_bytes(content)
            (submission / name).write_bytes(data)
        self.execute("./run_autograder", **options)
        return json.loads((self.root / "results/results.json").read_bytes())
