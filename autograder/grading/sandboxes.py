"""Keeps a launcher ready for one assignment's submissions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.layout import Assignment
from autograder.sandbox import wire
from autograder.sandbox.launcher import Launcher, SandboxFailure, can_fork
from autograder.sandbox.session import Session

PROBES = "probes.py"
_LIBRARIES = [
    "numpy.random",
    "matplotlib.pyplot",
    "sklearn.datasets",
    "sklearn.linear_model",
    "sklearn.model_selection",
    "sklearn.pipeline",
]


class Sandboxes:
    def __init__(self, assignment: Assignment, secrets: list[Path]) -> None:
        probes = {path.name: path.read_bytes() for path in assignment.suite.glob(PROBES)}
        self._files = assignment.support_files() | probes
        users = [*assignment.suite.rglob("*.py"), *assignment.release.glob("*.ipynb")]
        text = b"\n".join(path.read_bytes() for path in users).decode(errors="replace")
        imported = {*re.findall(r"\b(?:from|import) +(\w+)", text), "probes"}
        self._modules = sorted(name for name in imported if f"{name}.py" in self._files)
        self._secrets, self._limits = secrets, assignment.settings.limits
        self._launcher = self._launch()

    def _launch(self) -> Launcher:
        imports = [*(_LIBRARIES if can_fork() else []), *self._modules]
        return Launcher(imports, self._files, self._secrets, self._limits.memory_mb)

    @contextmanager
    def session(self, program: wire.Program) -> Iterator[Session]:
        try:
            with Session(self._launcher, self._limits, program) as session:
                yield session
        except (SandboxFailure, OSError):
            self.close()  # Its scratch folder may not be clean, so the next student gets another.
            self._launcher = self._launch()
            raise

    def close(self) -> None:
        self._launcher.close()
