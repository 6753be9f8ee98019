"""An IPython shell that keeps its outputs. It is made on import, once for all children."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any, Literal

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.outputs import Outputs

OUTPUTS = Outputs()


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, kind: Literal["stdout", "stderr"]) -> None:
        self._kind = kind

    def write(self, text: str) -> int:
        if text:
            OUTPUTS.write(self._kind, text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        OUTPUTS.display("display", data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.clear()


class Shell(InteractiveShell):
    on_command: Callable[[str], None]
    errors: list[BaseException]
    """Those that a magic such as `%%capture` or `%run` caught and would have shown."""

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        self.errors.append((exc_tuple or sys.exc_info())[1] or RuntimeError())

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, cmd: str) -> None:
        self.on_command(self.var_expand(cmd, depth=1))

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit


os.environ |= {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
}
SHELL: Any = Shell.instance(
    config=Config(HistoryManager={"enabled": False}), display_pub_class=_Publisher
)
SHELL.errors = []
SHELL.display_formatter.formatters["text/html"].enabled = False  # No marker is shown any.
