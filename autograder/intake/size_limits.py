"""Sizes past which a submission is refused. docs/safety.md states them; keep it in step."""

import sys

MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 200 * 2**20
"""For a submission's files together, and again for what its archives expand to."""
MAX_FILES = 2000
MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000
MAX_TEXT_CHARACTERS = 100_000
"""What is read of one text cell."""
MAX_ALL_TEXT_CHARACTERS = 4_000_000
MAX_SUBMISSION_CHARACTERS = 10_000_000
"""Of code and text, in all of a submission's notebooks and scripts."""
MAX_TOKENS = 100_000
"""The words and signs in a piece of code that is parsed outside the sandbox."""
MAX_HELPER_BYTES = 20 * 2**20
MAX_ARCHIVE_INDEX_BYTES = 8 * 2**20
MAX_PATH_CHARACTERS = 1000
MAX_SHOWN_BYTES = 12 * 2**20
"""For the saved outputs that the formgrader shows, and again for pictures."""


class Unreadable(Exception):
    """The submission cannot be graded. The message names the cause."""


def check_characters(in_all_files: int) -> None:
    if in_all_files > MAX_SUBMISSION_CHARACTERS:
        raise Unreadable(
            "The notebooks and Python files are over the limit of "
            f"{MAX_SUBMISSION_CHARACTERS:,} characters of code and text in all."
        )


class Room:
    """Counts what is kept only to be shown. What does not fit is left out."""

    def __init__(self) -> None:
        self._outputs = self._pictures = MAX_SHOWN_BYTES

    def for_output(self, *parts: str) -> bool:
        self._outputs -= sum(map(sys.getsizeof, parts))
        return self._outputs >= 0

    def for_picture(self, size: int) -> bool:
        fits = size <= self._pictures
        self._pictures -= size * fits
        return fits


class Allowance:
    """Counts files and bytes before they are read."""

    def __init__(self) -> None:
        self._files = self.bytes = 0

    def spend(self, name: str, size: int) -> None:
        self._files += 1
        self.bytes += size
        if size > MAX_FILE_BYTES:
            raise Unreadable(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB for a file.")
        if self.bytes > MAX_TOTAL_BYTES:
            raise Unreadable(f"The files are over the limit of {MAX_TOTAL_BYTES >> 20} MB in all.")
        if self._files > MAX_FILES:
            raise Unreadable(f"There are more files than the limit of {MAX_FILES}.")
