"""Docker and Podman, through the commands and flags that both have."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.errors import ContainerError

ENGINE_VARIABLE = "AUTOGRADER_CONTAINER_ENGINE"
# Its defaults are higher than some hosts allow.
_PODMAN_ULIMITS = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096")
_INFO_FORMATS = {
    "podman": "{{.Host.OS}} {{.Host.CPUs}} {{.Host.MemTotal}}",
    "docker": "{{.OSType}} {{.NCPU}} {{.MemTotal}}",
}
_ANSWER_SECONDS = 60


class NoEngine(ContainerError):
    """The message says what was found of each engine."""


@dataclass(frozen=True)
class Engine:
    name: str
    command: tuple[str, ...]
    cores: int
    memory_mb: int
    """Like `cores`, of the machine that runs the containers. On a laptop it is a virtual one."""

    @property
    def ulimits(self) -> tuple[str, ...]:
        return _PODMAN_ULIMITS if self.name == "podman" else ()

    def succeeds(self, *arguments: str) -> bool:
        return _ask([*self.command, *arguments]).returncode == 0


@cache
def find_engine() -> Engine:
    """The first that is installed and running."""
    chosen, obstacles = os.environ.get(ENGINE_VARIABLE), []
    if chosen == "none":
        raise NoEngine(f"Containers are switched off by {ENGINE_VARIABLE}.")
    if chosen and chosen not in _INFO_FORMATS:
        raise ContainerError(f"{ENGINE_VARIABLE} is {chosen!r}. Set it to podman, docker or none.")
    for name in [chosen] if chosen else _INFO_FORMATS:
        try:
            return _examine(name)
        except NoEngine as obstacle:
            obstacles.append(f"{name.title()} {obstacle}")
    raise NoEngine("\n".join(obstacles))


def _examine(name: str) -> Engine:
    if not (program := shutil.which(name)):
        raise NoEngine("is not installed.")
    # With hybrid cgroups, Podman's usual runtime refuses to start a container.
    needs_runc = name == "podman" and Path("/sys/fs/cgroup/unified").is_dir()
    command = (program, "--runtime=runc") if needs_runc and shutil.which("runc") else (program,)
    answer = _ask([*command, "info", f"--format={_INFO_FORMATS[name]}"])
    match answer.returncode, answer.stdout.split():
        case 0, ["linux", cores, memory]:
            return Engine(name, command, int(cores), int(memory) // 2**20)
        case 0, ["windows", _, _]:
            raise NoEngine("runs Windows containers. Switch it to Linux containers.")
    last_line = answer.stderr.strip().rpartition("\n")[2]
    raise NoEngine(
        f"is installed, but does not answer. Start it. It said: {last_line or 'nothing'}"
    )


def _ask(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_ANSWER_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
