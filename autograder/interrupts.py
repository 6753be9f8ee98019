"""Ctrl-C, at whatever moment it comes."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Whatever fails after Ctrl-C is a KeyboardInterrupt. An import may disguise it."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # A background job ignores the signal.
        return
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = lambda failure: None if interrupted else sys.__unraisablehook__(failure)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own exit would print a traceback.
        if interrupted:
            raise KeyboardInterrupt


@contextmanager
def deferred_interrupts() -> Iterator[None]:
    """Keeps Ctrl-C from this thread, and from the programs that it starts, until the block ends."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
