"""Notices when a notebook asks for what the sandbox forbids, so that no student is charged for it.

It forbids nothing itself.
"""

import re
import sys

from autograder.sandbox.inside.syntax import is_own, stack

PROCESS, _NETWORK = "another process", "the network"
_EVENTS = dict.fromkeys(("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"), PROCESS)
_EVENTS |= dict.fromkeys(("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"), _NETWORK)
# These try, and do as well without.
_MAKE_DO = ("importlib", "joblib", "matplotlib", "platform", "threadpoolctl", "uuid")
_ONLY_SHOWS = re.compile(r"\s*(?:cat|date|echo|head|ls|nvidia-smi|pwd|tail|wc|which)\b[^>;&|]*")
_INSTALLS = re.compile(r"""\s*(?:\S*python\S* +-m +|\S*/)?(?:pip3?|conda|mamba|uv)\b[^>;&]*""")


class Refusals:
    def __init__(self) -> None:
        self.found = ""
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, _: object) -> None:
        if event in _EVENTS:
            for frame in stack(sys._getframe(1)):
                if frame.f_globals.get("__name__", "").partition(".")[0] in _MAKE_DO:
                    return
                if is_own(frame.f_code.co_filename):
                    break
            self.found = self.found or _EVENTS[event]

    def on_command(self, command: str) -> None:
        """A `!` command, which is not run. A package that it would install is missed by name."""
        if not (_ONLY_SHOWS.fullmatch(command) or _INSTALLS.fullmatch(command)):
            self.found = self.found or PROCESS

    def on_error(self, error: BaseException) -> None:
        path = str(getattr(error, "filename", ""))
        if isinstance(error, PermissionError) and error.errno:
            self.found = self.found or "a file outside its folder, or a right that it lacks here"
        elif isinstance(error, FileNotFoundError) and path.startswith(".."):
            self.found = self.found or "a file outside its folder"
