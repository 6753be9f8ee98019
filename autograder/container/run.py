"""Runs one of the kit's modules in a container that shares nothing with this machine but pipes."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import uuid4

from autograder.container.engine import Engine, find_engine
from autograder.container.image import Recipe, provide_image
from autograder.layout import Course
from autograder.sandbox.launcher import portable_environment

_MAX_PROCESSES = 512
# What student code may write, and what a submission's zips may expand to. It is held in memory.
_TEMPORARY_MB = 1024
_WORKER_MB = 1024
# For the worker: to change a child's user, to watch and end the child, and to clear its files.
_CAPABILITIES = ("SETUID", "SETGID", "CHOWN", "SYS_PTRACE", "KILL", "DAC_OVERRIDE", "FOWNER")


@dataclass(frozen=True)
class Containers:
    engine: Engine
    image: str
    memory_mb: int
    """What student code may use in each."""

    @classmethod
    def prepare(cls, course: Course | None, memory_mb: int) -> Containers:
        engine = find_engine()
        return cls(engine, provide_image(engine, Recipe(course)), memory_mb)

    @property
    def most_at_once(self) -> int:
        room = self.engine.memory_mb // (self.memory_mb + _WORKER_MB // 2)
        return max(1, min(self.engine.cores, room))

    def command(self, name: str, environment: Mapping[str, str], *module: str) -> list[str]:
        """`module` is followed by its arguments. The container ends when its input is closed."""
        memory = f"{self.memory_mb + _WORKER_MB + _TEMPORARY_MB}m"
        variables = {**portable_environment(), **environment}
        return [
            *self.engine.command,
            "run",
            f"--name={name}",
            "--rm",
            "--interactive",
            "--sig-proxy=false",
            "--pull=never",
            "--log-driver=none",  # The engine would keep a copy of every result.
            "--network=none",
            "--ipc=none",
            "--read-only",
            f"--tmpfs=/tmp:rw,size={_TEMPORARY_MB}m",
            f"--memory={memory}",
            f"--memory-swap={memory}",
            f"--pids-limit={_MAX_PROCESSES}",
            *self.engine.ulimits,
            "--security-opt=no-new-privileges",
            "--cap-drop=ALL",
            *(f"--cap-add={capability}" for capability in _CAPABILITIES),
            *(f"--env={variable}={value}" for variable, value in variables.items()),
            self.image,
            *module,
        ]

    def remove(self, name: str) -> None:
        self.engine.succeeds("rm", "--force", "--volumes", name)


def new_name() -> str:
    return f"autograder-{uuid4().hex[:12]}"
