"""The clean process that children come from. It never sees a solution, a suite or a submission.

With `fork` it preloads the libraries once and forks a child for each request on its socket.
Without, it is started anew for each submission and becomes the child itself.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

from autograder.sandbox import protocol
from autograder.sandbox.confine import Confinement, limit_resources
from autograder.sandbox.inside import child
from autograder.sandbox.inside.unreadable import require_readable_libraries
from autograder.sandbox.scratch import remove_folder


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    plan: dict[str, Any] = pickle.loads(protocol.receive(requests))
    scratch = Path.cwd()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            child.preload(plan["imports"], plan["files"])
        os.environ.pop("MPLCONFIGDIR", None)
        if plan["socket"] is None:
            child.silence_standard_streams()
            protocol.send(replies, b"")
            child.serve(requests, replies)
        requests.close()
        replies.close()
        _fork_children(plan, scratch)
    except EOFError, ConnectionError:
        pass
    finally:
        if plan["socket"] is not None:
            remove_folder(scratch)
    os._exit(0)


def _fork_children(plan: dict[str, Any], scratch: Path) -> None:
    control = socket.socket(fileno=plan["socket"])
    confinement = None
    if plan["abi"] or plan["uid"]:
        confinement = Confinement(plan["abi"], plan["uid"], scratch, plan["secrets"])
    gc.freeze()  # Collections in a child then leave the shared pages alone.
    while True:
        memory_mb, pipes, _, _ = socket.recv_fds(control, 12, 2)
        if not pipes:
            return
        pid = os.fork()
        if pid == 0:
            control.close()
            _become_child(pipes, confinement, int(memory_mb))
        for descriptor in pipes:
            os.close(descriptor)
        try:
            control.sendall(b"%12d" % pid)
            control.recv(1)  # The order to end the child, or the end of the grader.
        finally:
            os.kill(pid, signal.SIGKILL)
            _, status, usage = os.wait4(pid, 0)
        milliseconds = 1000 * (usage.ru_utime + usage.ru_stime)
        control.sendall(b"%12d%12d" % (os.waitstatus_to_exitcode(status), milliseconds))


def _become_child(pipes: list[int], confinement: Confinement | None, memory_mb: int) -> NoReturn:
    try:
        child.silence_standard_streams()
        requests, replies = os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")
        try:
            if confinement:
                confinement.enter(memory_mb)
            else:
                limit_resources(memory_mb)
            require_readable_libraries()
        except PermissionError as obstacle:
            protocol.send(replies, str(obstacle).encode(errors="replace"))
            raise
        protocol.send(replies, b"")
        child.serve(requests, replies)
    finally:
        os._exit(1)
