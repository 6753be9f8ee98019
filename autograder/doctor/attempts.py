"""What the trial does in a student's place. The sandbox loads it as a file of its own."""

import importlib
import os
import socket
from pathlib import Path


def read(path: str) -> None:
    Path(path).read_bytes()


def write(path: str) -> None:
    with Path(path).open("a") as file:
        file.write("changed")


def connect(port: int) -> None:
    socket.create_connection(("127.0.0.1", port), timeout=5).close()


def start_process() -> None:
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)


def use_library(name: str) -> None:
    """Imports it, and opens each of the files that it could load later."""

    def fail(error: OSError) -> None:
        raise error

    for package in getattr(importlib.import_module(name), "__path__", ()):
        for parent, folders, files in os.walk(package, onerror=fail):
            folders[:] = (folder for folder in folders if folder not in ("tests", "__pycache__"))
            for file in files:
                Path(parent, file).open("rb").close()
