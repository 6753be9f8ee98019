"""A container's first process. It makes the container fit for a whole class, then runs a module."""

import os
import runpy
import select
import sys
import threading

from autograder.sandbox.launcher import can_confine
from autograder.sandbox.unprivileged import close_shared_folders


def main() -> None:
    threading.Thread(target=_end_with_driver, daemon=True).start()
    if not can_confine():
        sys.exit("Student code cannot be confined in the container: its base lacks libseccomp.")
    close_shared_folders()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def _end_with_driver() -> None:
    """Whatever the module is busy with. The end of this process ends all in the container."""
    hang_up = select.poll()
    hang_up.register(sys.stdin, select.POLLRDHUP)
    hang_up.poll()
    os._exit(0)


if __name__ == "__main__":
    main()
