"""Keeps a light and a heavy launcher ready for one assignment's submissions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.layout import Assignment
from autograder.sandbox import protocol
from autograder.sandbox.kernel import Kernel
from autograder.sandbox.launcher import Launcher, SandboxFailure, can_fork
from autograder.sandbox.preload import PROBES, NotebookPreloads, Preloads
from autograder.sandbox.session import Session


class SandboxPool:
    def __init__(self, assignment: Assignment, secrets: list[Path]) -> None:
        self._preloads: Preloads | NotebookPreloads
        if assignment.is_ordinary:
            self._files, self._preloads = {}, NotebookPreloads(assignment)
        else:
            probes = {path.name: path.read_bytes() for path in assignment.suite.glob(PROBES)}
            self._files = assignment.support_files() | probes
            self._preloads = Preloads(assignment, self._files)
        self._secrets, self._limits = secrets, assignment.settings.limits
        self._launchers: dict[bool, Launcher] = {}
        self._launcher(self._preloads.is_always_heavy)

    def _launcher(self, heavy: bool) -> Launcher:
        heavy = heavy and can_fork()
        if heavy not in self._launchers:
            imports = self._preloads.imports(heavy)
            self._launchers[heavy] = Launcher(imports, self._files, self._secrets)
        return self._launchers[heavy]

    @contextmanager
    def session(self, program: protocol.Program, started: float) -> Iterator[Session]:
        assert isinstance(self._preloads, Preloads)
        with (
            self._using(self._preloads.is_heavy(program)) as launcher,
            Session(launcher, self._limits, program, started) as session,
        ):
            yield session

    @contextmanager
    def kernel(self, code: str, started: float, budget: float) -> Iterator[Kernel]:
        """For an ordinary assignment. `code` tells which libraries to have ready."""
        assert isinstance(self._preloads, NotebookPreloads)
        with (
            self._using(self._preloads.is_heavy(code)) as launcher,
            Kernel(launcher, self._limits, started, budget) as kernel,
        ):
            yield kernel

    @contextmanager
    def _using(self, heavy: bool) -> Iterator[Launcher]:
        try:
            yield self._launcher(heavy)
        except SandboxFailure, OSError:
            self.close()  # A scratch folder may not be clean, so the next student gets another.
            raise

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()
