"""Runs cells in a real Jupyter kernel, with the grader's rights, for `run_unconfined`."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_client.manager import start_new_kernel

from autograder.errors import CourseError
from autograder.files import Files, read_tree, write_tree
from autograder.sandbox.outputs import Outputs
from autograder.sandbox.protocol import CellReply, CellRequest, Raised
from autograder.sandbox.scratch import remove_folder
from autograder.sandbox.supervisor import TIME_UP, Stopped, Uncertainty

_MESSAGE_CHARACTERS = 500


class JupyterKernel:
    def __init__(self, seconds: float) -> None:
        self.name, self._seconds = "python3", seconds
        self._running = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def start(self, files: Files) -> None:
        self._running.close()
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-scratch-"))
        self._running.callback(remove_folder, self._folder)
        write_tree(self._folder, files)
        try:
            manager, self._client = start_new_kernel(
                kernel_name=self.name,
                cwd=str(self._folder),
                env=os.environ | {"NBGRADER_EXECUTION": "autograde"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except NoSuchKernel:
            raise CourseError(f"The Jupyter kernel {self.name!r} is not installed here.") from None
        self._running.callback(manager.shutdown_kernel, now=True)
        self._running.callback(self._client.stop_channels)

    def run(self, request: CellRequest) -> CellReply:
        outputs, errors = Outputs(), []

        def receive(message: dict[str, Any]) -> None:
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                outputs.write(
                    "stderr" if content["name"] == "stderr" else "stdout", content["text"]
                )
            elif kind in ("display_data", "execute_result"):
                outputs.display(
                    "result" if kind == "execute_result" else "display", content["data"]
                )
            elif kind == "error":
                errors.append(content)

        try:
            ending = self._client.execute_interactive(
                request.source,
                allow_stdin=False,
                stop_on_error=False,
                timeout=self._seconds,
                output_hook=receive,
            )["content"]
        except TimeoutError:
            raise Stopped(TIME_UP, doubt=Uncertainty.SLOW) from None
        reply = CellReply(outputs.shown)
        for error in (errors or [ending] * (ending["status"] != "ok"))[:1]:
            texts = (str(error.get(key, ""))[:_MESSAGE_CHARACTERS] for key in ("ename", "evalue"))
            reply.raised = Raised(next(texts), next(texts))
            if reply.raised.kind == "ModuleNotFoundError":
                module = reply.raised.message.partition("'")[2].partition("'")[0]
                reply.missing = "" if "." in module else module
        return reply

    def written_files(self) -> Files:
        return read_tree(self._folder)
