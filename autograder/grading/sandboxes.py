"""Keeps launchers ready for one assignment's submissions.

A process that holds only NumPy forks several times faster than one with scikit-learn and
matplotlib, so there is one of each. The choice affects speed alone: either can import anything.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.layout import Assignment
from autograder.sandbox import wire
from autograder.sandbox.launcher import Launcher, SandboxFailure, can_fork
from autograder.sandbox.session import Session

PROBES = "probes.py"
_SEARCHED_BYTES = 1_000_000
_IMPORTS_HEAVY = re.compile(
    r"\b(?:from +|import +(?:[\w. ]+, *)*)(?:sklearn|matplotlib|pylab|scipy|pandas|seaborn)\b"
)
_HEAVY_LIBRARIES = [
    "matplotlib.pyplot",
    "pandas",
    "sklearn.datasets",
    "sklearn.linear_model",
    "sklearn.model_selection",
    "sklearn.pipeline",
]


class Sandboxes:
    def __init__(self, assignment: Assignment, secrets: list[Path]) -> None:
        probes = {path.name: path.read_bytes() for path in assignment.suite.glob(PROBES)}
        self._files = assignment.support_files() | probes
        users = _text([*assignment.suite.rglob("*.py"), *assignment.release.glob("*.ipynb")])
        imported = {*re.findall(r"\b(?:from|import) +(\w+)", users), "probes"}
        self._modules = sorted(name for name in imported if f"{name}.py" in self._files)
        self._secrets, self._limits = secrets, assignment.settings.limits
        self._launchers: dict[bool, Launcher] = {}
        solutions = [
            path for path in assignment.solutions.glob("*.py") if "BEGIN SOLUTION" in _text([path])
        ]
        self._always_heavy = bool(
            _IMPORTS_HEAVY.search(_text([*solutions, *assignment.suite.glob(PROBES)]))
        )
        self._heavy_helpers = {
            name
            for source in (_text([path]) for path in assignment.source.glob("*.py"))
            if _IMPORTS_HEAVY.search(source)
            for name in re.findall(r"^def (\w+)", source, re.M)
            if re.search(rf"\b{name}\b", users)
        }
        self._launcher(self._always_heavy)

    def _launcher(self, heavy: bool) -> Launcher:
        heavy = heavy and can_fork()
        if heavy not in self._launchers:
            imports = ["numpy.random", *(_HEAVY_LIBRARIES if heavy else []), *self._modules]
            self._launchers[heavy] = Launcher(imports, self._files, self._secrets)
        return self._launchers[heavy]

    def _is_heavy(self, program: wire.Program) -> bool:
        modules = (data for name, data in program.own_files.items() if name.endswith(".py"))
        own = [cell.source for cell in program.cells if cell.role != "setup"]
        code = "\n".join([*own, b"\n".join(modules)[:_SEARCHED_BYTES].decode(errors="replace")])
        called = set(re.findall(r"(?<![\w.])(\w+)\(", code)) - set(re.findall(r"def (\w+)", code))
        return bool(
            self._always_heavy or _IMPORTS_HEAVY.search(code) or called & self._heavy_helpers
        )

    @contextmanager
    def session(self, program: wire.Program, started: float) -> Iterator[Session]:
        try:
            launcher = self._launcher(self._is_heavy(program))
            with Session(launcher, self._limits, program, started) as session:
                yield session
        except (SandboxFailure, OSError):
            self.close()  # A scratch folder may not be clean, so the next student gets another.
            raise

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()


def _text(paths: list[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8-sig", errors="replace") for path in paths)
