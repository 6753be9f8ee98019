"""Sizes past which a submission is refused. docs/safety.md states them; keep it in step."""

MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 200 * 2**20
"""For a submission's files together, and again for what its archives expand to."""
MAX_FILES = 2000
MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000
MAX_TEXT_CHARACTERS = 100_000
"""What is read of one text cell."""
MAX_HELPER_BYTES = 20 * 2**20


class Unreadable(Exception):
    """The submission cannot be graded. The message names the cause."""


class Allowance:
    """Counts files and bytes before they are read."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def spend(self, name: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        if size > MAX_FILE_BYTES:
            raise Unreadable(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB for a file.")
        if self._bytes > MAX_TOTAL_BYTES:
            raise Unreadable(f"The files are over the limit of {MAX_TOTAL_BYTES >> 20} MB in all.")
        if self._files > MAX_FILES:
            raise Unreadable(f"There are more files than the limit of {MAX_FILES}.")
